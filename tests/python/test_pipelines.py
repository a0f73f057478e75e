"""What a pipeline remembers, measures and maps; and frames from files and cameras."""

import copy
import io
import json
import pickle

import numpy as np
from PIL import Image

import harness
from package import PackageTest, noise, pixlane

LENS = "undistort=60/60/32/24:k=-0.3/0.08"


def jpeg(width, height, orientation=1):
    data, exif = io.BytesIO(), Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(noise(6, 6, 3)).resize((width, height)).save(data, "JPEG", exif=exif)
    return data.getvalue()


def tinted(seed):
    """A mosaic in a light of its own."""
    mosaic = noise(32, 32, seed=seed) // 2 + 20
    mosaic[seed % 2::2, seed % 2::2] //= 2
    return mosaic


class Pipelines(PackageTest):
    def test_a_pipeline_remembers_and_apply_does_not(self):
        pipeline = pixlane.Pipeline("isp", "rggb8")
        first, second = pipeline(tinted(1)), pipeline(tinted(2))
        job = "run -i - --in-format rggb8 --in-size 32x32 -p isp -o -"
        self.assertEqual(first.tobytes() + second.tobytes(),
                         self.pixlane(job, stdin=tinted(1).tobytes() + tinted(2).tobytes()).stdout)
        alone = pixlane.Pipeline("isp")(tinted(2), "rggb8")
        self.assertFalse(np.array_equal(alone, second))
        for fresh in pickle.loads(pickle.dumps(pipeline)), copy.deepcopy(pipeline):
            self.assert_same(fresh(tinted(2)), alone)
        pipeline.reset()
        self.assert_same(pipeline(tinted(2)), alone)
        for seed, expected in (1, first), (2, alone), (1, first):
            self.assert_same(pixlane.apply(tinted(seed), "isp", "rggb8"), expected)

    def test_apply_sees_a_file_change(self):
        for level in 10, 200:
            Image.new("RGB", (4, 4), (level,) * 3).save("logo.ppm")
            self.assertEqual(pixlane.apply(noise(8, 8, 3), "overlay=logo.ppm")[0, 0, 0], level)
        with self.assertRaises(pixlane.Error):
            pixlane.Pipeline("overlay=logo.ppm", no_files=True)(noise(8, 8, 3))

    def test_sizes_may_change(self):
        pipeline = pixlane.Pipeline("rotate=90", backend="scalar", threads=2)
        for shape in (4, 6), (9, 5, 3), (4, 6):
            self.assert_same(pipeline(noise(*shape)), np.rot90(noise(*shape), -1))
        plan = pipeline.plan
        self.assertEqual((plan.backend, plan.chosen_by, plan.width), ("scalar", "flag", 4))
        with pixlane.Pipeline("blur=3") as fast:
            fast(noise(9, 9))
            self.assertIn(fast.plan.backend, ("sse", "avx2", "neon"))
        self.assertRaisesRegex(pixlane.UsageError, "no frame", lambda: fast.plan)

    def test_updates(self):
        gray = noise(8, 8)
        pipeline = pixlane.Pipeline("flip=v")
        pipeline.update("crop=4x4+0+0,motion")
        pipeline(gray)
        pipeline.update("crop=4x4+3+2,motion")
        self.assert_same(pipeline(gray), gray[2:6, 3:7])
        self.assertTrue(pipeline.measures.motion.fired)
        self.assertEqual(pipeline.mapping, (1, 0, -3, 0, 1, -2))
        for wrong in "crop=4x4+7+7,motion", "corp=4x4":
            self.assertRaises(pixlane.UsageError, pipeline.update, wrong)
            self.assertEqual(pipeline.stages, "crop=4x4+3+2,motion")
        self.assert_same(pipeline(gray), gray[2:6, 3:7])
        pipeline.update("crop=2x3+0+0")
        self.assert_same(pipeline(gray), gray[:3, :2])

    def test_mistakes_show_before_any_frame(self):
        for options in dict(stages="rezise"), dict(format="yuvy"), dict(backend="gpu"):
            self.assertRaises(pixlane.UsageError, pixlane.Pipeline, **options)

    def test_motion_has_a_box(self):
        pipeline, gray = pixlane.Pipeline("motion:background=50"), np.zeros((20, 90), np.uint8)
        self.assertEqual(pipeline.run(gray).measures.motion, (0, False, None))
        gray[3:8, 60:69] = 99
        self.assertEqual(pipeline.run(gray).measures.motion,
                         (0.025, True, pixlane.Box(x=60, y=3, width=9, height=5)))

    def test_measures(self):
        pipeline, gray = pixlane.Pipeline("stats"), noise(20, 30)
        first = pipeline.run(gray).measures
        pipeline(gray // 2)
        self.assertEqual((first.stats.min, first.stats.max, first.motion),
                         (gray.min(), gray.max(), None))
        self.assertAlmostEqual(first.stats.mean, gray.mean())
        self.assert_same(first.stats.histogram, np.bincount(gray.ravel(), minlength=256))
        self.assertEqual(pipeline.measures.stats.max, gray.max() // 2)

    def test_points_follow_the_pixels(self):
        dot = np.zeros((48, 64), np.uint8)
        dot[10:13, 15:18] = 255
        for stages in "resize=100x100:fit=pad,rotate=90", f"{LENS},flip=h", "warp=turn=12":
            pipeline = pixlane.Pipeline(stages)
            result = pipeline(dot)
            centre = [(result * (axis + 0.5)).sum() / result.sum()
                      for axis in np.indices(result.shape)[::-1]]
            np.testing.assert_allclose(pipeline.to_output((16.5, 11.5)), centre, atol=0.1)
            np.testing.assert_allclose(pipeline.to_input([[centre]]), [[(16.5, 11.5)]], atol=0.1)
            self.assertEqual(pipeline.mapping is None, stages.startswith(LENS))
        self.assertTrue(np.isnan(pipeline.to_input([np.nan, 1])).all())
        self.assertEqual(pipeline.to_input(np.zeros((0, 2))).shape, (0, 2))
        self.assertRaises(ValueError, pipeline.to_input, [1, 2, 3, 4])

    def test_notes_are_warnings(self):
        with self.assertWarnsRegex(pixlane.Note, "no such profile") as caught:
            pixlane.Pipeline("blur=3", profile=self.folder / "none")(noise(8, 8))
        self.assertEqual(caught.filename, __file__)

    def test_exceptions_cross_processes(self):
        error = pickle.loads(pickle.dumps(pixlane.FileError("gone")))
        self.assertEqual((type(error), str(error)), (pixlane.FileError, "gone"))


class Sources(PackageTest):
    def test_a_stride_for_each_plane(self):
        path = self.folder / "padded.raw"
        path.write_bytes(b"ab..cd..e..f.")
        frame = next(pixlane.Source(path, format="i420", size=(2, 2), stride=(4, 3, 2)))
        self.assertEqual(frame.array.tobytes(), b"abcdef")

    def assert_as_run(self, name, stages, flags="", **options):
        frames = list(pixlane.Source(name, stages, **options))
        run = self.pixlane(f"run -i '{name}' -p '{stages}' {flags} --log log -o -")
        self.assertEqual(b"".join(frame.array.tobytes() for frame in frames), run.stdout)
        log = [json.loads(line) for line in (self.folder / "log").read_text().splitlines()]
        self.assertEqual([(frame.sequence, frame.timestamp_ns, frame.name) for frame in frames],
                         [(line["sequence"], round(line["timestamp"] * 1e9), line["input"])
                          for line in log])
        return frames

    def test_photos(self):
        (self.folder / "a.jpg").write_bytes(jpeg(333, 201, 6))
        for stages in "", "format=gray", "resize=40x0,format=rgb24":
            self.assert_as_run("a.jpg", stages)
        self.assert_as_run("a.jpg", stages, "--full-decode", full_decode=True)
        self.assert_as_run("a.jpg", stages, "--no-exif-rotate", exif_rotate=False)
        self.assertEqual(pixlane.read(self.folder / "a.jpg").shape, (333, 201, 3))

    def test_streams(self):
        self.assert_as_run("test:scene", "sobel", "--in-size 40x30 --frames 3 --skip 2 --fps 7.5",
                           size=(40, 30), frames=3, skip=2, fps=7.5)
        noise(500).tofile("a.raw")
        self.assert_as_run("a.raw", "format=rgb24", "--in-format nv12 --in-size 6x4 --in-stride 8 "
                           "--in-offset 20 --in-matrix 709 --every 0.1", format="nv12", size=(6, 4),
                           stride=8, offset=20, matrix="709", every=0.1)
        self.assert_as_run("a.raw", "", "--in-format i420 --in-size 6x10 --in-stride 6/3/5",
                           format="i420", size=(6, 10), stride=(6, 3, 5))

    def test_each_file_gets_its_own_white_balance(self):
        for seed in 1, 2:
            Image.fromarray(tinted(seed)).save(f"{seed}.pgm")
        for stages in "isp", "isp,motion":
            frames = self.assert_as_run("*.pgm", stages, "--in-format rggb8", format="rggb8")
        self.assertEqual([frame.measures.motion.fired for frame in frames], [False, True])

    @harness.unsanitised_only
    def test_the_kodak_samples(self):
        for name in "kodak/19.png", "kodak/23.png":
            with Image.open(self.sample(name)) as photo:
                self.assert_same(pixlane.read(self.sample(name)), np.asarray(photo))

    def test_damage(self):
        good = jpeg(64, 48)
        bad = good[:good.index(b"\xff\xda") + 60].rstrip(b"\xff") + b"\xff\xd9"
        for name, data in ("a.mjpg", good + bad + good), ("bad.jpg", bad), ("good.jpg", good):
            (self.folder / name).write_bytes(data)
        with pixlane.Source("a.mjpg") as source, self.assertWarns(pixlane.Note):
            self.assertEqual(len(list(source)), 2)
        self.assertEqual((source.dropped, list(source)), (1, []))
        source = pixlane.Source(["bad.jpg", "good.jpg"])
        self.assertRaisesRegex(pixlane.DataError, "bad.jpg", next, source)
        self.assertEqual([frame.name for frame in source], ["good.jpg"])
        self.assertRaisesRegex(OSError, "none.jpg", pixlane.read, "none.jpg")
        self.assertRaises(pixlane.DataError, pixlane.read, "good.jpg", skip=1)
        self.assertRaises(pixlane.LimitError, pixlane.read, "good.jpg",
                          pixlane.Pipeline(max_pixels=100))
        self.assertRaisesRegex(pixlane.UsageError, "camera", source.set, "gain", 1)
        self.assertRaises(TypeError, pickle.dumps, source)

    def test_a_camera(self):
        frame = noise(48, 64, 2)
        frame.tofile("frame")
        printed = self.python("""
            import pixlane
            with pixlane.Source("/dev/video0", size=(64, 48), controls={"brightness": 7}) as camera:
                first = next(camera)
                camera.set("brightness", 9)
                camera.pipeline.update("flip=v")
                second = next(camera)
                try:
                    camera.set("brihgtness", 9)
                except pixlane.UsageError as error:
                    print(error)
            assert (first.array[::-1] == second.array).all() and first.wall_clock_ns > 0
            first.array.tofile("got")
            """, env=self.camera("frame=frame log=log"))
        self.assertEqual((self.folder / "got").read_bytes(), frame.tobytes())
        self.assertIn("brightness", printed)
        self.assertRegex((self.folder / "log").read_text(), r"(?s)\b7\n.*\b9\n")

    def test_a_silent_pipe_can_be_left(self):
        self.python("""
            import os, signal, threading, pixlane
            os.mkfifo("pipe")
            writer = os.open("pipe", os.O_RDWR)
            def silent(**options):
                return pixlane.Source("pipe", format="gray", size=(4, 4), **options)
            def raises(kind, source):
                try:
                    next(source)
                except kind:
                    return True
            assert raises(TimeoutError, silent(timeout=0.05))
            source = silent()
            threading.Timer(0.05, source.close).start()
            assert raises(StopIteration, source)
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            try:
                source = silent()
                signal.setitimer(signal.ITIMER_REAL, 0.1)
                next(source)
            except KeyboardInterrupt:
                raise SystemExit(0)
            raise SystemExit(1)
            """)

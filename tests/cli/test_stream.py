"""Streams: order, counts and endings, with any number of threads."""

import json
import os
import pty
import resource
import signal

import numpy as np

import harness
from pictures import CommandTest, cut_short, jpeg, json_lines, noise, size_of

GRAY = "--in-format gray --in-size 32x8"
GRAY_BYTES = 32 * 8
WAYS = ["--threads 2", "--threads 5", "--threads 1 --batch 4", "--threads 3 --batch 7"]


def counts(report):
    return report["frames_in"], report["frames_out"], report["dropped"]


class Order(CommandTest):
    def assert_the_same_every_way(self, job):
        """Returns the output and the log."""
        results = []
        for way in ["--threads 1", *WAYS]:
            output = self.pixlane(f"run {job} {way} -o - --log log").stdout
            results.append((output, json_lines(self.read("log"))))
            self.assertEqual(results[-1], results[0], way)
        return results[0]

    def test_mjpeg_with_damage_and_changes_of_size_and_subsampling(self):
        frames = [jpeg(48 + 16 * (i // 5 % 2), 32, i, subsampling=i // 3 % 3) for i in range(30)]
        self.write("in.mjpg", b"".join(cut_short(frame) if i % 8 == 0 else frame
                                       for i, frame in enumerate(frames)))
        output, log = self.assert_the_same_every_way("-i in.mjpg -p rotate=90 --out-type jpeg")
        self.assertEqual([line["sequence"] for line in log], [i for i in range(30) if i % 8])
        self.assertEqual([line["outputs"][0]["height"] for line in log],
                         [48 + 16 * (i // 5 % 2) for i in range(30) if i % 8])
        last = self.pixlane("run -i - -p rotate=90 --out-type jpeg -o -", stdin=frames[-1]).stdout
        self.assertTrue(output.endswith(last))

    def test_stages_that_remember_see_every_frame_in_order(self):
        random = np.random.default_rng(1)
        frames = random.integers(0, 200, (24, 16, 32), np.uint8)
        frames[:, ::2, ::2] //= np.arange(24, dtype=np.uint8)[:, None, None] // 8 + 1
        self.write("in.raw", frames.tobytes())
        self.assert_the_same_every_way("-i in.raw --in-format rggb8 --in-size 32x16 -p isp")
        _, log = self.assert_the_same_every_way(
            "-i in.raw --in-format gray --in-size 32x16 -p stats,motion=30")
        changed = (abs(np.diff(frames.astype(int), axis=0)) > 30).mean(axis=(1, 2))
        np.testing.assert_allclose([line["motion"]["changed"] for line in log[1:]], changed)
        np.testing.assert_allclose([line["stats"]["mean"] for line in log], frames.mean((1, 2)))

    def test_a_change_of_subsampling_still_fits_one_file(self):
        self.write("in.mjpg", b"".join(jpeg(32, 32, subsampling=2 - i % 3) for i in range(6)))
        self.pixlane("run -i in.mjpg --threads 3 -o a.y4m -o a.raw")
        self.assertEqual(self.read("a.y4m").count(b"FRAME\n"), 6)
        self.assertEqual(len(self.read("a.raw")), 6 * 32 * 32 * 3 // 2)

    def test_frames_counts_good_ones_and_reads_no_further(self):
        good = jpeg(32, 32)
        for way in WAYS:
            process = self.start(f"run -i - {way} --skip 2 --frames 6 -p flip=h -o a.mjpg --json")
            process.stdin.write(good * 4 + cut_short(good) * 3 + good * 5)
            process.stdin.flush()
            self.assertEqual(self.finish(process).count("\n"), 1)
            self.assertEqual(counts(json.load(process.stdout)), (9, 6, 3))

    def test_a_frame_is_answered_before_the_next_arrives(self):
        process = self.start(f"run -i - {GRAY} --threads 4 -p flip=h -o -")
        for seed in range(8):
            frame = np.frombuffer(noise(GRAY_BYTES, seed), np.uint8).reshape(8, 32)
            process.stdin.write(frame.tobytes())
            process.stdin.flush()
            self.assertEqual(process.stdout.read(GRAY_BYTES), frame[:, ::-1].tobytes())

    def test_when_and_hold(self):
        levels = [0] * 5 + [200] * 10 + [0] * 2
        self.write("in.raw", b"".join(bytes([level + i]) * GRAY_BYTES
                                      for i, level in enumerate(levels)))
        for way in WAYS:
            report = self.pixlane_json(
                f"run -i in.raw {GRAY} --fps 10 {way} --json --when motion -o now.raw "
                "--when motion --hold 0.3 -o held.raw -p resize=8x2,motion=20 -o null:")
            self.assertEqual(list(self.read("now.raw")[::GRAY_BYTES]), [205, 15])
            self.assertEqual(list(self.read("held.raw")[::GRAY_BYTES]),
                             [205, 206, 207, 208, 15, 16])
            self.assertEqual(counts(report), (17, 6, 0))


class Endings(CommandTest):
    def start_with_frames(self, outputs, count=6):
        """A job whose input stays open and silent after some frames."""
        process = self.start(f"run -i - {GRAY} --threads 3 {outputs} --log log")
        process.stdin.write(noise(GRAY_BYTES * count))
        process.stdin.flush()
        self.wait_until(process, lambda: "log" in self.files()
                        and self.read("log").count(b"\n") == count)
        return process

    def test_a_signal_closes_the_outputs_whole(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            self.write("a.raw", b"earlier")
            self.write("log", b"")
            process = self.start_with_frames("-o a.raw -o b.jpg")
            process.send_signal(number)
            self.assertIn("6 frames in, 6 out, 0 dropped", self.finish(process))
            self.assertEqual(self.read("a.raw"), noise(GRAY_BYTES * 6))
            self.assertEqual(size_of(self.folder / "b.jpg"), (32, 8))
            self.assertEqual(self.files(), ["a.raw", "b.jpg", "log"])

    def test_a_signal_finishes_a_frame_that_is_half_written(self):
        process = self.start("run -i test:bars --in-size 512x256 --frames 1000000 --threads 3 -o -")
        self.assertEqual(len(process.stdout.read(1000)), 1000)
        process.terminate()
        self.assertEqual((1000 + len(process.stdout.read())) % (512 * 256 * 2), 0)
        self.finish(process)

    @harness.native_only
    def test_a_signal_ends_a_job_whose_reader_has_stalled(self):
        process = self.start("run -i test:bars --in-size 512x256 --threads 3 -o -")
        process.stdout.read(1)
        process.terminate()
        self.assertEqual(self.finish(process), "")

    def test_a_closed_pipe_ends_quietly_even_while_the_input_is_silent(self):
        process = self.start_with_frames("-o - -o a.raw")
        process.stdout.close()
        process.stdin.write(bytes(GRAY_BYTES))
        process.stdin.flush()
        self.assertEqual(self.finish(process), "")
        self.assertEqual(self.read("a.raw"), noise(GRAY_BYTES * 6) + bytes(GRAY_BYTES))

    def test_a_full_disk_leaves_the_earlier_files(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        for name in ("a.ppm", "b.y4m"):
            self.write(name, b"earlier")
            self.refused(f"run -i test:bars --in-size 64x32 --threads 3 -o {name}", 1, name,
                         preexec_fn=small_disk)
            self.assertEqual(self.read(name), b"earlier")
        self.assertEqual(self.files(), ["a.ppm", "b.y4m"])
        self.refused("run -i test:bars --in-size 64x32 -o null: --log /dev/full", 1, "/dev/full")

    def test_an_output_that_cannot_change_size_says_so(self):
        self.write("in.mjpg", jpeg(32, 32) * 3 + jpeg(48, 32) * 9)
        self.refused("run -i in.mjpg --threads 3 -o a.y4m", 1, "a.y4m", "48x32")
        self.pixlane("run -i in.mjpg --threads 3 -p resize=16x16 -o b.y4m")
        self.assertEqual(self.read("b.y4m").count(b"FRAME\n"), 12)

    def test_a_silent_pipe_times_out(self):
        process = self.start(f"run -i - {GRAY} --timeout 0.1 -o a.raw")
        self.assertEqual(self.finish(process, 1).count("\n"), 1)

    @harness.native_only
    def test_only_a_terminal_gets_progress_and_it_gets_no_frames(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        refusal = self.pixlane("run -i test:bars -o -", stdout=theirs, status=2)
        self.assertIn("terminal", refusal.stderr)
        endless = "run -i test:bars --in-size 64x64 --frames 999999999999 -o null:"
        piped, shown = self.start(endless), self.start(endless, stderr=theirs)
        seen = b""
        while seen.count(b"frames/s") < 2:
            seen += os.read(ours, 200)
        shown.terminate()
        piped.terminate()
        self.assertRegex(seen, rb"frame \d+ of 999999999999.*\r")
        self.assertNotIn(b"\r", piped.stderr.read())

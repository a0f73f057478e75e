"""Outputs that do not depend on each other: --optional, --out-fps, --first and shared stages."""

import io
import json
import os
import resource
import select
import socket

from PIL import Image

import harness
from pictures import CommandTest, cut_short, jpeg, json_lines, noise

GRAY = "-i - --in-format gray --in-size 256x256"
FRAME = 256 * 256
PREFIX = "deinterlace=blend,rotate=180,gamma=1.4"


class Optional(CommandTest):
    def feed(self, process, count):
        for seed in range(count):
            process.stdin.write(noise(FRAME, seed))
        process.stdin.flush()

    def feed_until(self, process, condition):
        self.wait_until(process, lambda: self.feed(process, 1) or condition())

    def test_a_reader_that_never_reads_costs_the_other_output_nothing(self):
        os.mkfifo(self.folder / "unopened")
        ours, theirs = socket.socketpair()
        self.addCleanup(ours.close)
        self.addCleanup(theirs.close)
        process = self.start(f"run {GRAY} --threads 3 --json --optional -o - --optional -o "
                             f"unopened --optional -o /dev/fd/{theirs.fileno()} -o all.raw",
                             pass_fds=[theirs.fileno()])
        self.feed(process, 200)
        process.stdin.close()
        outputs = json.loads(self.finish(process))["outputs"]
        self.assertEqual(self.read("all.raw"), b"".join(noise(FRAME, seed) for seed in range(200)))
        self.assertEqual([output["frames"] + output["dropped"] for output in outputs], [200] * 4)
        self.assertEqual([output["dropped"] > 150 for output in outputs], [True] * 3 + [False])

    def test_a_viewer_that_leaves_is_followed_by_the_next(self):
        os.mkfifo(self.folder / "view.y4m")
        process = self.start(f"run {GRAY} -p resize=8x8 --optional -o view.y4m -o null:")
        for _ in range(2):
            viewer = os.open(self.folder / "view.y4m", os.O_RDWR | os.O_NONBLOCK)
            seen = bytearray()

            def has_a_header():
                try:
                    seen.extend(os.read(viewer, 4096))
                except BlockingIOError:
                    pass
                return b"YUV4MPEG2 W8 H8" in seen
            self.feed_until(process, has_a_header)
            os.close(viewer)
            self.feed(process, 3)
            while b"its reader has gone" not in process.stderr.readline():
                self.assertIsNone(process.poll())
        process.stdin.close()
        self.finish(process)

    def test_a_missing_folder_is_waited_for_and_nothing_in_it_is_replaced(self):
        process = self.start(f"run {GRAY} --optional -o stick/a.raw -o null:")
        self.feed(process, 1)
        self.assertIn(b"stick/a.raw: cannot write", process.stderr.readline())
        (self.folder / "later").mkdir()
        self.write("later/a.raw", b"earlier")
        (self.folder / "later").rename(self.folder / "stick")
        self.feed_until(process, (self.folder / "stick/a-2.raw").exists)
        process.stdin.close()
        self.assertIn("works again", self.finish(process))
        self.assertEqual(self.read("stick/a.raw"), b"earlier")
        self.assertEqual(self.read("stick/a-2.raw")[:FRAME], noise(FRAME))

    def test_one_picture_is_written_and_wrong_usage_is_still_refused(self):
        self.write("in.jpg", jpeg(64, 48))
        self.pixlane("run -i in.jpg --optional -o a.jpg --optional -p flip=h -o b.jpg -p flip=h "
                     "-o c.jpg --log log")
        self.assertEqual(self.read("a.jpg"), self.read("in.jpg"))
        self.assertEqual(self.read("b.jpg"), self.read("c.jpg"))
        outputs = json_lines(self.read("log"))[0]["outputs"]
        self.assertEqual([(entry["written"], "queued" in entry) for entry in outputs],
                         [(False, True), (False, True), (True, False)])
        self.refused("run -i in.jpg --optional -o a.gif", 2, "a.gif")

    def test_frames_that_were_never_written_are_not_out(self):
        report = self.pixlane_json("run -i test:bars --in-size 8x8 --optional -o no/a.raw --json")
        self.assertEqual((report["frames_out"], report["outputs"][0]["dropped"]), (0, 100))

    def test_a_job_ends_when_no_reader_can_come_back(self):
        process = self.start("run -i test:bars --in-size 8x8 --frames 99999999999 --optional -o -")
        process.stdout.read(1)
        process.stdout.close()
        self.finish(process)

    def test_standard_output_never_gets_a_second_header(self):
        process = self.start("run -i - --optional --out-type y4m -o - -o null:")

        def show(picture):
            process.stdin.write(picture)
            process.stdin.flush()
        show(jpeg(16, 16) + jpeg(32, 32))
        self.assertIn(b"cannot change size", process.stderr.readline())
        self.wait_until(process, lambda: show(jpeg(16, 16))
                        or select.select([process.stderr], [], [], 0.1)[0])
        process.stdin.close()
        shown = process.stdout.read()
        self.assertEqual((shown.count(b"YUV4MPEG2"), shown.count(b"FRAME\n") > 1), (1, True))

    @harness.unsanitised_only
    def test_its_decode_running_out_of_memory_costs_a_recording_nothing(self):
        picture = io.BytesIO()
        Image.new("RGB", (8000, 6000)).save(picture, "JPEG")
        self.write("in.mjpg", picture.getvalue() * 2)
        result = self.pixlane("run -i in.mjpg --threads 1 --optional -p blur -o b.mjpg -o a.mjpg",
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS,
                                                                    (60 << 20, 60 << 20)))
        self.assertIn("out of memory", result.stderr)
        self.assertEqual(self.read("a.mjpg"), self.read("in.mjpg"))

    def test_a_signal_ends_a_job_whose_log_is_not_read(self):
        process = self.start("run -i test:bars --in-size 8x8 --frames 99999999 -o null: --log -")
        process.stdout.read(1)
        process.terminate()
        self.finish(process)


class Rates(CommandTest):
    def test_out_fps_takes_frames_by_timestamp_and_tags_the_rate(self):
        self.write("in.raw", bytes(range(60)))
        job = "run -i in.raw --in-format gray --in-size 1x1 --fps 30 --out-type y4m -o -"
        for option, tag, kept in [("--out-fps 10", b"F10:1", range(0, 60, 3)),
                                  ("--out-fps 12", b"F12:1", [-(-i * 5 // 2) for i in range(24)]),
                                  ("--out-fps 60", b"F30:1", range(60)),
                                  ("--out-fps 1/7", b"F1:7", [0]),
                                  ("--every 1", b"F1:1", [0, 30]),
                                  ("--every 1/3", b"F3:1", range(0, 60, 10)),
                                  ("--every 0.01", b"F30:1", range(60))]:
            for way in ("--threads 1", "--threads 3 --batch 4"):
                header, *frames = self.pixlane(f"{job} {option} {way}").stdout.split(b"FRAME\n")
                self.assertIn(tag, header.split(), option)
                self.assertEqual([frame[0] for frame in frames], list(kept), option)

    def test_frames_left_out_are_not_even_decoded(self):
        good = jpeg(32, 32)
        self.write("in.mjpg", (good + cut_short(good) * 4) * 3)
        report = self.pixlane_json("run -i in.mjpg --out-fps 5 -o a.raw --json --log log")
        self.assertEqual((report["frames_out"], report["dropped"]), (3, 0))
        self.assertEqual(json_lines(self.read("log"))[1]["outputs"],
                         [{"output": "a.raw", "written": False}])

    def test_motion_found_at_a_low_rate_holds_until_the_next_look(self):
        self.write("in.raw", bytes([0] * 5 + [100 + i for i in range(10)]))
        self.pixlane("run -i in.raw --in-format gray --in-size 1x1 --out-fps 5 -p motion -o null: "
                     "--when motion -o a.raw")
        self.assertEqual(list(self.read("a.raw")), [100, 101, 102, 103, 104])


class First(CommandTest):
    def test_no_output_misses_it_not_even_a_jpeg_that_would_be_forwarded(self):
        self.write("in.jpg", jpeg(64, 48))
        self.pixlane("run -i in.jpg -o a.jpg -p resize=32x0 -o b.ppm --first crop=40x40+0+0")
        self.pixlane("run -i in.jpg -p crop=40x40+0+0 -o c.jpg")
        self.pixlane("run -i in.jpg -p crop=40x40+0+0,resize=32x0 -o d.ppm")
        self.assertEqual([self.read("a.jpg"), self.read("b.ppm")],
                         [self.read("c.jpg"), self.read("d.ppm")])

    def test_refusals(self):
        self.refused("run -i test:bars --first blur --first sobel -o null:", 2, "twice")
        self.refused(["run", "-i", "test:bars", "--first", "text='a", "-p", "b'", "-o", "null:"],
                     2, "--first", "quote")

    def test_an_apostrophe_in_a_caption_does_not_hide_the_motion_stage(self):
        report = self.pixlane_json("run", "-i", "test:scene", "--in-size", "64x64", "--frames", 5,
                                   "-p", "text=Bob's door,motion=1", "--when", "motion", "--json",
                                   "-o", "a.raw")
        self.assertEqual(report["frames_out"], 4)


@harness.unsanitised_only
class Shared(CommandTest):
    OUTPUTS = ["-o a.raw", "-p resize=32x0 -o b.mjpg", "-p format=gray,sobel,stats -o c.y4m",
               "-p format=gray,sobel,motion --out-fps 10 -o d.raw"]
    INPUT = f"-i test:scene --in-size 96x64 --frames 12 --first {PREFIX}"

    def test_every_back_end_gives_each_output_the_bytes_that_it_has_alone(self):
        names = [output.split()[-1] for output in self.OUTPUTS]
        for output in self.OUTPUTS:
            self.pixlane(f"run {self.INPUT} --backend scalar {output}")
        alone = [self.read(name) for name in names]
        job = f"{self.INPUT} {' '.join(self.OUTPUTS)}"
        if self.pixlane(f"plan {job} --backend opencl", status=None).returncode == 3:
            self.missing("an OpenCL device")
        for way in ("scalar", "cpu --threads 3", "opencl --threads 1", "opencl --threads 4",
                    "opencl --batch 5"):
            for output in self.pixlane_json(f"plan {job} --backend {way} --json")["outputs"]:
                self.assertEqual((output["shared"][0]["stage_count"], output["shared"][0]["serves"],
                                  output["shared"][0]["backend"]),
                                 (3, [0, 1, 2, 3], output["backend"]))
            self.pixlane(f"run {job} --backend {way}")
            self.assertTrue([self.read(name) for name in names] == alone, way)

    def test_parts_are_tuned_and_an_entry_for_an_output_alone_is_still_followed(self):
        job = f"{self.INPUT} {' '.join(self.OUTPUTS[:2])}"
        no_gpu = {"PIXLANE_OPENCL_LIBRARY": "none"}

        def choosers(profile):
            plan = self.pixlane_json(f"plan {job} --profile {profile} --json")
            return [part["chosen_by"] for output in plan["outputs"]
                    for part in (*output["shared"], output)]
        report = self.pixlane_json(f"tune {job} --budget 0.3 --profile parts --json", env=no_gpu)
        self.assertIn("deinterlace,rotate,gamma >", report["outputs"][1]["shared"][0]["job"])
        self.assertIn("> resize >", report["outputs"][1]["job"])
        self.assertEqual(choosers("parts"), ["tuning"] * 4)
        self.pixlane(f"tune {self.INPUT} -o a.raw --budget 0.1 --profile alone", env=no_gpu)
        self.assertEqual(choosers("alone"), ["tuning"] * 3 + ["default"])

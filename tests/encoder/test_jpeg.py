"""JPEG from the stand-in encoder, which keeps the mean of each block."""

import http.client
import re

import harness
from encoders import SCENE, EncoderTest

BARS = "-i test:bars --in-size 128x32 --in-format yuyv"


class Jpeg(EncoderTest):
    def test_colours_are_full_range_601(self):
        for options, fourcc in (("", "NV12"), ("--subsampling 422", "422P"),
                                ("-p format=gray", "GREY"), ("-p format=nv12:matrix=709", "NV12")):
            with self.subTest(options):
                self.encoder()
                self.pixlane(f"run {BARS} --frames 1 {options} --encoder auto -o hard.jpg "
                             f"{options} -o soft.jpg")
                start, = self.steps("start")
                self.assertEqual((start["format"], start["colours"]), (fourcc, "7"))
                self.assertEqual(self.settings()["quality"], "85")
                self.assertEqual(self.read("hard.jpg")[-2:], b"\xff\xd9")
                hard, soft = (self.pixlane(f"run -i {name}.jpg -p format=rgb24 -o -").stdout
                              for name in ("hard", "soft"))
                for at in (3 * (8 + 16 * bar) + part for bar in range(8) for part in range(3)):
                    self.assertAlmostEqual(hard[at], soft[at], delta=6)

    def test_it_is_used_only_when_asked(self):
        self.pixlane(f"run {SCENE} --frames 1 -o a.jpg")
        self.assertEqual(self.steps("frame"), [])
        del self.env["ENCODER_video8"]
        self.assertIn("no V4L2 encoder for jpeg",
                      self.pixlane(f"run {SCENE} --encoder auto -o b.jpg", status=3).stderr)

    def test_streams_overlap_their_frames(self):
        for output in ("-o a.mjpg", "-o a.avi", "--out-type multipart -o a.http"):
            with self.subTest(output):
                self.encoder()
                self.pixlane(f"run {SCENE} --frames 6 --encoder /dev/video8 --quality 70 {output}")
                waiting = "".join(frame["waiting"] for frame in self.steps("frame"))
                self.assertEqual(waiting, "333321")
                self.assertEqual(self.settings()["quality"], "70")
                self.assertEqual(self.read(output.split()[-1]).count(b"\xff\xd8\xff\xdb"), 6)

    def test_each_still_is_written_before_the_log_names_it(self):
        log = self.pixlane(f"run {SCENE} --frames 3 --log - --encoder auto -o f%d.jpg").stdout
        self.assertEqual([f"f{number}.jpg".encode() in line
                          for number, line in enumerate(log.splitlines(), 1)], [True] * 3)
        self.assertEqual(len(self.steps("frame")), 3)

    def test_the_live_view_shows_a_frame_without_waiting_for_the_next(self):
        if "http" not in self.pixlane_json("--version --json")["built_with"]:
            self.missing("libevent")
        process = self.start("run -i - --in-format gray --in-size 64x32 --encoder auto "
                             "-o http://127.0.0.1:0", bufsize=0)
        port = re.search(rb"127.0.0.1:(\d+)/", process.stderr.readline())[1]
        viewer = http.client.HTTPConnection("127.0.0.1", int(port), timeout=harness.HANG_SECONDS)
        self.addCleanup(viewer.close)
        viewer.request("GET", "/stream")
        answer = viewer.getresponse()
        process.stdin.write(bytes(64 * 32))
        self.assertEqual(answer.readline(), b"--frame\r\n")
        jpeg = answer.read(int(http.client.parse_headers(answer)["Content-Length"]))
        self.assertEqual((jpeg[:4], len(self.steps("frame"))), (b"\xff\xd8\xff\xdb", 1))

    def test_1080_rows_stay_1080(self):
        self.pixlane("run -i test:bars --in-size 56x1080 --frames 1 --encoder auto -o a.jpg")
        info = self.pixlane_json("info -i a.jpg --json")
        self.assertEqual((info["width"], info["height"]), (56, 1080))

    def test_forwarded_frames_keep_their_place_among_encoded_ones(self):
        self.pixlane(f"run {SCENE} --frames 1 -o soft.jpg -o in.ppm")
        self.pixlane("run -i in.ppm -i soft.jpg -i in.ppm --encoder auto -o all.mjpg")
        before, _, after = self.read("all.mjpg").partition(self.read("soft.jpg"))
        self.assertTrue(before == after and before.startswith(b"\xff\xd8"))

    def test_the_buffers_are_the_largest_that_coda_allows(self):
        self.encoder("video8", driver="coda-jpeg", needs=16)
        self.pixlane(f"run {SCENE} --frames 1 --encoder auto -o a.jpg")
        self.encoder("video8", driver="coda-jpeg", needs=17)
        self.assertIn("encoder /dev/video8: it failed on a frame; if that was too large, lower",
                      self.pixlane(f"run {SCENE} --encoder auto -o b.jpg", status=1).stderr)

    def test_what_coda_cannot_do_is_refused(self):
        for options, words in (("--subsampling 444", "it has no subsampling 444"),
                               ("-p resize=95x64", "even sizes from 48x16 to 8192x8192")):
            result = self.pixlane(f"run {SCENE} {options} --encoder auto -o a.jpg", status=2)
            self.assertIn(words, result.stderr)

"""Linux's vicodec as a mem2mem encoder. Its own decoder gives the frames back."""

import results
from results import BARS

MAGIC = b"OOOO\xff\xff\xff\xff"  # it begins each frame, and occurs nowhere else
WIDTH, HEIGHT = 16, 9
SPLIT = 0.47


class Encoders(results.BoardTest):
    def check_frames(self, name, count, bars):
        self.assertEqual(self.report(name)["outputs"][0]["frames"], count)
        self.assertEqual(self.text(f"{name}.decoder"), "")
        frames = (self.folder / f"{name}.rgb").read_bytes()
        row = [level for colour in bars for level in colour * (WIDTH // len(bars))]
        self.assertEqual(len(frames), count * HEIGHT * len(row))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(frames, row * HEIGHT * count)), 8)

    def test_list_tells_the_encoder_from_the_decoders(self):
        found, = self.report("list")["encoders"]
        self.assertEqual([found[key] for key in ("path", "driver", "codec", "min_size")],
                         ["/dev/video5", "vicodec", "fwht", [640, 360]])
        self.assertIn("no V4L2 encoder for h264", self.ended("missing", 3))

    def test_frames_go_through_a_stage_and_decode_back(self):
        self.check_frames("staged", 8, BARS[::-1])
        self.check_frames("direct", 5, BARS[::-1])

    def test_packets_keep_their_timestamps(self):
        expected, start = [], float("-inf")
        for frame in self.log("staged"):
            since = frame["timestamp"] - start
            if since >= SPLIT - 1e-6:  # a file begins on the grid, unless a whole one was missed
                start = start + SPLIT if since < 2 * SPLIT else frame["timestamp"]
                expected.append(0)
            expected[-1] += 1
        self.assertGreater(len(expected), 1)
        files = sorted(self.folder.glob("staged*.fwht"))
        self.assertEqual([path.read_bytes().count(MAGIC) for path in files], expected)

    def test_the_cameras_buffers_go_uncopied(self):
        self.assertIn("uncopied", self.ended("camera-640x480"))
        self.assertNotIn("are copied", self.ended("camera-640x480"))
        self.assertIn("uncopied", self.text("plan-640x480.out"))
        self.check_frames("camera-640x480", 5, BARS)

    def test_they_are_copied_where_the_encoder_wants_more_rows(self):
        self.assertIn("frames are copied: the device wants plane 1", self.ended("camera-640x360"))
        self.assertIn("the device wants plane 1", self.text("plan-640x360.out"))
        self.check_frames("camera-640x360", 5, BARS)

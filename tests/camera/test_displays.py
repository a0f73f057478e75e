"""Output to a V4L2 device and to a framebuffer."""

import re
import shutil
import signal
import time

import harness
from fakes import FakeDriverTest, noise, rows

SCENE = "run -i test:scene --in-size 64x48"


class VideoOutput(FakeDriverTest):
    def test_every_frame_arrives_in_the_devices_format_and_stride(self):
        self.device("video1", driver="output", modes="RGB3:64x48@30,UYVY:64x48@30", stride=150,
                    sink="shown.raw")
        self.pixlane(f"{SCENE} --frames 10 -o /dev/video1 -p format=uyvy -o expected.raw")
        self.assertEqual(rows(self.read("shown.raw"), 128, 150, 480), self.read("expected.raw"))

    def test_full_range_becomes_limited(self):
        self.device("video1", driver="output", sink="shown.raw")
        self.pixlane("run -i - -o /dev/video1", stdin=b"P5 64 48 255 " + b"\xff" * 64 * 48)
        self.assertEqual(self.read("shown.raw"), bytes([235, 128]) * 64 * 48)

    def test_jpeg(self):
        picture = self.jpeg()
        self.device("video1", driver="output", modes="MJPG:64x48@30", sink="shown.raw")
        self.pixlane("run -i - --out-type jpeg -o /dev/video1", stdin=picture * 2)
        self.assertEqual(self.read("shown.raw"), picture * 2)
        self.device("video1", driver="output", modes="MJPG:64x48@30", stride=1)
        self.assertIn("lower the quality", self.pixlane(
            "run -i - --out-type jpeg -o /dev/video1", stdin=picture, status=1).stderr)

    def test_the_size_may_change(self):
        self.device("video1", driver="output", modes="GREY:8x2@30,GREY:4x2@30", sink="shown.raw")
        pictures = b"P5 8 2 255 " + bytes(16) + b"P5 4 2 255 " + bytes(8)
        self.pixlane("run -i - -o /dev/video1", stdin=pictures)
        self.assertEqual([line for line in self.driver_log() if "format" in line],
                         ["format GREY 8x2", "format GREY 4x2"])

    def test_refusals(self):
        self.device()
        self.device("video1", driver="output", modes="YUYV:720x576@25")
        for output, status, words in (("-o /dev/video1", 1, "add resize=720x576:fit=pad"),
                                      ("-o /dev/video0", 1, "a camera, not a video output"),
                                      ("-o /dev/video2", 1, "no such device"),
                                      ("--out-type jpeg -o /dev/video1", 1, "takes no JPEG"),
                                      ("--out-type y4m -o /dev/video1", 2, "takes no y4m"),
                                      ("-o /dev/fb3", 1, "no such framebuffer")):
            self.assertIn(words, self.pixlane(f"{SCENE} {output}", status=status).stderr)

    def test_a_signal_ends_the_wait_for_a_stalled_device(self):
        self.device("video1", driver="output", script="q", sink="shown.raw")
        process = self.start(f"{SCENE} -o /dev/video1")
        shown = self.folder / "shown.raw"
        while process.poll() is None and not (shown.exists() and shown.stat().st_size == 4 * 6144):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(600), 0)


class Framebuffer(FakeDriverTest):
    WIDTH, HEIGHT, STRIDE, PAN_X, PAN_Y = 20, 10, 100, 2, 3

    def show(self, width, height, status=0, **layout):
        (self.folder / "screen").write_bytes(b"\xaa" * self.STRIDE * 15)
        self.device("fb0", **{"memory": "screen", "size": f"{self.WIDTH}x{self.HEIGHT}",
                              "stride": self.STRIDE, "pan": f"{self.PAN_X}/{self.PAN_Y}", **layout})
        picture = f"P6 {width} {height} 255 ".encode() + noise(width * height * 3)
        return self.pixlane("run -i - -o /dev/fb0", stdin=picture, status=status)

    def check(self, width, height, **layout):
        """The picture is centred on black, and no byte off the screen changes."""
        result = self.show(width, height, **layout)
        picture, screen = noise(width * height * 3), bytearray(self.read("screen"))
        size = layout["bits"] // 8
        for y in range(self.HEIGHT):
            for x in range(self.WIDTH):
                column, row = x + (width - self.WIDTH) // 2, y + (height - self.HEIGHT) // 2
                inside = 0 <= column < width and 0 <= row < height
                colour = picture[3 * (row * width + column):][:3] if inside else bytes(3)
                at = (y + self.PAN_Y) * self.STRIDE + (x + self.PAN_X) * size
                pixel = int.from_bytes(screen[at:at + size], "little")
                screen[at:at + size] = b"\xaa" * size
                for name, level in zip(("red", "green", "blue", "alpha"), [*colour, 255]):
                    offset, length = map(int, layout.get(name, "0/0").split("/"))
                    top = (1 << length) - 1
                    self.assertLess(abs((pixel >> offset & top) - level * top / 255), 1, (x, y))
        self.assertEqual(set(screen), {0xaa})
        return result

    def test_the_rear_view_recipe(self):
        docs = harness.SOURCE_DIR / "docs"
        job = re.search(r"pixlane (run [^`]*undistort[^`]*/dev/fb0)",
                        (docs / "recipes.md").read_text())[1].replace("\\\n", "")
        shutil.copy(docs / "examples/rear.yaml", self.folder)
        (self.folder / "guides.pam").write_bytes(
            b"P7\nWIDTH 9\nHEIGHT 9\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
            + noise(324))
        (self.folder / "screen").write_bytes(bytes(3200 * 480))
        self.device(frame=noise(320 * 180 * 2), modes="YUYV:320x180@30")
        self.device("fb0", memory="screen", size="800x480", stride=3200, bits=32, red="16/8",
                    green="8/8", blue="0/8")
        self.pixlane(f"{job} --frames 2")
        self.pixlane(job.replace(" -o /dev/fb0", ",format=bgra -o expected.raw --frames 1"))
        self.assertTrue(rows(self.read("screen"), 3200, 3200, 450, 3200 * 15) ==
                        self.read("expected.raw"))

    def test_layouts(self):
        for bits, fields in ((16, "11/5 5/6 0/5"), (16, "10/5 5/5 0/5 15/1"), (16, "0/5 5/6 11/5"),
                             (24, "0/8 8/8 16/8"), (24, "16/8 8/8 0/8"), (32, "0/8 8/8 16/8"),
                             (32, "16/8 8/8 0/8 24/8"), (32, "8/8 16/8 24/8 0/8"),
                             (32, "20/10 10/10 0/10")):
            with self.subTest(fields):
                colours = dict(zip(("red", "green", "blue", "alpha"), fields.split()))
                self.check(12, 6, bits=bits, **colours)

    def test_a_larger_frame_shows_its_middle(self):
        for size in ((30, 16), (30, 4)):
            result = self.check(*size, bits=32, red="16/8", green="8/8", blue="0/8")
            self.assertEqual(result.stderr.count("resize=20x10:fit=inside"), 1)

    def test_gray(self):
        self.show(20, 10, bits=8, gray=1)
        picture = b"P6 20 10 255 " + noise(600)
        expected = self.pixlane("run -i - -p format=gray:range=full -o -", stdin=picture).stdout
        self.assertEqual(rows(self.read("screen"), 20, self.STRIDE, 10, 302), expected)

    def test_refusals_leave_the_screen_alone(self):
        for layout, words in (({"bits": 8}, "fbset -depth 32"),
                              ({"bits": 16, "red": "11/5", "green": "5/6", "blue": "0/5",
                                "nonstd": 0x59565955}, "fbset -nonstd 0"),
                              ({"bits": 8, "gray": 1, "size": "20x13"}, "no memory for its 20x13")):
            self.assertIn(words, self.show(20, 10, status=1, **layout).stderr)
            self.assertEqual(set(self.read("screen")), {0xaa})

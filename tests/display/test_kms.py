"""Output to a KMS display; fake/card.h says how the stand-in is described, and what it checks."""

import signal
import sys
import time

import harness

sys.path.insert(0, str(harness.SOURCE_DIR / "tests/camera"))
from fakes import FakeDriverTest, noise, numbered  # noqa: E402

SCENE = "run -i test:scene --in-size 32x16"
CARD = "-o /dev/dri/card0"
WIDTH, HEIGHT = 40, 20
CONSOLE = "set:0 console 40x20+0+7"

# For each plane: the bytes of one black group, and the pixels across and down that it covers.
BLACK = {"bgra": [(bytes(4), 1, 1)],
         "rgb565": [(bytes(2), 1, 1)],
         "yuyv": [(b"\x10\x80\x10\x80", 2, 1)],
         "uyvy": [(b"\x80\x10\x80\x10", 2, 1)],
         "nv12": [(b"\x10", 1, 1), (b"\x80\x80", 2, 2)],
         "i420": [(b"\x10", 1, 1), (b"\x80", 2, 2), (b"\x80", 2, 2)]}
FOURCC = {"bgra": "XR24", "rgb565": "RG16", "yuyv": "YUYV", "uyvy": "UYVY", "nv12": "NV12",
          "i420": "YU12"}


def frame_bytes(name, width, height):
    return sum(len(black) * -(-width // across) * -(-height // down)
               for black, across, down in BLACK[name])


def centred(picture, name, width, height, screen=(WIDTH, HEIGHT)):
    """The screen with a picture in its middle, moved by whole chroma samples."""
    _, step_x, step_y = BLACK[name][-1]
    left = int((screen[0] - width) / 2 / step_x) * step_x
    top = int((screen[1] - height) / 2 / step_y) * step_y
    result = bytearray()
    for black, across, down in BLACK[name]:
        columns, rows = -(-width // across), -(-height // down)
        for y in range(-top // down, (screen[1] - top) // down):
            for x in range(-left // across, (screen[0] - left) // across):
                inside = 0 <= x < columns and 0 <= y < rows
                at = (y * columns + x) * len(black)
                result += picture[at:at + len(black)] if inside else black
        picture = picture[columns * rows * len(black):]
    return bytes(result)


class Display(FakeDriverTest):
    def card(self, **words):
        self.device("card0", **words)
        for name in ("display.log", "shown.raw"):
            (self.folder / name).write_text("")

    def changes(self):
        return self.read("display.log").decode().splitlines()


class Copies(Display):
    def test_each_frame_is_flipped_to_and_the_console_comes_back(self):
        self.card()
        self.pixlane(f"{SCENE} --frames 7 {CARD} -p format=bgra -o expected.raw")
        self.assertEqual(self.changes(), ["set:0 dumb XR24 40x20+0+0",
                                          *["flip dumb XR24 40x20+0+0"] * 6, CONSOLE])
        frames, size = self.read("expected.raw"), 32 * 16 * 4
        self.assertEqual(self.read("shown.raw"),
                         b"".join(centred(frames[i * size:], "bgra", 32, 16) for i in range(7)))

    def test_no_signal_is_shown_while_the_camera_is_lost(self):
        gone = self.pixlane("run -i - -p text=Gone:at=4/3:size=1,format=bgra -o -",
                            stdin=b"P6 32 16 255 " + bytes(32 * 16 * 3)).stdout
        self.device(modes="YUYV:32x16@30", replug="YUYV:32x16@30", script="gguE")
        self.card()
        process = self.start(f"run -i /dev/video0 --reconnect --timeout 3000 "
                             f"--no-signal Gone {CARD}")
        for _ in range(harness.HANG_SECONDS):
            if self.read("shown.raw").endswith(centred(gone, "bgra", 32, 16)):
                break
            time.sleep(0.1)
        else:
            self.fail(self.changes()[-3:])
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(600), 0)
        self.assertEqual(self.changes()[-1], CONSOLE)

    def test_formats_and_sizes(self):
        for name, fourcc in FOURCC.items():
            for width, height in ((40, 20), (26, 10), (13, 7), (58, 26), (63, 4)):
                with self.subTest(name=name, width=width):
                    self.card(primary=",".join(FOURCC.values()))
                    picture = noise(frame_bytes(name, width, height))
                    result = self.pixlane(f"run -i - --in-format {name} --in-size {width}x{height} "
                                          f"{CARD}", stdin=picture * 2)
                    self.assertEqual(self.changes()[1], f"flip dumb {fourcc} 40x20+0+0")
                    self.assertEqual(self.read("shown.raw"),
                                     centred(picture, name, width, height) * 2)
                    self.assertEqual(result.stderr.count("resize=40x20:fit=inside"), width > 40)

    def test_size_and_format_may_change(self):
        self.card()
        sizes = [(40, 20)] * 3 + [(10, 4)] * 3 + [(4, 10), (40, 2), (2, 2), (2, 2)]
        self.pixlane(f"run -i - {CARD}", stdin=b"".join(
            (b"P5 %d %d 255 " % size + b"\xff" * size[0] * size[1]) for size in sizes))
        self.assertEqual(self.read("shown.raw"),
                         b"".join(centred(b"\xff" * 3200, "bgra", *size) for size in sizes))
        self.card(primary="XR24,NV12")
        jpeg, gray = self.jpeg(), b"P5 2 2 255 abcd"
        for name, data in (("a.jpg", jpeg), ("b.pgm", gray), ("c.jpg", jpeg), ("d.jpg", jpeg)):
            (self.folder / name).write_bytes(data)
        self.pixlane(f"run -i a.jpg -i b.pgm -i c.jpg -i d.jpg {CARD}")
        self.assertEqual([line.split()[::2] for line in self.changes()[:4]],
                         [["set:0", "NV12"], ["set:0", "XR24"], ["set:0", "NV12"],
                          ["flip", "NV12"]])

    def test_yuv_is_sent_as_601_limited_and_the_planes_are_told(self):
        self.card(primary="XR24,YUYV", colour=1)
        self.pixlane(f"run -i - --in-format yuyv --in-size 40x20 --in-range full {CARD}",
                     stdin=b"\xff\x80" * 800)
        self.assertEqual(self.read("shown.raw"), b"\xeb\x80" * 800)
        self.assertEqual(self.changes(),
                         ["primary matrix=0", "primary range=0", "set:0 dumb YUYV 40x20+0+0",
                          CONSOLE, "primary matrix=1", "primary range=1"])

    def test_a_format_that_only_an_overlay_takes(self):
        self.card(overlay="NV12")
        picture = noise(32 * 24)
        self.pixlane(f"run -i - --in-format nv12 --in-size 32x16 {CARD}", stdin=picture * 5)
        self.assertEqual(self.changes(), ["set:0 dumb XR24 40x20+0+0",
                                          *["overlay dumb NV12 40x20+0+0"] * 5,
                                          "overlay off", CONSOLE])
        self.assertEqual(self.read("shown.raw"), bytes(3200) + centred(picture, "nv12", 32, 16) * 5)

    def test_which_screen_and_mode(self):
        for words, first, last in (({"connectors": "nco"}, "set:2 dumb XR24 40x", "set:2 console"),
                                   ({"connectors": "oco"}, "set:02 dumb", "set:02 console"),
                                   ({"connectors": "ncc"}, "set:1 dumb XR24 48x24", "off"),
                                   ({"primary": "hidden"}, "set:0 dumb XR24", CONSOLE),
                                   ({"primary": "RG16"}, "set:0 dumb RG16", CONSOLE)):
            with self.subTest(words):
                self.card(**words)
                self.pixlane(f"{SCENE} --frames 1 {CARD}")
                self.assertRegex("\n".join(self.changes()), f"^{first}.*\n"
                                 + last.replace("+", r"\+") + ".*$")

    def test_refusals_leave_the_screen_alone(self):
        for words, output, status, message in (
                ({"kind": "held"}, CARD, 1, "card0: another program holds this display"),
                ({"kind": "render"}, CARD, 1, "card0: this device only renders"),
                ({"kind": "denied"}, CARD, 1, "group 'video'"),
                ({"connectors": "nn"}, CARD, 1, "card0: no screen is connected"),
                ({"memory": 0}, CARD, 1, "cannot get a buffer for the screen"),
                ({}, "-o /dev/dri/card3", 1, "card3: no such display"),
                ({}, f"--out-type jpeg {CARD}", 2, "takes no jpeg")):
            with self.subTest(message):
                self.card(**words)
                self.assertIn(message, self.pixlane(f"{SCENE} {output}", status=status).stderr)
                self.assertEqual(self.changes(), [])

    def test_a_failed_job_restores_the_screen(self):
        self.card(memory=2)
        self.pixlane(f"{SCENE} {CARD}", status=1)
        self.assertEqual(self.changes()[2:], [CONSOLE])

    def test_plan_changes_nothing_and_needs_no_hold(self):
        self.card(kind="held", primary="RG16")
        self.assertIn(b"rgb565", self.pixlane(f"plan -i test:scene {CARD}").stdout)
        self.assertEqual(self.changes(), [])

    def run_until(self, job, changes, number=signal.SIGINT):
        process = self.start(job)
        while process.poll() is None and len(self.changes()) < changes:
            time.sleep(0.01)
        process.send_signal(number)
        self.assertEqual(process.wait(600), 0)
        self.assertEqual(self.changes()[-1], CONSOLE)

    def test_signals_restore_the_screen_even_when_no_sync_comes(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.card(syncs=1)
            self.run_until(f"{SCENE} --frames 1000000 {CARD}", 3, number)
            self.assertEqual(len(self.changes()), 4)

    def test_an_optional_display_may_be_plugged_in_later(self):
        self.card(absent=1, primary="RG16")
        self.run_until(f"{SCENE} --frames 1000000000 --optional {CARD} -o null:", 2)
        self.assertEqual(self.changes()[0], "set:0 dumb RG16 40x20+0+0")


class Imports(Display):
    IMX = {"primary": "XR24,YUYV,NV12,YU12", "overlay": "XR24,YUYV,NV12,YU12"}

    def show(self, size, options="", frames=12, camera=None, **card):
        self.device(**{"modes": f"YUYV:{size}@30", **(camera or {})})
        self.card(**card)
        result = self.capture(options, frames=frames, output="/dev/dri/card0")
        self.assertEqual(self.changes()[-1], CONSOLE)
        return result.stderr

    def test_a_frame_that_fills_the_screen_is_flipped_to(self):
        self.assertIn("uncopied", self.show("40x20", **self.IMX))
        self.assertEqual(self.changes()[:-1], ["set:0 imported YUYV 40x20+0+0",
                                               *["flip imported YUYV 40x20+0+0"] * 11])
        self.assertEqual(self.read("shown.raw"), numbered(*range(12), size=1600))

    def test_a_smaller_one_goes_on_the_overlay(self):
        self.assertIn("uncopied", self.show("32x16", **self.IMX))
        self.assertEqual(self.changes()[:-1], ["set:0 dumb XR24 40x20+0+0",
                                               *["overlay imported YUYV 32x16+4+2"] * 12,
                                               "overlay off"])
        self.assertEqual(self.read("shown.raw"), bytes(3200) + numbered(*range(12), size=1024))

    def test_a_larger_one_shows_its_middle(self):
        for name, fourcc in FOURCC.items():
            if fourcc in self.IMX["primary"].split(",")[1:]:
                picture = noise(frame_bytes(name, 72, 28))
                camera = {"modes": f"{fourcc}:72x28@30", "frame": picture,
                          "stride": 144 if name == "yuyv" else 72}
                self.show("", frames=1, camera=camera, **self.IMX)
                self.assertEqual(self.changes()[0], f"set:0 imported {fourcc} 40x20+0+0")
                self.assertEqual(self.read("shown.raw"), centred(picture, name, 72, 28))

    def test_refused_buffers_are_copied(self):
        for width, height, card, reason in ((40, 20, {**self.IMX, "scattered": 1}, "contiguous"),
                                            (32, 16, {"primary": "XR24,YUYV"}, "no overlay"),
                                            (44, 20, self.IMX, "cannot show a frame")):
            with self.subTest(reason):
                messages = self.show(f"{width}x{height}", frames=5, **card)
                self.assertEqual(messages.count("frames are copied"), 1)
                self.assertIn(reason, messages)
                self.assertNotIn("imported", str(self.changes()))
                self.assertEqual(self.read("shown.raw"), b"".join(
                    centred(bytes([i]) * 1760, "yuyv", width, height) for i in range(5)))

    def test_plan_says_which(self):
        self.device(modes="YUYV:40x20@30")
        for scattered in (0, 1):
            self.card(scattered=scattered, **self.IMX)
            plan = self.pixlane_json(f"plan -i /dev/video0 --timeout 300 {CARD} --json")
            self.assertEqual(plan["outputs"][0]["uncopied"], not scattered)
            self.assertEqual(self.changes(), [])

    def test_a_mask_is_not_bypassed(self):
        self.show("40x20", "--first box=40x20+0+0:color=000000", **self.IMX)
        self.assertEqual(self.read("shown.raw"), b"\x10\x80" * 800 * 12)

    def test_the_camera_may_be_unplugged_and_change_its_size(self):
        self.show("32x16", "--reconnect", frames=6,
                  camera={"script": "gggu", "replug": "YUYV:40x20@30"}, **self.IMX)
        self.assertEqual(self.changes()[3:-1], ["overlay imported YUYV 32x16+4+2",
                                                "set:0 imported YUYV 40x20+0+0", "overlay off",
                                                *["flip imported YUYV 40x20+0+0"] * 2])

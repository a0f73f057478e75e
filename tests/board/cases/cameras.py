"""Capture from Linux's vivid driver, its video outputs and its framebuffer."""

import json
import re
import subprocess

import results
from results import BARS, DESKTOP

WIDTH, HEIGHT = 320, 180


class Cameras(results.BoardTest):
    def check_bars(self, name, stages="format=rgb24", tolerance=3):
        """The colours are right, and the desktop gets the same bytes from the dumped frame."""
        self.ended(name)
        picture = (self.folder / f"{name}.rgb").read_bytes()
        self.assertEqual(len(picture), WIDTH * HEIGHT * 3)
        for y in (4, HEIGHT // 2, HEIGHT - 5):
            for bar, colour in enumerate(BARS):
                at = 3 * (y * WIDTH + (2 * bar + 1) * WIDTH // 16)
                error = max(abs(a - b) for a, b in zip(picture[at:at + 3], colour))
                self.assertLessEqual(error, tolerance, f"{name}: bar {bar} in row {y}")

        dump, _, processed = self.log(name)[0]["outputs"]
        tags = [f"--in-{tag}={dump[tag]}" for tag in ("matrix", "range") if tag in dump]
        desktop = subprocess.run(
            [DESKTOP, "run", "--quiet", "-i", f"{name}.raw", "--in-format", dump["format"], *tags,
             "--in-size", f"{WIDTH}x{HEIGHT}", "--log", "-", "-p", stages, "-o", "desktop.rgb",
             "-p", f"{stages},resize=200x0,sharpen=1", "-o", "null:"],
            cwd=self.folder, check=True, stdout=subprocess.PIPE)
        self.assertEqual((self.folder / "desktop.rgb").read_bytes(), picture)
        self.assertEqual(json.loads(desktop.stdout)["outputs"][1]["hash"], processed["hash"])
        return dump

    def test_list_tells_cameras_from_other_nodes(self):
        self.assertEqual([(c["path"], c["driver"], c["problem"])
                          for c in self.report("list")["cameras"] if c["driver"] == "vivid"],
                         [("/dev/video0", "vivid", None), ("/dev/video1", "vivid", None),
                          ("/dev/video2", "vivid", "a video output"),
                          ("/dev/video3", "vivid", "a video output"),
                          ("/dev/video4", "vivid", "a metadata node")])

    def test_info_gives_inputs_modes_and_controls(self):
        info = self.report("info")
        self.assertEqual([i["selected"] for i in info["inputs"]], [True, False, False, False])
        vga = {m["format"]: m for m in info["modes"] if (m["width"], m["height"]) == (640, 480)}
        self.assertLessEqual({"yuyv", "nv12", "gray", "gray16", "bgra", "bggr10"}, set(vga))
        self.assertEqual(vga["yuyv"]["fps"], sorted(vga["yuyv"]["fps"], reverse=True))
        self.assertIn(5, vga["yuyv"]["fps"])
        controls = {c["name"]: c for c in info["controls"]}
        self.assertEqual([controls["brightness"][key] for key in ("min", "max", "value")],
                         [0, 255, 128])
        self.assertEqual(controls["test_pattern"]["type"], "menu")
        self.assertEqual(self.text("controls.err"), "")

    def test_says_which_format_it_chose(self):
        self.assertRegex(self.ended("default"), r"capturing \d+x\d+ yuyv")

    def test_says_which_size_was_granted(self):
        self.assertRegex(self.ended("granted"), "capturing 320x180 yuyv at 5 fps.*300x200")

    def test_metadata_node_and_busy_camera(self):
        self.assertIn("/dev/video4: a metadata node", self.ended("metadata", 1))
        self.assertIn("/dev/video0: busy", self.ended("busy", 1))

    def test_single_planar_bars(self):
        for name in ("yuyv", "uyvy", "nv12", "i420", "rgb565"):
            with self.subTest(name):
                self.assertEqual(self.check_bars(name)["format"], name)

    def test_multi_planar_bars(self):
        for name in ("nv12", "i444"):
            with self.subTest(name):
                self.assertEqual(self.check_bars(f"multi-{name}")["format"], name)

    def test_padded_rows(self):
        self.check_bars("padded")
        self.check_bars("multi-padded")

    def test_colour_tags(self):
        for camera in (0, 1):
            dump = self.check_bars(f"709-full-{camera}")
            self.assertEqual((str(dump["matrix"]), dump["range"]), ("709", "full"))

    def test_bayer_bars(self):
        for name in ("rggb8", "bggr8", "grbg10", "gbrg12"):
            with self.subTest(name):
                self.assertEqual(self.check_bars(name, "isp,format=rgb24")["format"], name)

    def test_standards(self):
        for name, rows, field in (("pal", 576, "top"), ("ntsc", 480, "bottom")):
            self.ended(name)
            frame = self.log(name)[0]["outputs"][0]
            self.assertEqual((frame["width"], frame["height"], frame["field"]), (720, rows, field))

    def test_dropped_buffers_are_counted(self):
        report, frames = self.report("dropped"), self.log("dropped")
        self.assertEqual(report["frames_out"], 20)
        gaps = frames[-1]["sequence"] - frames[0]["sequence"] + 1 - 20
        self.assertGreater(gaps, 0)
        self.assertEqual(report["dropped"], gaps)
        times = [frame["timestamp"] for frame in frames]
        self.assertEqual(times, sorted(set(times)))

    def test_error_flag_then_a_control_in_mid_stream_then_a_signal(self):
        self.assertEqual(self.ended("flagged").count("marked a frame as damaged"), 1)
        self.assertGreaterEqual(self.report("flagged")["dropped"], 1)
        hashes = [frame["outputs"][0]["hash"] for frame in self.log("flagged")]
        self.assertNotEqual(hashes[0], hashes[-1])

    def test_disconnection(self):
        self.assertIn("/dev/video0: the device is unplugged", self.ended("unplugged", 1))

    def test_reconnection(self):
        self.assertRegex(self.ended("reconnected"), "(?s)waiting for the camera.*is back")
        numbers = [frame["sequence"] for frame in self.log("reconnected")]
        self.assertGreater(len(numbers), 1)
        self.assertEqual(numbers, sorted(set(numbers)))

    def test_output_nodes_loop_back(self):
        for camera in (0, 1):
            self.ended(f"output-{camera}")
            self.ended(f"looped-{camera}")
            sent = {frame["outputs"][0]["hash"] for frame in self.log(f"output-{camera}")}
            self.assertIn(self.log(f"looped-{camera}")[0]["outputs"][0]["hash"], sent)

    def test_framebuffer(self):
        self.ended("framebuffer")
        # vivid's screen has five bits of each colour under one of alpha.
        width, height, stride = map(int, re.findall(r"\d+", self.text("framebuffer.mode")))
        screen = (self.folder / "framebuffer.raw").read_bytes()
        picture = (self.folder / "framebuffer.rgb").read_bytes()
        for y in range(-1, HEIGHT + 1):
            for x in range(-1, WIDTH + 1):
                at = ((height - HEIGHT) // 2 + y) * stride + ((width - WIDTH) // 2 + x) * 2
                pixel = int.from_bytes(screen[at:at + 2], "little")
                inside = 0 <= x < WIDTH and 0 <= y < HEIGHT
                for channel in range(3):
                    level = picture[3 * (y * WIDTH + x) + channel] if inside else 0
                    self.assertEqual(pixel >> 10 - 5 * channel & 31, level >> 3)

    def test_the_deployment_report_needs_only_busybox(self):
        self.assertEqual(self.ended("examine"), "")
        self.assertRegex(self.text("examine.out"),
                         "(?s)SABRE Lite.*neon.*ran selftest.*steps passed")

"""Drivers that depart from the V4L2 rules, or need more than most."""

import time

from fakes import FakeDriverTest, noise, numbered, rows
from harness import native_only

SENSOR = "YUYV:64x48@30,YUYV:32x24@30,YUYV:128x72@30,YUYV:256x192@15"


@native_only
class Mx6sCsi(FakeDriverTest):
    """The stand-in starts no stream at another size than the sensor's, and aborts if it is asked
    for the sizes of no format."""

    def test_it_captures_at_the_size_asked(self):
        for size, mode in (("", "0 at 30"), ("128x72", "2 at 30"), ("256x192", "3 at 15")):
            self.device(driver="mx6s", modes=SENSOR)
            self.capture(size and f"--in-size {size}", frames=2)
            width, height = map(int, (size or "64x48").split("x"))
            self.assertEqual(self.driver_log()[:2],
                             [f"mode {mode}", f"format YUYV {width}x{height}"])
            self.assertEqual(self.read("out.raw"), numbered(0, 1, size=width * height * 2))

    def test_rates_controls_and_info(self):
        self.device(driver="mx6s", modes=SENSOR, stride=140)
        result = self.capture("--fps 15 --set horizontal_flip=on --in-input 0")
        self.assertIn("64x48 yuyv at 15 fps", result.stderr)
        modes = self.pixlane_json("info -i /dev/video0 --json")["modes"]
        self.assertEqual([mode["width"] for mode in modes], [64, 32, 128, 256])


@native_only
class MxcV4l2(FakeDriverTest):
    def test_a_flip_is_refused_where_it_would_do_nothing(self):
        self.device(driver="mxc", modes="UYVY:64x48@30")
        for control, stage in (("horizontal_flip", "flip=h"), ("vertical_flip", "flip=v")):
            self.assertIn(stage, self.capture(f"--set {control}=on", status=2).stderr)
        self.capture("--set horizontal_flip=off")
        self.capture("--set horizontal_flip=on --in-input 0")
        self.assertIn("Horizontal Flip = 1", self.driver_log())

    def test_a_wider_stride_gets_room(self):
        self.device(driver="mxc", modes="UYVY:64x48@30")
        self.capture("--in-stride 256", frames=2)
        self.assertEqual(self.read("out.raw"), numbered(0, 1))


@native_only
class MediaController(FakeDriverTest):
    MODES = "YUYV:64x48@30,RG10:64x48@30,GREY:64x48@30"

    def test_the_format_that_it_is_set_up_for_is_kept(self):
        for driver in ("uvc", "isi"):
            for options in ("", "--in-size 64x48"):
                self.device(driver=driver, modes=self.MODES, linked=1)
                self.assertEqual(self.capture(options).first["format"], "rggb10")

    def test_another_format_gets_the_hint(self):
        self.device(modes=self.MODES, linked=1)
        self.assertIn("media-ctl", self.capture("--in-format yuyv", status=1).stderr)

    def test_a_padded_width_is_cut_to_the_compose_rectangle(self):
        buffer = noise(144 * 48)
        self.device(driver="imx-media", modes="UYVY:68x48@25", compose=1, frame=buffer)
        self.assertIn("capturing 68x48", self.capture().stderr)
        self.assertEqual(self.read("out.raw"), rows(buffer, 136, 144, 48))

    def test_the_list_has_each_nodes_own_name(self):
        self.device(driver="imx-media", node="ipu1_csi0+capture")
        self.device("video1", driver="imx-media", node="ipu1_ic_prpenc+capture")
        self.device("video2")
        cameras = self.pixlane_json("list cameras --json")["cameras"]
        self.assertEqual([camera["node"] for camera in cameras],
                         ["ipu1_csi0 capture", "ipu1_ic_prpenc capture", ""])
        lines = self.pixlane("list cameras").stdout.splitlines()
        self.assertIn(b"ipu1_ic_prpenc capture", lines[1])


@native_only
class HdmiBridge(FakeDriverTest):
    MODES = "UYVY:64x48@60,UYVY:128x72@50"

    def sizes(self, options="", frames=4, **words):
        self.device(driver="hdmi", modes=self.MODES, **words)
        self.result = self.capture(f"--timeout 20 {options}", frames=frames, output="f%d.ppm")
        return [frame["outputs"][0]["width"] for frame in self.result.frames]

    def test_it_follows_a_change_of_mode(self):
        self.assertEqual(self.sizes("--set brightness=7", script="ggm"), [64, 64, 128, 128])
        self.assertIn("capturing 128x72 uyvy at 50 fps", self.result.stderr)
        self.assertEqual(self.driver_log().count("Brightness = 7"), 2)

    def test_it_waits_for_a_signal_and_outlasts_a_gap(self):
        self.assertEqual(self.sizes(frames=2, cable=0, script="cgccg"), [64, 64])
        self.assertIn("no signal", self.result.stderr)

    def test_no_signal_ends_in_the_time_out(self):
        self.device(driver="hdmi", modes=self.MODES, cable=0)
        self.assertIn("no frame for 0.1 s", self.capture("--timeout 0.1", status=1).stderr)


@native_only
class Loopback(FakeDriverTest):
    def test_frames_that_are_held_survive_the_writer(self):
        for options in ("--batch 5", "--batch 2 --threads 4", "--latest"):
            self.device(driver="loopback")
            self.capture(options, frames=10)
            self.assertEqual(self.read("out.raw"), numbered(*range(10)))

    def test_an_output_is_told_the_rate_and_keeps_it(self):
        self.device("video1", driver="loopback-output", sink="shown.raw")
        start = time.monotonic()
        self.pixlane("run -i - --in-format yuyv --in-size 64x48 --fps 50 -o /dev/video1",
                     stdin=numbered(*range(6)))
        self.assertEqual(self.read("shown.raw"), numbered(*range(6)))
        self.assertIn("rate 50/1", self.driver_log())
        stamps = [int(line.split()[2]) / 1e6 for line in self.driver_log() if "frame at" in line]
        # Only the least time is certain. Readers get the time of showing, not that in the file.
        for count, stamp in enumerate(stamps):
            self.assertTrue(start + count * 0.02 <= stamp <= time.monotonic(), count)
        self.assertGreater(stamps[-1] - stamps[0], 0.099)

    def test_a_camera_sets_its_own_pace(self):
        """At this rate, waiting would outlast the test's time limit."""
        self.device(modes="YUYV:64x48@1")
        self.device("video1", driver="loopback-output")
        self.capture(frames=1000, output="/dev/video1")
        self.assertIn("rate 1/1", self.driver_log())


class WideTime(FakeDriverTest):
    def test_a_kernel_without_32_bit_times(self):
        """This differs from any other kernel only for a 32-bit program."""
        for driver in ("uvc", "isi", "mxc"):
            self.device(driver=driver, time=64, script="gB")
            self.device("video1", driver="output", modes="YUYV:64x48@30,UYVY:64x48@30", time=64,
                        sink=f"{driver}.raw")
            frames = self.capture("-o out.raw", frames=2, output="/dev/video1").frames
            self.assertEqual(self.read("out.raw"), numbered(0, 1))
            self.assertEqual(self.read(f"{driver}.raw"), numbered(0, 1))
            # The driver dates the second frame two seconds back.
            self.assertLess(frames[1]["timestamp"], time.monotonic() - 1.99)

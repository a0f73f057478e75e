"""A camera's buffers going to a V4L2 output. The stand-in aborts if the camera gets one back, or
its descriptor is closed, while the output has it."""

import os
import subprocess

import harness
from fakes import FakeDriverTest, numbered

FRAME = 64 * 48 * 2
UNCOPIED = "/dev/video1: it reads the camera's buffers, uncopied"


class Uncopied(FakeDriverTest):
    def devices(self, camera=None, **display):
        self.device(**camera or {})
        self.device("video1", driver="output", sink="shown.raw", **display)
        (self.folder / "shown.raw").write_bytes(b"")

    def plan(self, options=""):
        """The text and the JSON agree, and nothing is shown."""
        job = f"plan -i /dev/video0 --timeout 300 {options} -o /dev/video1"
        output = self.pixlane_json(f"{job} --json")["outputs"][-1]
        self.assertFalse(output["forwarded"])
        self.assertNotEqual(output["uncopied"], bool(output["copy_reason"]))
        line = "the camera's own, uncopied" if output["uncopied"] \
            else f"copied: {output['copy_reason']}"
        self.assertIn(f"  buffers  {line}\n", self.pixlane(job).stdout.decode())
        self.assertEqual(self.read("shown.raw"), b"")
        return output["copy_reason"]

    def show(self, options="", frames=20):
        """Returns the messages, and how many frames were imported."""
        result = self.capture(options, frames=frames, output="/dev/video1")
        self.assertEqual(result.report["dropped"], 0)
        return result.stderr, self.driver_log().count("imported")

    def test_every_frame_is_held_until_it_is_shown(self):
        for options in ("", "--latest", "--batch 4 --threads 4", "-p format=yuyv,crop=64x48+0+0",
                        "-p motion=1 -o null:"):
            self.devices()
            messages, imported = self.show(options)
            self.assertEqual((messages.count(UNCOPIED), imported), (1, 20), options)
            self.assertEqual(self.read("shown.raw"), numbered(*range(20)))
            exports = [line for line in self.driver_log() if line.startswith("exported")]
            self.assertEqual(len(exports), len(set(exports)))
        self.devices()
        self.assertIsNone(self.plan())

    def test_two_displays_share_the_buffers(self):
        self.devices()
        self.device("video2", driver="output", sink="other.raw")
        self.assertEqual(self.show("-o /dev/video2")[1], 40)
        self.assertEqual(self.read("other.raw"), numbered(*range(20)))

    def test_a_refusal_is_told_and_the_frames_are_copied(self):
        for camera, display, reason in (
                ({"export": 0}, {}, "does not export"), ({"memory": 4}, {}, "only 4 buffers"),
                ({"driver": "loopback"}, {}, "does not export"),
                ({}, {"import": "none"}, "does not import"),
                ({}, {"import": "contiguous"}, "not contiguous"),
                ({}, {"least": 6}, "would keep 6"),
                ({"stride": 160}, {}, "a stride of 128, not the camera's 160"),
                ({"driver": "isi", "offset": 40}, {}, "at byte 0, not at 40"),
                ({}, {"frame": bytes(2 * FRAME)}, "buffers of 12288 bytes")):
            self.devices(camera, **display)
            self.assertIn(reason, self.plan())
            messages, imported = self.show(frames=6)
            self.assertRegex(messages, f"frames are copied: .*{reason}")
            self.assertEqual((messages.count("copied"), imported), (1, 0))
            shown = self.read("shown.raw")
            self.assertEqual(b"".join(shown[i * len(shown) // 6:][:FRAME] for i in range(6)),
                             numbered(*range(6)))

    def test_a_late_refusal_loses_no_frame(self):
        self.devices(**{"import": 6})  # one of them is the trial
        messages, imported = self.show()
        self.assertEqual((messages.count("frames are copied"), imported), (1, 5))
        self.assertEqual(self.read("shown.raw"), numbered(*range(20)))

    def test_other_jobs_take_no_more_buffers_and_export_none(self):
        for options, display, reason in (
                *((f"-p {stages}", {}, "the stages work on the pixels")
                  for stages in ("flip=v", "flip=h", "box=2x2+0+0", "motion=1", "gain=2",
                                 "format=gray,format=yuyv", "resize=64x24:filter=nearest,"
                                 "resize=64x48:filter=nearest")),
                ("--optional", {}, "optional"), ("--in-matrix 709", {}, "format as it is"),
                ("", {"modes": "UYVY:64x48@30"}, "format as it is")):
            self.devices(**display)
            self.assertIn(reason, self.plan(options), options)
            self.devices(**display)
            messages, imported = self.show(f"--latest {options}", frames=1)
            self.assertEqual((imported, reason in messages), (0, "-p" not in options))
            self.assertIn("streaming with 4 buffers", self.driver_log())
            self.assertNotIn("exported 0", self.driver_log())

    def test_the_display_outlives_an_unplug(self):
        self.devices({"script": "gggggu"})
        result = self.capture(frames=9, output="/dev/video1", status=1)
        self.assertIn("unplugged", result.stderr)
        self.assertEqual(self.read("shown.raw"), numbered(*range(5)))
        for size, count in (("64x48", FRAME), ("32x24", FRAME // 4)):
            self.devices({"script": "gggggu", "replug": f"YUYV:{size}@30"},
                         modes="YUYV:64x48@30,YUYV:32x24@30")
            self.assertEqual(self.show("--reconnect --latest", frames=12)[1], 12)
            self.assertEqual(self.read("shown.raw"),
                             numbered(*range(5)) + numbered(*range(7), size=count))

    def test_the_notice_of_a_lost_camera_is_copied_between_them(self):
        self.devices({"script": "ggu", "replug": "YUYV:64x48@30"})
        self.assertEqual(self.show("--reconnect --latest --no-signal LOST", frames=6)[1], 6)
        shown = self.read("shown.raw")
        frames = [shown[at:at + FRAME] for at in range(0, len(shown), FRAME)]
        self.assertEqual(b"".join(frame for frame in frames if len(set(frame)) == 1),
                         numbered(0, 1, 0, 1, 2, 3))
        self.assertGreater(len(set(frames[-1])), 1)

    def test_bench_and_tune_have_nothing_to_do(self):
        self.devices()
        job = "-i /dev/video0 --timeout 300 -o /dev/video1"
        self.assertEqual(self.pixlane_json(f"bench {job} --frames 5 --json")["frames"], 5)
        self.assertIn(b"nothing to tune", self.pixlane(f"tune {job}").stdout)

    def test_the_example(self):
        self.device(frame=bytes([200, 128]) * 64 * 48)
        command = [*harness.EMULATOR, os.environ["PIXLANE_DMABUF_EXAMPLE"], "/dev/video0",
                   "/dev/dma_heap/linux,cma"]
        lines = subprocess.run(command, env=self.env, cwd=self.folder, check=True, text=True,
                               stdout=subprocess.PIPE).stdout.splitlines()
        self.assertEqual(len(lines), 30)
        self.assertRegex(lines[0], r"camera: descriptor \d+, offset 0, stride 128")
        self.assertRegex(lines[1], r"result: descriptor \d+, offset 0, stride 320")
        self.assertEqual(lines[2], "its first pixel is 200")

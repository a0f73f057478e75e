"""A stand-in camera's buffers, lent to the stand-in encoders."""

from encoders import SPS, EncoderTest, nal_types

FRAMES = 12


class Imports(EncoderTest):
    def record(self, size=(64, 40)):
        """Each frame has its own level. Gives the messages, and which frames were imported."""
        width, height = size
        self.env["FAKE_video0"] = f"modes=NV12:{width}x{height}@30 stride=0 sequence=16"
        result = self.pixlane(f"run -i /dev/video0 --timeout 300 --frames {FRAMES} "
                              "-o a.h264 -p format=i420 -o expected.raw")
        expected = self.read("expected.raw")
        self.assertEqual(len(set(expected)), FRAMES)
        self.assertEqual(self.decode("a.h264"), expected)
        return result.stderr, [int(frame["imported"]) for frame in self.steps("frame")]

    def test_the_encoder_reads_the_cameras_buffers_and_keeps_several(self):
        messages, imported = self.record()
        self.assertIn("a.h264: it reads the camera's buffers, uncopied", messages)
        self.assertEqual(imported, [1] * FRAMES)
        self.assertEqual(self.steps("start")[0]["size"], "64x40")
        self.assertEqual(self.steps("frame")[FRAMES // 2]["waiting"], "3")
        plan = self.pixlane("plan -i /dev/video0 -o b.h264").stdout
        self.assertIn(b"  encoder  /dev/video9\n  buffers  the camera's own, uncopied\n", plan)

    def test_a_mask_for_all_outputs_reaches_the_encoder(self):
        self.env["FAKE_video0"] = "modes=NV12:64x40@30 stride=0"
        self.pixlane("run -i /dev/video0 --timeout 300 --frames 3 --first box=64x40+0+0 -o a.h264")
        self.assertEqual(set(self.decode("a.h264")), {16, 128})

    def test_another_stride_is_copied(self):
        messages, imported = self.record((72, 40))
        self.assertIn("frames are copied: the device wants a stride of 80", messages)
        self.assertEqual(imported, [0] * FRAMES)

    def test_scattered_memory_is_copied(self):
        self.encoder(refuse=1)
        messages, imported = self.record()
        self.assertIn("it is not contiguous", messages)
        self.assertEqual(imported, [0] * FRAMES)

    def test_a_refusal_in_mid_stream_loses_no_frame(self):
        self.encoder(refuse=6)  # the first is the trial
        messages, imported = self.record()
        self.assertIn("frames are copied", messages)
        self.assertEqual(imported, [1] * 4 + [0] * (FRAMES - 4))
        self.assertEqual(nal_types(self.read("a.h264")).count(SPS), 2)

    def test_a_hang_leaves_the_cameras_other_outputs_complete(self):
        self.encoder(hang=5)
        self.env["FAKE_video0"] = "modes=NV12:64x40@30 stride=0"
        for name in ("a.h264", "b.y4m"):
            (self.folder / name).write_bytes(b"older")
        result = self.pixlane("run -i /dev/video0 --timeout 300 -o b.y4m -o a.h264", status=1)
        self.assertIn("it hangs", result.stderr)
        self.assertEqual(len(nal_types(self.read("a.h264"))), 2 + 4)
        self.assertGreater(self.read("b.y4m").count(b"FRAME\n"), 4)

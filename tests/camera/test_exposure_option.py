"""--auto-exposure on the command line. test_exposure.c tries how well it settles."""

import fakes


class AutoExposure(fakes.FakeDriverTest):
    def test_the_log_has_exposure_gain_level_and_balance(self):
        self.device(sensor="reciprocal", modes="RG10:32x48@30", black=62, light="0:50")
        options = "--auto-exposure 0.2 --in-format rggb10 -p isp:black=63"
        last = self.capture(options, frames=30).frames[-1]
        self.assertAlmostEqual(last["level"], 0.2, delta=0.01)
        self.assertGreater(last["exposure"], 1550)
        self.assertAlmostEqual(last["exposure"] / 1763 * 256 / (256 - last["gain"]), 2, delta=0.1)
        self.assertEqual([round(gain, 1) for gain in last["wb"]], [1, 1, 1])
        self.assertFalse({"level", "exposure", "gain", "wb"} & set(self.capture().frames[0]))

    def test_skipped_frames_settle_a_still_and_the_camera_gets_its_own_mode_back(self):
        self.device(sensor="webcam", modes="YUYV:32x48@30", curve=1, light="0:4000")
        first, = self.capture("--auto-exposure 0.45 --skip 30").frames
        self.assertAlmostEqual(first["level"], 0.45, delta=0.03)
        settings = [line for line in self.driver_log() if line.startswith("control")]
        self.assertEqual((settings[0], settings[-1]),
                         ("control 0x9a0901 = 1", "control 0x9a0901 = 3"))

    def test_mjpeg_is_metered_now_and_then_and_forwarded_as_it_came(self):
        levels = b"".join(bytes([level]) * 32 * 48 for level in range(256))
        (self.folder / "levels.raw").write_bytes(levels)
        self.pixlane("run -i levels.raw --in-format gray --in-size 32x48 -o %03d.jpg")
        jpegs = [path.read_bytes() for path in sorted(self.folder.glob("*.jpg"))]
        padded = [jpeg.ljust(1024, b"\0") for jpeg in jpegs]
        (self.folder / "jpegs").write_bytes(b"".join(padded))
        self.device(sensor="webcam", modes="MJPG:32x48@30", curve=1, light="0:100",
                    frame=padded[0], jpegs="jpegs")
        result = self.capture("--auto-exposure 0.45", frames=40, output="last.jpg")
        self.assertIn("decoding one frame in 4", str(result.stderr))
        self.assertLessEqual(sum("level" in frame for frame in result.frames), 10)
        self.assertIn(self.read("last.jpg"), jpegs[108:122])

    def test_what_cannot_work_is_said(self):
        for words in {"sensor": "fixed"}, {"driver": "mxc"}:
            self.device(**words)
            refusal = self.capture("--auto-exposure 0.3", status=2)
            self.assertIn("needs an exposure or gain control", str(refusal.stderr))
        for level in "0", "1", "50", "nan":
            refusal = self.capture(f"--auto-exposure {level}", status=2)
            self.assertIn("above 0", str(refusal.stderr))
        result = self.pixlane("run -i test:bars --frames 1 --auto-exposure 0.3 -o null:")
        self.assertIn("--auto-exposure has no effect", str(result.stderr))

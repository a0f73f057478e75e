"""Raw and deep files as a user runs them, and real pictures."""

import unittest

import harness

try:
    import cv2
    import numpy as np
except ImportError:
    cv2 = None


def mosaic_of(rgb):
    """In RGGB order."""
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2] = rgb[::2, ::2, 0]
    mosaic[1::2, 1::2] = rgb[1::2, 1::2, 2]
    return mosaic


def pgm_of(samples, white):
    height, width = samples.shape
    return b"P5\n%d %d\n%d\n" % (width, height, white) + samples.astype(">u2").tobytes()


class Files(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        if not cv2:
            self.missing("python3-opencv")
        self.random = np.random.default_rng(6)

    def raw(self, samples, pixel_format, *options):
        size = "%dx%d" % samples.shape[::-1]
        source = ["-i", "-", "--in-format", pixel_format, "--in-size", size]
        return self.pixlane("run", *source, *options, stdin=samples.tobytes())

    def demosaicked(self, mosaic, stages):
        result = self.raw(mosaic, "rggb8", "-p", stages, "-o", "-").stdout
        return np.frombuffer(result, np.uint8).reshape(*mosaic.shape, 3)

    def picture(self, name):
        return cv2.imread(str(self.folder / name))[..., ::-1].astype(int)

    def test_bilinear_equals_opencv_away_from_the_border(self):
        mosaic = self.random.integers(0, 256, (30, 70), dtype=np.uint8)
        theirs = cv2.cvtColor(mosaic, cv2.COLOR_BayerBG2RGB)  # OpenCV's name for RGGB
        ours = self.demosaicked(mosaic, "demosaic")
        np.testing.assert_array_equal(ours[1:-1, 1:-1], theirs[1:-1, 1:-1])

    def test_raw_and_pgm_keep_the_mosaic(self):
        samples = self.random.integers(0, 1024, (6, 10)).astype("<u2")
        result = self.raw(samples << 6, "bggr10", "--in-shift", 6, "-o", "a.pgm", "-o", "a.raw")
        self.assertEqual((self.folder / "a.pgm").read_bytes(), pgm_of(samples, 1023))
        self.assertEqual((self.folder / "a.raw").read_bytes(), (samples << 6).tobytes())
        self.assertNotIn("isp", result.stderr)
        reread = self.pixlane("run -i a.pgm --in-format bggr10 -p isp -o -")
        self.assertEqual(reread.stdout, self.raw(samples, "bggr10", "-p", "isp", "-o", "-").stdout)

    def test_colour_outputs_apply_isp_and_say_so(self):
        red = mosaic_of(np.full((16, 16, 3), (1023, 0, 0), "<u2"))
        for name in ("a.ppm", "a.jpg", "a.y4m"):
            self.assertIn("isp was applied", self.raw(red, "rggb10", "-o", name).stderr)
        self.pixlane("run -i a.y4m -o y4m.ppm")
        for name in ("a.ppm", "a.jpg", "y4m.ppm"):
            self.assertLessEqual(abs(self.picture(name) - (255, 0, 0)).max(), 2, name)

    def test_maxval_is_kept_to_pgm_and_scaled_to_eight_bits(self):
        for white in (256, 1000, 1023, 4095, 40000, 65535):
            samples = self.random.integers(0, white + 1, (5, 9))
            samples[0, :2] = 0, white
            (self.folder / "in.pgm").write_bytes(pgm_of(samples, white))
            self.pixlane("run -i in.pgm -p rotate=90 -o turned.pgm -o bytes.ppm")
            turned = pgm_of(np.rot90(samples, -1), white)
            self.assertEqual((self.folder / "turned.pgm").read_bytes(), turned)
            scaled = (samples * 510 + white) // (2 * white)
            np.testing.assert_array_equal(self.picture("bytes.ppm")[..., 1], scaled)

    def test_kodak_photos_reach_the_filters_quality(self):
        for number, least in ((19, 33.5), (23, 40.8)):
            photo = cv2.imread(str(self.sample(f"kodak/{number}.png")))[..., ::-1]
            ours = self.demosaicked(mosaic_of(photo), "demosaic=malvar")
            error = (ours.astype(float) - photo)[8:-8, 8:-8]
            self.assertGreaterEqual(10 * np.log10(255**2 / np.mean(error**2)), least)

    def test_a_real_chart_has_neutral_grays_and_right_hues(self):
        source = ["-i", self.sample("openisp/test.RAW"), "--in-format", "rggb10"]
        self.pixlane("run", *source, "--in-size", "1920x1080", "-p", "isp", "-o", "chart.jpg")
        chart = self.picture("chart.jpg")

        def patch(x, y):
            return chart[y - 8:y + 8, x - 8:x + 8].mean((0, 1))

        for gray in ((600, 760), (1250, 740), (720, 880), (300, 600), (900, 1000)):
            self.assertLessEqual(np.ptp(patch(*gray)), 6, gray)
        for channel, place in enumerate(((1085, 740), (1012, 360), (958, 742))):
            colour = patch(*place)
            self.assertGreater(colour[channel], np.delete(colour, channel).max() + 25, place)


if __name__ == "__main__":
    unittest.main()

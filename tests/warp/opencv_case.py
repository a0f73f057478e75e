"""What the tests against OpenCV share."""

import harness

try:
    import cv2
    import numpy as np
except ImportError:
    cv2 = np = None

SIZE = WIDTH, HEIGHT = 320, 200


class OpenCvTest(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        if not cv2:
            self.missing("python3-opencv")
        self.camera = np.array([[210.5, 0, 163.25], [0, 212.75, 97.5], [0, 0, 1]])
        coarse = np.random.default_rng(6).integers(0, 256, (10, 16, 3), dtype=np.uint8)
        self.picture = cv2.resize(coarse, SIZE)

    def run_on(self, picture, stages, **options):
        height, width = picture.shape[:2]
        return self.pixlane("run", "-i", "-", "--in-size", f"{width}x{height}", "--in-format",
                            "gray" if picture.ndim == 2 else "bgr24", "-p", stages, "-o", "-",
                            stdin=picture.tobytes(), **options)

    def warped(self, picture, stages, size=None):
        shape = (*size[::-1], *picture.shape[2:]) if size else picture.shape
        return np.frombuffer(self.run_on(picture, stages).stdout, np.uint8).reshape(shape)

    def require_agreement(self, stages, peer, size=None):
        """Two results may differ by what 1/16 pixel and OpenCV's own 1/64 make of the slope at that
        place, and by a level for rounding. The drop to the fill counts as a slope."""
        padded = np.pad(self.picture, ((1, 1), (1, 1), (0, 0)))
        slope = cv2.morphologyEx(padded, cv2.MORPH_GRADIENT, np.ones((5, 5)))[1:-1, 1:-1]
        expected, covered = peer(self.picture), peer(np.full_like(self.picture, 255))
        slope = np.where(covered == 255, peer(slope), 255)
        difference = cv2.absdiff(self.warped(self.picture, stages, size), expected)
        self.assertGreater(np.mean(covered == 255), 0.4, stages)
        self.assertLessEqual((difference - slope * (1 / 16 + 1 / 64)).max(), 1, stages)
        self.assertLess(difference.mean(), 0.15, stages)

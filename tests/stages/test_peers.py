"""The stages as a user runs them, against OpenCV and NumPy."""

import json
import re
import unittest

import harness

try:
    import cv2
    import numpy as np
except ImportError:
    cv2 = None

WIDTH, HEIGHT = 150, 46


class Peers(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        if not cv2:
            self.missing("python3-opencv")
        self.random = np.random.default_rng(6)

    def picture(self, *channels):
        """Smooth enough that large windows differ from each other."""
        coarse = self.random.integers(0, 256, (6, 12, *channels), dtype=np.uint8)
        specks = self.random.integers(0, 30, (HEIGHT, WIDTH, *channels), dtype=np.uint8)
        return cv2.add(cv2.resize(coarse, (WIDTH, HEIGHT)), specks)

    def through(self, frames, pixel_format, stages, *options, size=(WIDTH, HEIGHT)):
        source = ["-i", "-", "--in-format", pixel_format, "--in-size", "%dx%d" % size]
        options = options or ("-o", "-")
        return self.pixlane("run", *source, "-p", stages, *options, stdin=frames.tobytes()).stdout

    def filtered(self, picture, stages):
        result = self.through(picture, "gray" if picture.ndim == 2 else "bgr24", stages)
        return np.frombuffer(result, np.uint8).reshape(picture.shape)

    def test_median_equals_opencv_away_from_the_border(self):
        for picture in self.picture(), self.picture(3):
            for size in 3, 5:
                inside = np.s_[size // 2:-(size // 2), size // 2:-(size // 2)]
                np.testing.assert_array_equal(self.filtered(picture, f"median={size}")[inside],
                                              cv2.medianBlur(picture, size)[inside])

    def test_erode_and_dilate_equal_opencv_everywhere(self):
        picture = self.picture(3)
        for size in range(1, 16, 2):
            for name, peer in ("erode", cv2.erode), ("dilate", cv2.dilate):
                np.testing.assert_array_equal(self.filtered(picture, f"{name}={size}"),
                                              peer(picture, np.ones((size, size), np.uint8)))

    def test_a_letterboxed_tensor_loads_in_numpy_and_maps_back(self):
        yuyv = np.full((480, 800, 2), (16, 128), np.uint8)
        yuyv[101:110, 603:612, 0] = 235
        self.through(yuyv, "yuyv", "resize=640x640:fit=pad:fill=727272,tensor=f32",
                     "--log", "log.jsonl", "-o", "input.npy", size=(800, 480))
        tensor = np.load(self.folder / "input.npy")
        self.assertEqual((tensor.shape, tensor.dtype), ((1, 3, 640, 640), np.float32))
        np.testing.assert_allclose(tensor[0, :, :128], 0x72 / 255, atol=1.01 / 255)

        spot = cv2.moments(tensor[0, 1, 128:512])
        found = np.array([spot["m10"], spot["m01"]]) / spot["m00"] + (0.5, 128.5)
        mapping = json.loads((self.folder / "log.jsonl").read_text())["outputs"][0]["mapping"]
        matrix = [[mapping["xx"], mapping["xy"]], [mapping["yx"], mapping["yy"]]]
        back = np.linalg.solve(matrix, found - (mapping["x0"], mapping["y0"]))
        np.testing.assert_allclose(back, (607.5, 105.5), rtol=0, atol=0.5)

    def test_a_tensor_equals_blob_from_image(self):
        picture = self.picture(3)
        self.through(picture, "bgr24", "tensor=f32:mean=0.2/0.4/0.6:std=0.5", "-o", "input.npy")
        blob = cv2.dnn.blobFromImage(picture, 2 / 255, mean=(51, 102, 153), swapRB=True)
        np.testing.assert_allclose(np.load(self.folder / "input.npy"), blob, rtol=0, atol=1e-6)

    def test_the_logged_measures_equal_opencv(self):
        frames = np.stack([self.picture(), self.picture()])
        output = self.through(frames, "gray", "stats,motion=40", "--log", "log.jsonl", "-o", "-")
        self.assertEqual(output, frames.tobytes())
        line = json.loads((self.folder / "log.jsonl").read_text().splitlines()[1])
        histogram = cv2.calcHist([frames[1]], [0], None, [256], [0, 256])
        self.assertEqual(line["stats"]["histogram"], histogram.ravel().tolist())
        self.assertAlmostEqual(line["stats"]["mean"], frames[1].mean(), places=3)
        self.assertAlmostEqual(line["motion"]["changed"], (cv2.absdiff(*frames) > 40).mean(), 5)

    def test_a_background_and_its_box_equal_opencv(self):
        frames = np.stack([self.picture() // 4 + 120] * 12)
        for index, frame in enumerate(frames[1:]):
            frame[3:9, 2 + index:12 + index] -= 100
        self.through(frames, "gray", "motion=20:background=8", "--log", "log.jsonl", "-o", "-")
        log = (self.folder / "log.jsonl").read_text().splitlines()
        background = frames[0].astype(np.float32)
        for frame, line in zip(frames[1:], log[1:], strict=True):
            changed = np.uint8(cv2.absdiff(frame, cv2.convertScaleAbs(background)) > 20)
            cv2.accumulateWeighted(frame, background, 1 / 8)
            found = json.loads(line)["motion"]
            self.assertAlmostEqual(found["changed"], changed.mean())
            self.assertEqual(tuple(found["box"].values()), cv2.boundingRect(changed))


class Manual(harness.ProgramTest):
    def test_the_examples_run(self):
        page = (harness.SOURCE_DIR / "docs/analysis.md").read_text()
        examples = re.findall(r"^    pixlane (run .*)$", page, re.MULTILINE)
        self.assertEqual(len(examples), 6)
        for example in examples:
            self.pixlane(example)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()),
                         ["gate.jpg", "input.npy", "log.jsonl", "mask.pgm", "still.jpg"])


if __name__ == "__main__":
    unittest.main()

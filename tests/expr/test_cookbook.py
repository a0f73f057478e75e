"""Runs docs/expr.md as it is printed, and compares each result with NumPy's or OpenCV's, and with
the page's picture. EXPR_PICTURES=1 draws the pictures again."""

import io
import os
import re
import shlex
import subprocess

import cv2
import numpy as np
from PIL import Image

import harness
import scenes

DOCS = harness.SOURCE_DIR / "docs"
MANUAL, COOKBOOK = (DOCS / "expr.md").read_text().split("\n## Cookbook\n")
PREAMBLE, *SECTIONS = COOKBOOK.split("\n### ")
ENTRIES = {section.splitlines()[0]: section for section in SECTIONS}


def weighted(picture, weights):
    return cv2.filter2D(picture.astype(float), -1, weights, borderType=cv2.BORDER_REFLECT_101)


class Cookbook(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        self.run_blocks(PREAMBLE)
        self.scene = self.load("scene.ppm")

    def run_blocks(self, text):
        script = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
        done = subprocess.run(
            ["sh", "-ec", f'pixlane() {{ {shlex.join(harness.COMMAND)} "$@"; }}\n{script}'],
            cwd=self.folder, env={**self.env, "PIXLANE_OPENCL_LIBRARY": "none"},
            capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("expr:", done.stderr)
        return done.stdout

    def save(self, name, pixels):
        size = scenes.WIDTH, scenes.HEIGHT
        if name.endswith(".y4m"):
            data = b"YUV4MPEG2 W%d H%d F30:1 Cmono XCOLORRANGE=FULL\n" % size
            data += b"".join(b"FRAME\n" + frame.tobytes() for frame in pixels)
        else:
            data = b"P%d %d %d %d\n" % (3 + pixels.ndim, *size, np.iinfo(pixels.dtype).max)
            data += pixels.astype(pixels.dtype.newbyteorder(">")).tobytes()
        (self.folder / name).write_bytes(data)

    def load(self, name):
        if not name.endswith(".y4m"):
            with Image.open(self.folder / name) as picture:
                return np.asarray(picture)
        data = np.frombuffer((self.folder / name).read_bytes().split(b"\n", 1)[1], np.uint8)
        frames = data.reshape(scenes.FRAMES, -1)[:, len("FRAME\n"):]
        return frames.reshape(-1, scenes.HEIGHT, scenes.WIDTH)

    def follow(self, title, given):
        """Gives the entry's result, once its picture has proved true."""
        entry = ENTRIES[title]
        source, target = re.search(r"-i (\S+) .* -o (\S+)", entry).groups()
        self.save(source, given)
        self.run_blocks(entry)
        result = self.load(target)
        pair = (given[-1], result[-1]) if source.endswith(".y4m") else (given, result)
        halves = [Image.fromarray(scenes.as_bytes(half / (257 if half.itemsize == 2 else 1)))
                  for half in pair]
        drawn = io.BytesIO()
        Image.fromarray(np.hstack([half.convert("RGB") for half in halves])).save(
            drawn, "JPEG", quality=80, optimize=True)
        path = DOCS / re.search(r"\((pictures/expr/\w+\.jpg)\)", entry)[1]
        if os.environ.get("EXPR_PICTURES"):
            path.write_bytes(drawn.getvalue())
        with Image.open(drawn) as now, Image.open(path) as kept:
            self.assertLess(abs(np.asarray(now, float) - np.asarray(kept)).mean(), 0.5, path)
        return result.astype(int)

    def require_near(self, got, expected, tolerance=0.0):
        self.assertEqual(got.shape, expected.shape)
        self.assertLessEqual(abs(got - expected).max(), tolerance)

    def test_each_entry_has_a_test(self):
        self.assertEqual(len(ENTRIES), sum(name.startswith("test_") for name in dir(self)) - 2)

    def test_the_rest_of_the_page_runs_and_prints_what_it_shows(self):
        printed = self.run_blocks(MANUAL)
        shown = re.findall(r"^    ( +(?:lowest|-?\d+) .*)$", MANUAL, re.M)
        self.assertEqual(len(shown), 4)
        for line in shown:
            self.assertIn(line, printed)
        refused = self.pixlane("plan -i test:scene -p expr=p*p*p*p", status=2).stderr
        self.assertIn(refused.removeprefix("pixlane: "), MANUAL)
        for stages in re.findall(r"^    (convolve=\S+)$", MANUAL, re.M):
            self.pixlane(f"run -i scene.ppm -p {stages} -o null:")

    def test_halve(self):
        self.require_near(self.follow("Halve", self.scene), self.scene // 2)

    def test_invert(self):
        self.require_near(self.follow("Invert", self.scene), cv2.bitwise_not(self.scene))

    def test_one_channel(self):
        self.require_near(self.follow("One channel", self.scene), self.scene[..., 0])

    def test_colour_key(self):
        expected = self.scene.astype(int)
        keyed = (expected[..., 1:2] - expected[..., ::2] > 20).all(axis=2)
        expected[keyed] = 255, 0, 255
        self.assertGreater(keyed.mean(), 0.1)
        self.require_near(self.follow("Colour key", self.scene), expected)

    def test_hsv_range(self):
        def expected(rgb, start):
            # The nudges are below one step of a whole-number ratio, and above a float's error.
            hsv = cv2.cvtColor(rgb.astype(np.float32), cv2.COLOR_RGB2HSV) + (1e-3, 1e-6, 0)
            hsv[..., 0] = (hsv[..., 0] - start) % 360
            return cv2.inRange(hsv, (0, 120 / 255, 60), (50, 2, 255))

        got = self.follow("HSV range", self.scene)
        self.assertGreater(got.mean(), 10)
        self.require_near(got, expected(self.scene, 345))
        colours = np.random.default_rng(1).integers(0, 256, self.scene.shape, np.uint8)
        self.save("all.ppm", colours)
        for start in range(0, 360, 45):
            self.pixlane(f"run -i all.ppm -o mask.pgm "
                         f"-p expr=@hsv.px:from={start}:span=50:saturation=120:value=60")
            self.require_near(self.load("mask.pgm").astype(int), expected(colours, start))

    def test_ndvi(self):
        given = scenes.infrared(self.scene)
        infrared, visible = given[..., 0].astype(float), given[..., 2].astype(float)
        index = (infrared - visible) / np.maximum(infrared + visible, 1)
        got = self.follow("NDVI", given)
        self.require_near(got, 128 + 127 * index, 0.999)
        self.assertGreater(got[scenes.plants(self.scene)].mean(), 170)

    def test_thresholded_unsharp(self):
        given = scenes.soft(self.scene)
        detail = given.astype(int) - cv2.GaussianBlur(given, (3, 3), 0)
        self.require_near(self.follow("Thresholded unsharp", given),
                          scenes.as_bytes(given + 3 * detail * (abs(detail) > 2)))

    def test_adaptive_threshold(self):
        given, ring = scenes.page(), np.zeros((15, 15))
        for angle in np.arange(8) * np.pi / 4:
            ring[7 + round(7 * np.sin(angle)), 7 + round(7 * np.cos(angle))] = 1 / 8
        got = self.follow("Adaptive threshold", given)
        self.require_near(got, 255 * (given > 0.85 * weighted(given, ring) - 1e-6))
        self.assertLess(((got == 0) != (scenes.printed() < 255)).mean(), 0.001)

    def test_flat_field(self):
        white = scenes.as_bytes(240 * scenes.shading())
        given = scenes.as_bytes(self.scene * scenes.shading()[..., None])
        self.save("white.pgm", white)
        got = self.follow("Flat field", given)
        self.require_near(got, (240.0 * given / white[..., None]).clip(0, 255), 0.5)
        self.require_near(got, self.scene, 4)

    def test_running_background(self):
        given = scenes.as_bytes(scenes.street(self.scene) + scenes.grain(2, scenes.FRAMES))
        got = self.follow("Running background", given)
        background = given[0].astype(float)
        for frame, mask in zip(given, got):
            cv2.accumulateWeighted(frame, background, 1 / 32)
            change = abs(frame - background)
            is_clear = abs(change - 25) > 1.1
            self.require_near(mask[is_clear], 255 * (change[is_clear] > 25))
        self.assertLess(((got[-1] > 0) != scenes.ball(scenes.FRAMES - 1)).mean(), 0.002)

    def test_temporal_denoise(self):
        truth = scenes.street(self.scene)
        given = scenes.as_bytes(truth + scenes.grain(12, scenes.FRAMES))
        got = self.follow("Temporal denoise", given)
        mean, is_clear = given[0].astype(float), np.full(given[0].shape, True)
        for frame, result in zip(given, got):
            is_clear &= abs(abs(frame - mean) - 40) > 0.02
            mean = np.where(abs(frame - mean) > 40, frame, 0.75 * mean + 0.25 * frame)
            self.require_near(result[is_clear], mean[is_clear], 0.52)
        self.assertGreater(is_clear.mean(), 0.99)
        self.assertLess((got[-1] - truth[-1]).std(), 12 / 2)

    def test_false_colour(self):
        title, given = "False colour for a thermal camera", scenes.thermal()
        tables = re.findall(r"table \w+ *= (.*)", ENTRIES[title])
        level = np.floor(np.interp(given, (28815, 31315), (0, 255)) + 1e-9)
        expected = [np.interp(level, np.arange(9) * 32, np.array(table.split(","), float))
                    for table in tables]
        self.require_near(self.follow(title, given), np.dstack(expected), 0.99)

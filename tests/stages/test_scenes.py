"""The manual's settings for motion, on noisy scenes in which light changes and a figure walks."""

import json
import re

import numpy as np
from PIL import Image

import harness

WIDTH, HEIGHT = 320, 240
NOISE = 6  # the sensor's standard deviation, in levels
WALK = 70  # frames, of one pixel each
FIGURE = (36, 100)
TOP = 100
MANUAL = (harness.SOURCE_DIR / "docs/analysis.md").read_text()
STAGES = re.search(r"-p (\S*motion=\S*background=\S*)", MANUAL)[1]
SCALE = WIDTH // int(re.search(r"resize=(\d+)x0", STAGES)[1])


def held(*parts):
    """The light of each frame, from pairs of a level and a number of frames."""
    return np.concatenate([np.full(count, float(level)) for level, count in parts])


class Scenes(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(1)
        self.noise = self.random.normal(0, NOISE, 3 * WIDTH * HEIGHT).astype(np.float32)
        self.room = self.generated_room()

    def generated_room(self):
        """Furniture of many shades, with a grain."""
        shades = self.random.uniform(60, 220, (6, 8))
        grain = self.random.uniform(-10, 10, (HEIGHT // 4, WIDTH // 4))
        room = np.kron(shades, np.ones((40, 40))) + np.kron(grain, np.ones((4, 4)))
        return room.astype(np.float32)

    def watch(self, light, walk_from=None, stages=STAGES):
        """The log's `motion` for each frame. An item of `light` is a gain, or one for each row."""
        frames = np.empty((len(light), HEIGHT, WIDTH), np.uint8)
        for index, gain in enumerate(light):
            scene = self.room.copy()
            if walk_from is not None and index >= walk_from:
                left = 40 + index - walk_from
                scene[TOP:TOP + FIGURE[1], left:left + FIGURE[0]] = 20
            start = self.random.integers(2 * WIDTH * HEIGHT)
            noise = self.noise[start:start + WIDTH * HEIGHT].reshape(HEIGHT, WIDTH)
            frames[index] = (scene * np.float32(gain) + noise + 0.5).clip(0, 255)
        log = self.pixlane(f"run -i - --in-format gray --in-size {WIDTH}x{HEIGHT} -p {stages} "
                           "--log - -o null:", stdin=frames.tobytes()).stdout
        found = [json.loads(line)["motion"] for line in log.splitlines()]
        self.assertEqual(len(found), len(light))
        return found

    def fired(self, *scene, **more):
        return [index for index, found in enumerate(self.watch(*scene, **more)) if found["fired"]]

    def assert_sees_the_walk(self, light, start):
        self.assertEqual(len(light), start + WALK)
        fired = self.fired(light, start)
        self.assertGreaterEqual(len(fired), 0.9 * WALK)
        self.assertGreaterEqual(fired[0], start)

    def test_a_slow_figure_fires_and_is_boxed(self):
        light = held((1, 10 + WALK))
        self.assert_sees_the_walk(light, 10)
        self.assertEqual(self.fired(light, 10, stages="motion=30"), [10])  # only as it appears
        for step, found in enumerate(self.watch(light, 10)[10:]):
            x, y, width, height = (number * SCALE for number in found["box"].values())
            # The box's left edge trails, by what the background has learnt of the figure.
            self.assertTrue(40 - 4 <= x <= 40 + step + 4, (step, x))
            np.testing.assert_allclose((x + width, y, height),
                                       (40 + step + FIGURE[0], TOP, FIGURE[1]), atol=8)

    def test_a_figure_that_is_there_from_the_first_frame(self):
        self.assert_sees_the_walk(held((1, WALK)), 0)

    def test_an_empty_scene_has_no_change(self):
        self.assertEqual(self.watch(held((1, 200))),
                         [{"changed": 0, "fired": False, "box": None}] * 200)

    def test_lights_go_on_and_off_and_the_background_catches_up(self):
        light = held((0.3, 10), (1, 160), (0.1, 160), (1, 1), (0.1, 20))
        self.assertEqual(self.fired(light), [])
        self.assertGreater(len(self.fired(light, stages=re.sub(r":max=[\d.]+", "", STAGES))), 100)

    def test_a_switch_in_the_middle_of_a_frame(self):
        for share in (0.1, 0.24, 0.6):
            rolling = np.where(np.arange(HEIGHT)[:, None] < (1 - share) * HEIGHT, 0.3, 1)
            self.assertEqual(self.fired([0.3] * 5 + [rolling] + [1] * 10), [], share)

    def test_the_camera_finds_its_exposure_again_after_a_switch(self):
        for step in (0.25, 3):
            for frames in (4, 20):
                light = np.append(held((1, 5)), step ** np.exp(-np.arange(5 * frames) / frames))
                self.assertEqual(self.fired(light), [], (step, frames))

    def test_a_figure_walks_after_the_switch(self):
        for wait in (0, 3, 30):
            self.assert_sees_the_walk(held((0.3, 5), (1, wait + WALK)), 5 + wait)

    def test_dusk(self):
        self.assertEqual(self.fired(np.linspace(1, 0.7, 300)), [])
        self.assert_sees_the_walk(np.linspace(1, 0.9, 30 + WALK), 30)

    def test_flicker(self):
        for depth, period in (0.05, 2), (0.05, 11), (0.1, 3):
            flicker = 1 + depth * np.cos(2 * np.pi * np.arange(1, 31 + WALK) / period + 1)
            self.assertEqual(self.fired(np.append(1, flicker)), [], (depth, period))
        flicker = 1 + 0.03 * np.cos(2 * np.pi * np.arange(30 + WALK) / 5)
        self.assert_sees_the_walk(np.append(held((0.3, 5)), flicker), 35)

    def test_a_mask_drawn_on_a_larger_snapshot(self):
        light = held((1, 10 + WALK))
        for rows, sees in (slice(0, 2 * TOP - 20), True), (slice(2 * TOP - 20, None), False):
            mask = np.full((2 * HEIGHT, 2 * WIDTH), 255, np.uint8)
            mask[rows] = 0
            Image.fromarray(mask).convert("RGB").save(self.folder / "mask.jpg")
            stages = f"{STAGES}:mask=mask.jpg"
            self.assertEqual(len(self.fired(light, 10, stages=stages)) >= 0.9 * WALK, sees)
            self.assertEqual(self.fired(held((0.3, 5), (1, 20)), stages=stages), [])
        self.assertEqual(self.fired(light, 10, stages=stages), [])

    def test_photographs(self):
        for name in "kodak/23.png", "pillow/flower.jpg":
            with Image.open(self.sample(name)) as photo:
                self.room = np.asarray(photo.convert("L").resize((WIDTH, HEIGHT)), np.float32)
            self.assert_sees_the_walk(held((1, 10), (0.2, 20), (1, 20 + WALK)), 50)

"""Inputs for the command-line tests, and checks that several of them share."""

import io
import json
import time

import numpy as np
from PIL import Image

import harness


def picture(width, height, seed=0):
    """Smooth colours with some grain, as rows of RGB."""
    random = np.random.default_rng(seed)
    coarse = Image.fromarray(random.integers(0, 256, (5, 5, 3), np.uint8))
    smooth = np.asarray(coarse.resize((width, height), Image.BICUBIC))
    return (smooth + random.integers(-9, 10, smooth.shape)).clip(0, 255).astype(np.uint8)


def jpeg(width, height, seed=0, **options):
    data = io.BytesIO()
    Image.fromarray(picture(width, height, seed)).save(data, "JPEG", **options)
    return data.getvalue()


def cut_short(frame):
    """Half of the scan and an end marker: only decoding shows the damage."""
    scan = frame.index(b"\xff\xda")
    return frame[:(scan + len(frame)) // 2].rstrip(b"\xff") + b"\xff\xd9"


def noise(count, seed=0):
    return np.random.default_rng(seed).bytes(count)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def size_of(path):
    return pixels(path).shape[1::-1]


def json_lines(data):
    return [json.loads(line) for line in data.decode().splitlines()]


class CommandTest(harness.ProgramTest):
    def write(self, name, data):
        (self.folder / name).write_bytes(data)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def refused(self, arguments, status, *words, **options):
        """One line on standard error that has the words, and nothing on standard output."""
        arguments = [arguments] if isinstance(arguments, str) else arguments
        result = self.pixlane(*arguments, status=status, **options)
        self.assertEqual(result.stdout, b"")
        self.assertRegex(result.stderr, r"\Apixlane: [^\n]+\n\Z")
        for word in words:
            self.assertIn(word, result.stderr)

    def wait_until(self, process, condition):
        deadline = time.monotonic() + harness.HANG_SECONDS
        while not condition():
            self.assertIsNone(process.poll(), "the program ended early")
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def finish(self, process, status=0):
        """Waits without closing standard input, and gives what was said."""
        self.assertEqual(process.wait(harness.HANG_SECONDS), status)
        return process.stderr.read().decode()

"""What the tests of file types share: pictures made by Pillow, and FFmpeg."""

import io
import struct
import subprocess

import numpy as np
from PIL import Image

import harness


def picture(width=48, height=32, seed=0, mode="RGB"):
    coarse = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.BICUBIC).convert(mode)


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def jpeg(seed=0, **options):
    return saved(picture(seed=seed), **options)


def with_segment(data, marker, body):
    return data[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + data[2:]


class FileTest(harness.ProgramTest):
    def write(self, name, data):
        (self.folder / name).write_bytes(data)

    def open(self, name):
        return Image.open(io.BytesIO((self.folder / name).read_bytes()))

    def output(self, data, options=""):
        return self.pixlane(f"run -i - {options} -o -", stdin=data).stdout

    def info(self, data):
        return self.pixlane_json("info -i - --json", stdin=data)

    def assert_refused(self, data, words, options="", status=1):
        result = self.pixlane(f"run -i - {options} -o -", stdin=data, status=status)
        self.assertIn(words, result.stderr)

    def assert_close(self, got, expected, levels):
        self.assertEqual(len(got), len(expected))
        got, expected = (np.frombuffer(data, np.uint8).astype(int) for data in (got, expected))
        self.assertLessEqual(abs(got - expected).max(), levels)

    def ffmpeg(self, arguments, data=b""):
        command = [self.need("ffmpeg"), "-v", "error", *arguments.split()]
        return subprocess.run(command, cwd=self.folder, input=data, stdout=subprocess.PIPE,
                              check=True).stdout

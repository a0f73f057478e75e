"""Runs the program against the stand-in encoders; fake/encoder.h says how they are described."""

import json
import os
import re
import subprocess

import harness

SCENE = "-i test:scene --in-size 96x64"
SPS, KEY_FRAME, OTHER_FRAME = 7, 5, 1


def nal_types(stream):
    return [header[0] & 31 for header in re.findall(b"\0\0\1(.)", stream, re.S)]


class EncoderTest(harness.ProgramTest):
    """A board's four CODA nodes come after its cameras, and the decoders come first."""

    def setUp(self):
        super().setUp()
        libraries = os.environ["PIXLANE_FAKE_DRIVERS"]
        if harness.EMULATOR:
            self.env["QEMU_SET_ENV"] = f"LD_PRELOAD={libraries}"
        else:
            self.env["LD_PRELOAD"] = libraries
        self.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        self.encoder("video7", driver="coda-decoder")
        self.encoder("video8", driver="coda-jpeg")
        self.encoder()

    def encoder(self, node="video9", **words):
        (self.folder / "encoder.log").write_text("")
        pairs = (f"{key}={value}" for key, value in words.items())
        self.env[f"ENCODER_{node}"] = " ".join([*pairs, "log=encoder.log"])

    def steps(self, kind):
        """The words of the encoders' log lines of this kind."""
        lines = (line.split() for line in self.read("encoder.log").decode().splitlines())
        return [dict(word.split("=") for word in line[1:]) for line in lines if line[0] == kind]

    def settings(self):
        return {key: value for step in self.steps("set") for key, value in step.items()}

    def read(self, name):
        return (self.folder / name).read_bytes()

    def tool(self, *command):
        """FFmpeg and its like, which must have nothing to complain of."""
        self.need(command[0])
        result = subprocess.run(command, cwd=self.folder, capture_output=True, check=False,
                                stdin=subprocess.DEVNULL)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout

    def decode(self, name, *options):
        return self.tool("ffmpeg", "-v", "error", "-i", name, "-fps_mode", "passthrough", *options,
                         "-f", "rawvideo", "-")

    def probe(self, name):
        return json.loads(self.tool("ffprobe", "-v", "error", "-count_frames", "-show_streams",
                                    "-of", "json", name))["streams"][0]

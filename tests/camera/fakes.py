"""Runs the program against the stand-in drivers; fake/fake.h says how they are described."""

import json
import os
import random

import harness


class FakeDriverTest(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        library = os.environ["PIXLANE_FAKE_DRIVERS"]
        if harness.EMULATOR:
            self.env["QEMU_SET_ENV"] = f"LD_PRELOAD={library}"
        else:
            self.env["LD_PRELOAD"] = library
        self.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"

    def device(self, name="video0", frame=None, **words):
        """`frame` is what each buffer holds."""
        if frame is not None:
            (self.folder / f"{name}.frame").write_bytes(frame)
            words["frame"] = f"{name}.frame"
        (self.folder / "driver.log").write_text("")
        words["log"] = "driver.log"
        self.env[f"FAKE_{name}"] = " ".join(f"{key}={value}" for key, value in words.items())

    def driver_log(self):
        return self.read("driver.log").decode().splitlines()

    def read(self, name):
        return (self.folder / name).read_bytes()

    def capture(self, options="", frames=1, output="out.raw", status=0):
        """The result also has `report`, and the log's lines as `frames`."""
        result = self.pixlane(f"run -i /dev/video0 --frames {frames} --json --log frames.log "
                              f"--timeout 300 {options} -o {output}", status=status)
        if result.stdout:
            result.report = json.loads(result.stdout)
            result.frames = [json.loads(line) for line in self.read("frames.log").splitlines()]
            result.first = result.frames[0]["outputs"][0]
        return result

    def jpeg(self):
        job = "run -i test:scene --in-size 64x48 --frames 1 --out-type jpeg -o -"
        return self.pixlane(job).stdout


def noise(count, seed=1):
    return random.Random(seed).getrandbits(8 * count).to_bytes(count, "little")


def numbered(*numbers, size=64 * 48 * 2):
    """Without a frame of its own, the driver fills each with its number."""
    return b"".join(bytes([number]) * size for number in numbers)


def rows(data, length, stride, count, start=0):
    """`count` rows of `length` bytes, without their padding."""
    return b"".join(data[start + y * stride:][:length] for y in range(count))

"""Instructions per input pixel of whole jobs under QEMU, and what each of `plan`'s hints saves.

Fails if a job lacks the hint that it should get, or if following a hint saves too little.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("counts")))
from count import build_plugin  # noqa: E402

LEAST_SAVING = 0.05
# The input's format, each output's stages, and the hints. A size is a part of the input's width.
JOBS = [
    ("mjpeg", [""], ["--no-scan-check"]),
    ("mjpeg", ["rotate=180"], ["--lossless"]),
    ("mjpeg", ["rotate=90"], ["--lossless", "format=i420,rotate=90"]),
    ("mjpeg", ["rotate=180", "resize={quarter}x0"], ["--lossless", "--full-decode"]),
    ("mjpeg", ["resize={quarter}x0:filter=bilinear"], ["resize={quarter}x0:filter=smooth"]),
    ("yuyv", ["rotate=90,resize=0x{quarter}"], ["resize={quarter}x0,rotate=90"]),
    ("rggb10p", ["isp,resize={quarter}x0"], ["isp=half,resize={quarter}x0"]),
]


class Counter:
    def __init__(self, command: list[str], size: str, folder: str) -> None:
        self.command, self.size, self.folder = command, size, folder
        self.plugin = build_plugin(command[0], folder)
        self.width, self.height = map(int, size.split("x"))

    def call(self, *arguments: str, counted: bool = False) -> subprocess.CompletedProcess[str]:
        qemu, *rest = self.command
        # libjpeg-turbo looks for NEON in /proc/cpuinfo, which under QEMU is the host's.
        return subprocess.run([qemu, *["-plugin", self.plugin] * counted, *rest, *arguments],
                              env={**os.environ, "JSIMD_FORCENEON": "1"}, capture_output=True,
                              text=True, check=True)

    def make_input(self, kind: str, photo: str | None) -> list[str]:
        """Three like frames, and the arguments that read them."""
        path = Path(self.folder, kind)
        raw = ["--in-format", kind, "--in-size", self.size]
        if not path.exists():
            source = ["test:scene", *raw]
            if kind == "mjpeg":
                source = [photo or "test:scene", "--in-size", self.size, "--out-type", "jpeg",
                          "-p", f"resize={self.size}", "--subsampling", "422"]
            self.call("run", "--frames", "1", "-i", *source, "-o", str(path))
            path.write_bytes(path.read_bytes() * 3)
        return ["-i", str(path), *raw * (kind != "mjpeg")]

    def per_pixel(self, job: list[str]) -> float:
        """The difference between two lengths leaves start-up out."""
        totals = []
        for frames in "1", "2":
            ran = self.call("run", "-q", "--threads", "1", "--frames", frames, *job, counted=True)
            totals.append(sum(map(int, re.findall(r"^instructions \S+ (\d+)$", ran.stderr, re.M))))
        return (totals[1] - totals[0]) / (self.width * self.height)


def outputs(chains: list[str], hinted: int = -1, hint: str = "") -> list[str]:
    arguments = ["--backend", "cpu"]
    for index, chain in enumerate(chains):
        if index == hinted and hint.startswith("--"):
            arguments.append(hint)
        elif index == hinted:
            chain = hint
        arguments += [*["-p", chain] * bool(chain), "--out-type", "jpeg", "-o", "null:"]
    return arguments


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--photo", help="a picture to use for MJPEG in place of test:scene")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="QEMU, its options, and pixlane")
    options = parser.parse_args()
    failed = False
    print(f"Whole jobs from {options.size} to MJPEG: instructions a pixel, counted under emulation")
    with tempfile.TemporaryDirectory() as folder:
        counter = Counter(options.command, options.size, folder)
        for kind, *templates in JOBS:
            chains, wanted = ([text.format(quarter=counter.width // 4) for text in texts]
                              for texts in templates)
            source = counter.make_input(kind, options.photo)
            plain = counter.per_pixel([*source, *outputs(chains)])
            print(f"  {kind + ', ' + (' and '.join(chains) or 'forwarded'):<44}{plain:6.1f}")
            plan = json.loads(counter.call("plan", "--json", *source, *outputs(chains)).stdout)
            given = {hint["option"] or hint["stages"]: hint["output"] for hint in plan["hints"]}
            for hint, output in given.items():
                hinted = counter.per_pixel([*source, *outputs(chains, output, hint)])
                too_little = hinted > (1 - LEAST_SAVING) * plain
                failed |= too_little
                print(f"      {hint:<40}{hinted:6.1f}" + "  FAILED: no saving" * too_little)
            for hint in set(wanted) - set(given):
                failed = True
                print(f"      FAILED: plan does not suggest {hint}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

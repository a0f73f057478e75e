"""shared_stages.py QEMU... PROGRAM: what three outputs pay for the stages that they begin with."""

import collections
import re
import subprocess
import sys
import tempfile

from count import build_plugin

PREFIX = "deinterlace=blend,rotate=180,gamma=1.4"
WIDTH, HEIGHT = 1280, 720
# How much more than once the three may pay. Handing a frame over is not quite free.
MOST = 1.15


def per_pixel(command: list[str], folder: str, chains: list[str]) -> float:
    totals: collections.Counter[int] = collections.Counter()
    outputs = [word for chain in chains for word in ("-p", chain, "-o", "null:")]
    for frames in (1, 2):  # the difference leaves start-up out
        ran = subprocess.run([*command, "run", "-q", "-i", f"{folder}/in.raw", "--in-format",
                              "yuyv", "--in-size", f"{WIDTH}x{HEIGHT}", "--threads", "1",
                              "--backend", "cpu", "--frames", str(frames), *outputs],
                             capture_output=True, text=True, check=True)
        totals[frames] = sum(map(int, re.findall(r"^instructions \S+ (\d+)$", ran.stderr, re.M)))
    return (totals[2] - totals[1]) / (WIDTH * HEIGHT)


def main() -> int:
    qemu, *rest = sys.argv[1:]
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        command = [qemu, "-plugin", build_plugin(qemu, folder), *rest]
        with open(f"{folder}/in.raw", "wb") as file:
            file.write(bytes(range(256)) * (WIDTH * HEIGHT * 4 // 256))
        once = per_pixel(command, folder, [PREFIX])
        print(f"{PREFIX} alone: {once:.2f} instructions a pixel, counted under emulation")
        for ends in (["", "", ""], ["", "resize=320x0", "format=gray,sobel"]):
            chains = [f"{PREFIX},{end}".rstrip(",") for end in ends]
            apart = sum(per_pixel(command, folder, [chain]) for chain in chains)
            together = per_pixel(command, folder, chains)
            own = per_pixel(command, folder, [end for end in ends if end]) if any(ends) else 0
            times = (together - own) / once
            failed |= not 0 < times <= MOST
            print(f"  before {ends}: {together:.2f} together and {apart:.2f} apart, "
                  f"which pays for them {times:.2f} times")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

"""Modelled Cortex-A9 cycles of expr's jobs and of their hand-written loops, for each pixel.

on_a9.py RUN_SIDE [--profile]. The model is exact from run to run, so it fails past a limit.
"""

import pathlib
import subprocess
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).parent.parent / "counts"))
from cycles import open_model  # noqa: E402

WIDTH, HEIGHT = 1920, 32
MOST_TIMES = 3


def main(program: str, profile: bool) -> int:
    failed = False
    print("Cycles a pixel on a modelled Cortex-A9, with register stalls and without memory")
    print(f"{'':8}     expr  by hand  expr / by hand")
    with tempfile.TemporaryDirectory() as folder:
        model = open_model(program, folder)
        for name in subprocess.check_output(model.command, text=True,
                                            stderr=subprocess.DEVNULL).split():
            ours, by_hand = (
                model.second_frame({"input": side, "stages": name, "size": f"{WIDTH}x{HEIGHT}"})
                ["cycles"] for side in ("expr", "hand"))
            each = [sum(side.values()) / (WIDTH * HEIGHT) for side in (ours, by_hand)]
            print(f"{name:8} {each[0]:8.2f} {each[1]:8.2f} {each[0] / each[1]:15.2f}")
            for symbol, cycles in ours.most_common(8 if profile else 0):
                print(f"{cycles / (WIDTH * HEIGHT):17.2f}  {symbol}")
            failed |= each[0] > MOST_TIMES * each[1]
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "--profile" in sys.argv))

"""scaling.py [PROGRAM [FRAMES]]: 1080p MJPEG to MJPEG on two cores against one. A benchmark."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

PROGRAM = sys.argv[1] if len(sys.argv) > 1 else "build/desktop/pixlane"
FRAMES = sys.argv[2] if len(sys.argv) > 2 else "120"
ROUNDS = 7


def seconds(arguments, cores):
    start = time.perf_counter()
    subprocess.run([PROGRAM, "run", "-q", *arguments], check=True,
                   preexec_fn=lambda: os.sched_setaffinity(0, cores))
    return time.perf_counter() - start


def main():
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("this needs two cores")
    with tempfile.TemporaryDirectory() as folder:
        source = f"{folder}/in.mjpg"
        seconds(["-i", "test:scene", "--in-size", "1920x1080", "--frames", FRAMES,
                 "--subsampling", "422", "-o", source], cores)
        for stages in ("rotate=180", "resize=640x360"):
            job = ["-i", source, "-p", stages, "--out-type", "jpeg", "-o", "/dev/null"]
            ratios = [seconds(job, cores[:1]) / seconds(job, cores) for _ in range(ROUNDS)]
            print(f"{stages}: {statistics.median(ratios):.2f} times as fast "
                  f"({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()

"""Estimates the GC2000's instructions for each pixel of the jobs in gc2000_jobs.tsv.

    gc2000_jobs.py BUILD_FOLDER [--record]

It prints each job's kernels. --record writes the totals into the table, which the tests guard.
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import gc2000

TABLE = Path(__file__).with_suffix(".tsv")
WIDTH, HEIGHT = 1920, 1080


@dataclass
class Kernel:
    name: str
    form: str
    estimate: gc2000.Estimate
    per_pixel: float
    module: str  # its LLVM code
    values: dict  # of some arguments, by their places


def read_table():
    """The lines before the jobs, and each job's five fields."""
    lines = TABLE.read_text().splitlines()
    return lines[:2], [line.split("\t") for line in lines[2:]]


def kernels_of(build, variant, pixels, stages):
    env = {**os.environ, "PIXLANE_OPENCL_LIBRARY": str(build / "libvivante_standin.so"),
           "STANDIN_REAL": "/usr/lib/oclgrind/liboclgrind-rt.so"}
    text = subprocess.run([build / "opencl_sources", variant, pixels, str(WIDTH), str(HEIGHT),
                           stages], env=env, stdout=subprocess.PIPE, text=True, check=True).stdout
    launches = re.findall(r"//! (\S+) (\d+) (\w+)\n(.*?)(?=//! |\Z)", text, re.S)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.cl") for number in range(len(launches))]
        for path, launch in zip(paths, launches):
            path.write_text(launch[3])
        return [Kernel(name, form, estimate, estimate.instructions * int(items) / (WIDTH * HEIGHT),
                       path.with_suffix(".ll").read_text(),
                       {int(place): int(value)
                        for place, value in re.findall(r"^// a(\d+)_ = (\S+)", source, re.M)})
                for (name, items, form, source), path, estimate
                in zip(launches, paths, gc2000.estimate(paths))]


def total(kernels):
    if any(kernel.estimate.loops for kernel in kernels):
        raise ValueError("a kernel has a loop, so its size is not its work")
    return sum(kernel.per_pixel for kernel in kernels)


def main():
    heading, jobs = read_table()
    print("Estimates, not measurements: no GC2000 or Vivante compiler took part.")
    for job in jobs:
        for column, variant in enumerate(("lean", "quads"), 3):
            kernels = kernels_of(Path(sys.argv[1]).resolve(), variant, *job[1:3])
            job[column] = f"{total(kernels):.1f}"
            print(f"{job[0]:10}{variant:6}{job[column]:>6} =",
                  " + ".join(f"{kernel.name} {kernel.per_pixel:.1f}" for kernel in kernels))
    if "--record" in sys.argv:
        TABLE.write_text("\n".join([*heading, *map("\t".join, jobs), ""]))


if __name__ == "__main__":
    main()

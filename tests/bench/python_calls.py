"""python_calls.py BUILD: what a call from Python takes beyond the library's own work.

The library's time is that of a frame within pxl_pipeline_run_batch, on the same pipeline and
memory. The ways take turns, and each overhead is the median of its rounds' differences.
"""

import ctypes
import importlib
import statistics
import sys
import time

import numpy as np

sys.path.insert(0, f"{sys.argv[1]}/python")
pixlane = importlib.import_module("pixlane")
run_batch = ctypes.CDLL(f"{pixlane.__path__[0]}/libpixlane.so").pxl_pipeline_run_batch

MOST_US, ROUNDS, CALLS = 50, 301, 8
PIXELS = np.random.default_rng(0).integers(0, 256, 1280 * 720 * 3, np.uint8)
JOBS = [
    ("32x32 gray", PIXELS[:32 * 32].reshape(32, 32), "gray", "blur=3"),
    ("a crop of rgb24", PIXELS.reshape(720, 1280, 3)[9:233, 7:231], "rgb24", "tensor=f32"),
    ("padded 640x480 nv12", PIXELS.reshape(-1, 768)[:720, :640], "nv12", "resize=320x0,stats"),
    ("1280x720 yuyv", PIXELS[:1280 * 720 * 2].reshape(720, 1280, 2), "yuyv", "format=bgra"),
]


def microseconds(call, times=CALLS):
    start = time.thread_time()
    for _ in range(times):
        call()
    return (time.thread_time() - start) * 1e6 / CALLS


def measure(array, name, stages):
    pipeline = pixlane.Pipeline(stages, name, threads=1)
    out, planned = pipeline(array), pipeline._planned
    frames = pixlane._frame.input_of(array, name).frame(), planned.output.point_at([out])
    inputs, outputs = [(pixlane._c.pxl_frame * CALLS)(*[frame] * CALLS) for frame in frames]
    assert run_batch(planned.handle, inputs, outputs, CALLS) == 0
    ways = [lambda: pipeline(array, out=out), lambda: pipeline(array), lambda: pipeline.run(array),
            lambda: pixlane.apply(array, stages, name, threads=1)]
    rounds = []
    for _ in range(ROUNDS):
        library = microseconds(lambda: run_batch(planned.handle, inputs, outputs, CALLS), 1)
        rounds.append([library, *(microseconds(way) - library for way in ways)])
    return [statistics.median(column) for column in zip(*rounds)]


def main():
    print("Microseconds of processor time in the library, and what Python adds, on one thread")
    print(f"{'':42}" + "".join(f"{title:>11}" for title in (
        "library", "with out=", "Pipeline", ".run", "apply")))
    worst = 0
    for title, array, name, stages in JOBS:
        times = measure(array, name, stages)
        worst = max(worst, *times[1:])
        print(f"{title + ', ' + stages:42}" + "".join(f"{each:11.1f}" for each in times))
    print(f"The largest overhead is {worst:.1f}, {'within' if worst <= MOST_US else 'PAST'} the "
          f"limit of {MOST_US}.")


if __name__ == "__main__":
    main()

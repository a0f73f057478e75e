#!/usr/bin/env python3
"""How much faster is `pixlane run` when the CPU and a GPU take turns at the frames?

Times each job as a stream on the CPU, on the device and on both, with the CPU held to a few
threads, and says which of them the tuner picks. It is a benchmark: run it on an idle machine.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tuned_against_forced import JOBS, Program

RATE, STEP = 25, 100  # the test source's frames a second; frames between ticks
STREAMS = {
    **{name: (JOBS[name][0], "1920x1080", JOBS[name][1]) for name in ("convert", "edges", "isp")},
    "enlarge": ("gray", "640x360", "resize=1920x1080"),
    "smooth": ("gray", "1920x1080", "blur=5"),
    "small": ("gray", "640x480", "median=3,blur=7,sobel"),
}


def rewritten(entry: str, way: str) -> str:
    """An entry that chose a device, made to name another way."""
    entry = re.sub(r"together = .*\n", "", entry)
    if way == "cpu":
        entry = entry.replace("opencl = yes", "opencl = no")
    together = "together = gpu-first\n" if way == "both" else ""
    return re.sub(r"check = .*", together + "check = none", entry)


def rate(program: Program, job: list[str], entry: str, frames: int) -> float:
    """Frames a second once the job is under way, by a second output that ticks every STEP."""
    profile = program.folder / "profile"
    profile.write_text(entry)
    ticks = ["-p", "crop=2x2+0+0,format=gray", "--out-fps", str(RATE / STEP), "-o", "-"]
    command = [str(program.path), "run", "--quiet", "--profile", str(profile), *job, *ticks,
               "--frames", str(frames + STEP + 1)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        read = process.stdout.read
        times = [time.perf_counter() for _ in iter(lambda: read(4), b"")]
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return (len(times) - 2) * STEP / (times[-1] - times[1])


def compare(program: Program, name: str, threads: int, options: argparse.Namespace) -> None:
    form, size, stages = STREAMS[name]
    job = ["-i", "test:bars", "--in-format", form, "--in-size", size, "-p", stages, "-o", "null:",
           "--threads", str(threads)]
    tune = ["tune", *job, "--budget", str(options.budget), "--json"]
    chosen = json.loads(program.run(*tune))["outputs"][0]
    profile = program.folder / "profile"
    if "opencl = no" in profile.read_text():
        program.run(*tune, "--backend", "opencl")
    entry = profile.read_text()
    rates: dict[str, list[float]] = {"cpu": [], "gpu": [], "both": []}
    for _ in range(options.rounds):
        for way, series in rates.items():
            series.append(rate(program, job, rewritten(entry, way), options.frames))
    profile.unlink()
    cpu, gpu, both = (statistics.median(series) for series in rates.values())
    print(f"{name:8} {threads:7} {cpu:7.0f} {gpu:7.0f} {both:7.0f} {both / max(cpu, gpu):5.2f}  "
          f"{chosen['backend']}, {chosen['settings']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(STREAMS)}")
    parser.add_argument("--program", type=Path, default=Path("build/desktop/pixlane"))
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--budget", type=float, default=5, help="seconds of tuning for each job")
    parser.add_argument("--frames", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("job      threads CPU fps GPU fps    both ratio  the tuner's choice")
    with tempfile.TemporaryDirectory() as folder:
        program = Program(options.program.resolve(), Path(folder))
        for name in options.jobs or STREAMS:
            for threads in options.threads:
                compare(program, name, threads, options)


if __name__ == "__main__":
    main()

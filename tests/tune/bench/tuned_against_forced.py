#!/usr/bin/env python3
"""Is the tuned choice within 10% of the best one that flags can force?

Tunes each job into a profile of its own, then times `pixlane bench` under that profile and under
each forced choice, in turns. It is a benchmark: run it on an idle machine. The exit status is 1 if
a job misses.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ISP = "demosaic=bilinear:ccm=1.6/-0.4/-0.2/-0.3/1.5/-0.2/-0.1/-0.5/1.6:gamma=2.2,format=i420"
JPEG = ["--out-type", "jpeg"]
JOBS = {
    "convert": ("yuyv", "format=bgra", []),
    "rgb": ("nv12", "format=rgb24", []),
    "detector": ("yuyv", "resize=416x234:filter=bilinear,format=rgb24", []),
    "preview": ("nv12", "resize=800x450:filter=bilinear,rotate=90,format=rgb565", []),
    "edges": ("yuyv", "format=gray,blur=5,sobel,threshold=64", []),
    "isp": ("rggb8", ISP, []),
    "encode": ("yuyv", "", JPEG),
    "thumbnail": ("jpeg", "resize=640x360", JPEG),
}
# A mean in which neighbours count for less the more they differ: 25 divisions for each pixel.
AROUND = [f"p[{dx},{dy}]" for dy in range(-2, 3) for dx in range(-2, 3)]
BILATERAL = "; ".join(
    [f"w{i} = 4096 / (abs({sample} - p) + 4)" for i, sample in enumerate(AROUND)]
    + ["({}) / ({})".format(" + ".join(f"w{i} * {sample}" for i, sample in enumerate(AROUND)),
                            " + ".join(f"w{i}" for i in range(len(AROUND))))])
OTHER_JOBS = {
    "denoise": ("yuyv", "format=rgb24,median=5,blur=7,sharpen=1", []),
    "light-expr": ("gray", "expr='p/2'", []),
    "heavy-expr": ("gray", f"expr='{BILATERAL}'", []),
}
MARGIN = 1.10


class Program:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder = path, folder

    def run(self, *arguments: str) -> bytes:
        environment = dict(os.environ, PIXLANE_PROFILE=str(self.folder / "profile"))
        command = [str(self.path), *arguments, "--quiet"]
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout

    def job(self, source: str, stages: str, output: list[str]) -> list[str]:
        scene = ["-i", "test:scene", "--in-size", "1920x1080"]
        if source == "jpeg":
            picture = str(self.folder / "scene.jpg")
            self.run("run", *scene, "--frames", "1", "--subsampling", "422", "-o", picture)
            return ["-i", picture, "-p", stages, *output, "-o", "null:"]
        return [*scene, "--in-format", source, "-p", stages, *output, "-o", "null:"]

    def time(self, job: list[str], flags: str, frames: int) -> float:
        report = self.run("bench", *job, *flags.split(), "--frames", str(frames), "--json")
        return float(json.loads(report)["median_ms"])


def forced_choices(backends: set[str]) -> list[str]:
    cores = len(os.sched_getaffinity(0))
    threads = sorted({1, max(cores // 4, 1), max(cores // 2, 1), cores})
    choices = [f"--backend cpu --threads {count}" for count in threads]
    choices += [f"--backend {name}" for name in sorted(backends & {"sse"})]
    if "opencl" in backends:
        choices += ["--backend opencl"]
    return choices


def opencl_choices() -> list[str]:
    flags = [f"--transfer {way}" for way in ("copy", "mapped", "in-place")]
    flags += [f"--local-size {size}" for size in ("16x16", "64x4")]
    return [f"--backend opencl {flag}" for flag in flags]


def show_search(tuned: dict[str, Any]) -> None:
    for way in tuned["candidates"]:
        print(f"{way.get('median_ms', 0):19.3f} {way['backend']}, {way['settings']}: "
              f"{way['rejected'] or 'chosen'}")
    for note in tuned["notes"]:
        print(f"{'':19} {note}")


def compare(program: Program, name: str, job: list[str], budget: float, rounds: int) -> bool:
    tuned = json.loads(program.run("tune", *job, "--budget", str(budget), "--json"))["outputs"][0]
    backends = {way["backend"] for way in tuned["candidates"]}
    first = {flags: program.time(job, flags, 8) for flags in forced_choices(backends)}
    if first.get("--backend opencl", float("inf")) < 2 * min(first.values()):
        first.update({flags: program.time(job, flags, 8) for flags in opencl_choices()})
    near = [flags for flags in sorted(first, key=first.__getitem__)[:2]
            if first[flags] < 1.5 * min(first.values())]
    frames = max(12, min(400, int(80 / min(first.values()))))
    times: dict[str, list[float]] = {flags: [] for flags in ["--backend auto", *near]}
    for _ in range(rounds):
        for flags, series in times.items():
            series.append(program.time(job, flags, frames))
    # Whole processes differ by chance, and only for the worse, so each choice's best counts.
    medians = {flags: min(series) for flags, series in times.items()}
    best = min(near, key=medians.__getitem__)
    ratio = medians["--backend auto"] / medians[best]
    print(f"{name:10} {medians['--backend auto']:8.3f} {medians[best]:9.3f} {ratio:6.2f}"
          f"{' ' if ratio <= MARGIN else '!'} {tuned['backend']}, {tuned['settings']} | {best}",
          flush=True)
    if ratio > MARGIN:
        show_search(tuned)
    return ratio <= MARGIN


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join([*JOBS, *OTHER_JOBS])}")
    parser.add_argument("--program", type=Path, default=Path("build/desktop/pixlane"))
    parser.add_argument("--budget", type=float, default=3, help="seconds of tuning for each job")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print("job        tuned ms forced ms  ratio  tuned choice | best forced choice")
    with tempfile.TemporaryDirectory() as folder:
        program = Program(options.program.resolve(), Path(folder))
        results = [
            compare(program, name, program.job(*{**JOBS, **OTHER_JOBS}[name]), options.budget,
                    options.rounds)
            for name in options.jobs or JOBS
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

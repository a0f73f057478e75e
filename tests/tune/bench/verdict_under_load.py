#!/usr/bin/env python3
"""Is the probe's verdict sound on a busy machine?

Probes a flat driver, which is PoCL with every launch run at 64x1, under several loads. It must
never be called `matters`, and without load it must be `no-effect` nine times in ten. Then the real
drivers are probed without load, and each must be `matters`. Each probe and its load share a pair of
cores, and under load the pairs work side by side. Run it on an otherwise idle machine with PoCL and
a C compiler. The exit status is 1 if an aim is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# A load ends by itself if this script is killed.
BUSY = """import os
parent = os.getppid()
while os.getppid() == parent:
    sum(range(100000))
"""
BURSTY = """import os, random, time
parent = os.getppid()
while os.getppid() == parent:
    end = time.monotonic() + random.uniform(0.002, 0.08)
    while time.monotonic() < end:
        pass
    time.sleep(random.uniform(0.002, 0.08))
"""
# The program, how many of it, and whether each has a session of its own, as under setsid. Linux
# shares the cores between sessions first, so such a loop gets as much time as the whole probe.
LOADS = {
    "none": (BUSY, 0, False),
    "8 loops": (BUSY, 8, False),
    "2 loops, setsid": (BUSY, 2, True),
    "4 bursty": (BURSTY, 4, False),
    "2 bursty, setsid": (BURSTY, 2, True),
}


def pinned(cores: list[int], *command: str) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, cores)), *command]


@contextmanager
def loaded(load: str, cores: list[int]) -> Iterator[None]:
    program, count, own_session = LOADS[load]
    command = pinned(cores, sys.executable, "-c", program)
    loops = [subprocess.Popen(command, start_new_session=own_session) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def probe(program: Path, cores: list[int], *options: str, **settings: str) -> list[dict[str, Any]]:
    threads = str(len(cores))
    environment = dict(os.environ, POCL_MAX_PTHREAD_COUNT=threads, POCL_CPU_MAX_CU_COUNT=threads,
                       **settings)
    result = subprocess.run(pinned(cores, str(program), "probe", "--json", *options),
                            env=environment, stdout=subprocess.PIPE, check=True)
    devices: list[dict[str, Any]] = json.loads(result.stdout)["opencl"]
    if not devices or not all(device["usable"] for device in devices):
        sys.exit(f"a device is missing or not usable: {result.stdout.decode()}")
    return devices


def build_flat_driver(folder: Path) -> Path:
    library = folder / "flat_driver.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE",
                    str(Path(__file__).with_name("flat_driver.c")),
                    "-o", str(library), "-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl"],
                   check=True)
    return library


def find_pocl(program: Path, cores: list[int]) -> int:
    for device in probe(program, cores, "--budget", "2"):
        if "Portable Computing" in device["driver"]:
            return int(device["index"])
    sys.exit("PoCL is not installed")


def probe_flat(args: argparse.Namespace, pairs: list[list[int]], load: str) -> Counter[str]:
    def work(lane: int) -> list[str]:
        verdicts = []
        with loaded(load, pairs[lane]):
            for number in range(lane, args.probes, len(pairs)):
                settings = {"PIXLANE_OPENCL_LIBRARY": str(args.flat_driver)}
                if args.traces:
                    settings["FLAT_TRACE"] = str(args.traces / f"{load} {number}.txt")
                device = probe(args.program, pairs[lane], f"--cl-device={args.pocl}",
                               **settings)[0]
                verdicts.append(device["local_size"]["verdict"])
        return verdicts

    with ThreadPoolExecutor(len(pairs)) as pool:
        return Counter(verdict for lane in pool.map(work, range(len(pairs))) for verdict in lane)


def show(name: str, verdicts: Counter[str], met: bool) -> bool:
    print(f"{name[:44]:44} {verdicts['matters']:8} {verdicts['no-effect']:10} "
          f"{verdicts['inconclusive']:13}{'' if met else '  MISSED'}", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--probes", type=int, default=20, help="for each load (default 20)")
    parser.add_argument("--real-probes", type=int, default=5, help="of the real drivers")
    parser.add_argument("--load", action="append", choices=LOADS, help="only these loads")
    parser.add_argument("--pairs", type=int, help="use at most this many pairs of cores")
    parser.add_argument("--flat-driver", type=Path, help="flat_driver.c, already built")
    parser.add_argument("--traces", type=Path, help="a folder for every timing of the flat driver")
    args = parser.parse_args()
    args.program = args.program.resolve()
    cores = sorted(os.sched_getaffinity(0))
    pairs = [cores[i:i + 2] for i in range(0, max(len(cores) - 1, 1), 2)][:args.pairs]

    args.pocl = find_pocl(args.program, pairs[0])

    met = True
    print(f"{'':44} {'matters':>8} {'no-effect':>10} {'inconclusive':>13}")
    with tempfile.TemporaryDirectory() as folder:
        args.flat_driver = (args.flat_driver or build_flat_driver(Path(folder))).resolve()
        for load in args.load or LOADS:
            verdicts = probe_flat(args, pairs[:1] if load == "none" else pairs, load)
            decisive = load != "none" or verdicts["no-effect"] >= 0.9 * args.probes
            met &= show(f"flat driver, load: {load}", verdicts,
                        decisive and verdicts["matters"] == 0)
    real: dict[str, Counter[str]] = {}
    for _ in range(args.real_probes):
        for device in probe(args.program, pairs[0]):
            real.setdefault(device["name"], Counter())[device["local_size"]["verdict"]] += 1
    for name, verdicts in real.items():
        met &= show(name, verdicts, verdicts["matters"] == args.real_probes)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

"""Modelled Cortex-A9 cycles and memory traffic of jobs, per input pixel.

Without jobs it takes those of cycles.tsv, and fails if one has grown by a tenth or is past its
limit. No board has checked the model: it compares two pieces of code, and gives no time.
"""

import argparse
import collections
import dataclasses
import re
import subprocess
import sys
import tempfile

from a9_timings import write_timings
from count import HERE, build_plugin, complaint, read_table, write_table

FIELDS = ("instructions", "cycles", "read", "written")
# Roughly the cycles that a byte takes, from the published speeds of an i.MX6 at 1 GHz.
READ_CYCLES, WRITE_CYCLES = 0.8, 1.56

Costs = dict[str, collections.Counter[str]]  # by field, then function


@dataclasses.dataclass
class Model:
    command: list[str]

    def run(self, job: dict[str, str], frames: int) -> Costs:
        ran = subprocess.run([*self.command, job["input"], job["stages"], str(frames), job["size"]],
                             capture_output=True, text=True)
        if ran.returncode != 0 or "cost " not in ran.stderr:
            sys.exit(re.sub(r"^cost .*\n", "", ran.stderr, flags=re.M).strip() or "nothing ran")
        costs: Costs = {field: collections.Counter() for field in FIELDS}
        for symbol, numbers in re.findall(r"^cost (\S+) (.*)$", ran.stderr, re.M):
            for field, number in zip(FIELDS, numbers.split()):
                costs[field][symbol] += int(number)
        return costs

    def second_frame(self, job: dict[str, str]) -> Costs:
        one, two = self.run(job, 1), self.run(job, 2)
        return {field: two[field] - one[field] for field in FIELDS}


def open_model(program: str, folder: str) -> Model:
    write_timings(program, f"{folder}/timings")
    plugin = build_plugin("qemu-arm", folder, "a9_model.c")
    return Model(["qemu-arm", "-cpu", "cortex-a9", "-L", "/usr/arm-linux-gnueabihf", "-plugin",
                  f"{plugin},timings={folder}/timings", program])


def report(job: dict[str, str], costs: Costs, profile: bool) -> float:
    width, height = map(int, job["size"].split("x"))
    pixels = width * height
    each = {field: sum(costs[field].values()) / pixels for field in FIELDS}
    floor = READ_CYCLES * each["read"] + WRITE_CYCLES * each["written"]
    print("".join(f"{value:8.2f}" for value in [*each.values(), floor]),
          "", job["input"], job["size"], job["stages"])
    for symbol, _ in costs["cycles"].most_common(6 if profile else 0):
        print("".join(f"{costs[field][symbol] / pixels:8.2f}" for field in FIELDS),
              " " * 11, symbol)
    return each["cycles"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="write the cycles to cycles.tsv")
    parser.add_argument("--profile", action="store_true", help="show each function's share")
    parser.add_argument("program", help="run_job for armv7, linked at a fixed address")
    parser.add_argument("jobs", nargs="*", metavar="FORMAT WxH STAGES")
    options = parser.parse_intermixed_args()
    if len(options.jobs) % 3 != 0 or (options.record and options.jobs):
        parser.error("give FORMAT WxH STAGES for each job, or --record alone")
    jobs = [dict(zip(("input", "size", "stages"), options.jobs[at:at + 3]))
            for at in range(0, len(options.jobs), 3)] or read_table(HERE / "cycles.tsv")

    failed = False
    print("For each input pixel on a modelled Cortex-A9. Floor: the cycles that the traffic takes.")
    print("   insns  cycles    read written   floor")
    with tempfile.TemporaryDirectory() as folder:
        model = open_model(options.program, folder)
        for job in jobs:
            cycles = report(job, model.second_frame(job), options.profile)
            if options.record:
                job["imx6"] = f"{cycles:.2f}"
            if not options.jobs and (problem := complaint(job, "imx6", cycles)):
                print(problem)
                failed = True
    if options.record:
        write_table(HERE / "cycles.tsv", jobs)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

"""Exact instructions per input pixel of the jobs in jobs.tsv, on an ARM build under QEMU.

Fails if a job has grown by a tenth over its recorded count, or is past its Cortex-A9 limit.
"""

import argparse
import collections
import csv
import pathlib
import re
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
PIXELS = 1920 * 1080
GROWTH = 1.10


def build_plugin(qemu: str, folder: str, source: str = "plugin.c") -> str:
    """QEMU takes only the plugin versions that it knows."""
    banner = subprocess.run([qemu, "--version"], check=True, capture_output=True, text=True).stdout
    found = re.search(r"version (\d+)", banner)
    version = 2 if found and int(found[1]) >= 9 else 1
    plugin = f"{folder}/count.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-DPLUGIN_VERSION={version}", "-o", plugin,
                    str(HERE / source)], check=True)
    return plugin


def read_table(path: pathlib.Path) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def write_table(path: pathlib.Path, jobs: list[dict[str, str]]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as table:
        writer = csv.DictWriter(table, list(jobs[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(jobs)


def count(command: list[str], job: dict[str, str], frames: int) -> collections.Counter[str]:
    ran = subprocess.run([*command, job["input"], job["stages"], str(frames)],
                         capture_output=True, text=True)
    totals: collections.Counter[str] = collections.Counter()
    for symbol, number in re.findall(r"^instructions (\S+) (\d+)$", ran.stderr, re.MULTILINE):
        totals[symbol] += int(number)
    if ran.returncode != 0 or not totals:
        sys.exit(f"{job['job']}: nothing was counted: {ran.stderr[:300]}")
    return totals


def complaint(job: dict[str, str], target: str, per_pixel: float) -> str:
    if per_pixel >= float(job[target]) * GROWTH:
        return f"FAILED: it was {job[target]}"
    if target == "imx6" and job["limit"] != "-" and per_pixel > float(job["limit"]):
        return f"FAILED: the limit is {job['limit']}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="write the counts to jobs.tsv")
    parser.add_argument("--profile", action="store_true", help="show each function's share")
    parser.add_argument("target", choices=["imx6", "arm64"])
    parser.add_argument("command", nargs=argparse.REMAINDER, help="QEMU, its options, and run_job")
    options = parser.parse_args()
    jobs = read_table(HERE / "jobs.tsv")

    failed = False
    print(f"Instructions per input pixel on {options.target}, counted under emulation")
    with tempfile.TemporaryDirectory() as folder:
        qemu, *rest = options.command
        command = [qemu, "-plugin", build_plugin(qemu, folder), *rest]
        for job in jobs:
            frame = count(command, job, 2) - count(command, job, 1)  # leaves start-up out
            per_pixel = sum(frame.values()) / PIXELS
            if options.record:
                job[options.target] = f"{per_pixel:.2f}"
            problem = complaint(job, options.target, per_pixel)
            failed |= bool(problem)
            print(f"  {job['job']:<10}{per_pixel:6.2f}  {problem}".rstrip())
            for symbol, number in frame.most_common(8 if options.profile else 0):
                print(f"      {number / PIXELS:6.2f}  {symbol}")

    if options.record:
        write_table(HERE / "jobs.tsv", jobs)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

"""run_all.py [PATTERN]: runs every build's tests in one queue, and adds up their tallies."""

import os
import re
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
QUEUE = ROOT / "build/all"
TALLY = re.compile(r"^(\d+) passed, (\d+) failed, (\d+) skipped$", re.MULTILINE)
ALL_OUTPUT = str(1 << 24)


def tally(entry):
    """What the entry says of itself; its exit status has the last word."""
    output = entry.findtext("system-out") or ""
    name = entry.get("name")
    skip = entry.find("skipped")
    if skip is not None and skip.get("message", "").startswith("SKIP_RETURN_CODE"):
        reason = output.strip().rpartition("\n")[2]
        print(f"skipped: {name}: {reason}")
        return 0, 0, 1
    for line in re.findall(r"^skipped: (.*)$", output, re.MULTILINE):
        print(f"skipped: {name}: {line}")
    good = entry.get("status") == "run"
    passed, failed, skipped = map(int, (TALLY.findall(output) or [(good, 0, 0)])[-1])
    return passed, max(failed, not good), skipped


def main():
    QUEUE.mkdir(exist_ok=True)
    (QUEUE / "CTestTestfile.cmake").write_text(
        f'set(ROOT "{ROOT}")\ninclude("${{ROOT}}/tests/all.cmake")\n'
    )
    report = QUEUE / "junit.xml"
    report.unlink(missing_ok=True)
    ctest = subprocess.run(
        ["ctest", "--test-dir", QUEUE, "--output-on-failure", "--no-tests=error"]
        + ["--parallel", str(len(os.sched_getaffinity(0))), "--output-junit", report]
        + ["--test-output-size-passed", ALL_OUTPUT, "--test-output-size-failed", ALL_OUTPUT]
        + ["-R", sys.argv[1] if len(sys.argv) > 1 else "."],
        check=False,
    )
    entries = ElementTree.parse(report).iter("testcase") if report.exists() else []
    passed, failed, skipped = map(sum, zip((0, 0, 0), *map(tally, entries)))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    sys.exit(ctest.returncode or failed > 0)


if __name__ == "__main__":
    main()

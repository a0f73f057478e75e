"""lint.py [FILE...]: runs each file's linters, on all cores. ./dev lint configures the builds."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRESETS = ("desktop", "imx6", "arm64")
# Lends its flags to the files that no preset compiles, such as fuzzers and examples.
MODEL = ROOT / "tests/support/frames.c"
# Optimisation flags mean nothing to the analysis, and Clang refuses some of GCC's.
IGNORED_FLAGS = re.compile(r"-f|--param|-Werror$")


def project_files():
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, text=True, cwd=ROOT).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def language(path):
    with path.open("rb") as file:
        first_line = file.readline(100)
    interpreter = first_line if first_line.startswith(b"#!") else b""
    if path.suffix == ".py" or b"python" in interpreter:
        return "python"
    if path.suffix == ".sh" or re.search(rb"[/ ](ba)?sh\b", interpreter):
        return "shell"
    return "c" if path.suffix in (".c", ".h", ".cl", ".cpp", ".hpp") else None


def compiler_flags():
    """For each file, its flags in every way that it is compiled: {path: [(preset, flags)]}."""
    found = {}
    for preset in PRESETS:
        for entry in json.loads((ROOT / "build" / preset / "compile_commands.json").read_text()):
            compiler, *words = shlex.split(entry["command"])
            # What follows -Winvalid-pch names a precompiled header, which only GCC can read.
            words = list(takewhile(lambda word: word not in ("-o", "-Winvalid-pch"), words))
            flags = [word for word in words if not IGNORED_FLAGS.match(word)]
            if preset != "desktop":
                flags.append("--target=" + Path(compiler).name.removesuffix("-gcc"))
            found.setdefault(Path(entry["file"]), []).append((preset, flags))
    return found


def tidy_commands(sources):
    """Intrinsics are slow to parse. Files for one instruction set are read in each of their forms;
    of those written for all sets, one is, which covers the vector headers."""
    known = compiler_flags()
    shared = [path for path in sources if path.name.endswith("_vec.c")]
    for path in sources:
        forms = known.get(path) or known[MODEL]
        if not path.name.endswith(("_neon.c", "_x86.c")) and path not in shared[:1]:
            forms = forms[:1]
        for _, flags in forms:
            yield ["clang-tidy", "--quiet", path, "--", *flags, "-Wno-unknown-warning-option"]


def commands(files):
    by_language = {}
    for path in files:
        by_language.setdefault(language(path), []).append(path)
    if scripts := by_language.get("python"):
        yield ["flake8", "--jobs=1", *scripts]
        if typed := [path for path in scripts if ROOT / "tests" not in path.parents]:
            yield ["mypy", "--strict", "--scripts-are-modules", "--cache-dir=build/mypy", *typed]
    if scripts := by_language.get("shell"):
        yield ["shellcheck", "--external-sources", *scripts]
    if sources := by_language.get("c"):
        yield ["clang-format", "--dry-run", "--Werror", *sources]
        yield from tidy_commands([path for path in sources if path.suffix == ".c"])


def passes(command):
    result = subprocess.run(
        command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if result.returncode:
        print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stdout), end="", flush=True)
    return result.returncode == 0


def main():
    # Huge pages save the path analysis a seventh of its time.
    os.environ["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1"
    files = []
    for path in map(Path, sys.argv[1:] or [ROOT]):
        files += [f for f in project_files() if path in f.parents] if path.is_dir() else [path]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(passes, commands(files)))
    print(f"Lint: {verdicts.count(False)} of {len(verdicts)} checks found something")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()

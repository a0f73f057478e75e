"""emulated.py [NAME...]: runs cases on one boot of the emulated i.MX6. board/run starts this.

A case is cases/NAME.sh, which records on the board (see guest.sh), and cases/NAME.py, which judges
here (see results.py). Each cases/PROGRAM.c is linked with the library, and is the board's command
board_PROGRAM. When a script prints "host: NAME", that module's meanwhile(port) starts here, in a
thread; the port of 127.0.0.1 leads to the board's 10.0.2.15:8080.
"""

import importlib
import os
import shutil
import socket
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from results import RESULTS, ROOT

HERE = Path(__file__).resolve().parent
CASES = sorted(path.stem for path in HERE.glob("cases/*.sh"))
NAMES = sys.argv[1:] if __name__ == "__main__" and sys.argv[1:] else CASES


def module(name):
    return importlib.import_module(f"cases.{name}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def boot(names):
    files = [HERE / "guest.sh", ROOT / "board/examine"]
    files += [HERE / f"cases/{name}.sh" for name in names]
    scripts = "".join(path.read_text() for path in files)
    files += [ROOT / f"build/imx6/tests/board_{path.stem}" for path in HERE.glob("cases/*.c")
              if f"board_{path.stem}" in scripts]
    shutil.rmtree(RESULTS, ignore_errors=True)
    options = [word for path in files for word in ("--with", path)]
    port = free_port()
    if any(hasattr(module(name), "meanwhile") for name in names):
        options += ["--forward", str(port)]
    command = [ROOT / "board/run", *options, "--out", RESULTS, "sh", "guest.sh", *names]
    with ThreadPoolExecutor() as pool, \
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as board:
        helpers = []
        for line in board.stdout:
            print(line, end="", flush=True)
            if line.startswith("host: "):
                helpers.append(pool.submit(module(line.split()[1]).meanwhile, port))
    if board.returncode:
        raise RuntimeError(f"board/run ended with status {board.returncode}")
    for helper in helpers:
        helper.result()


def load_tests(loader, *_):
    """Boots with the cases that have a test whose name holds $TEST_MATCH."""
    if unknown := set(NAMES) - set(CASES):
        sys.exit(f"there is no board test {min(unknown)}, only {', '.join(CASES)}")
    match = os.environ.get("TEST_MATCH", "")
    suites = {name: loader.loadTestsFromModule(module(name)) for name in NAMES}
    if wanted := [name for name, suite in suites.items()
                  if any(match in test.id() for group in suite for test in group)]:
        boot(wanted)
    return unittest.TestSuite(suites.values())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

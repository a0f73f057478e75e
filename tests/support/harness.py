"""Runs the program under test: natively, sanitised or under QEMU, as the build decides."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("PIXLANE_BUILD_DIR", SOURCE_DIR / "build/desktop"))
SAMPLES = Path(os.environ.get("PIXLANE_SAMPLES", SOURCE_DIR.parent / "shared/samples"))
EMULATOR = shlex.split(os.environ.get("PIXLANE_EMULATOR", ""))
SANITISED = bool(os.environ.get("PIXLANE_SANITISED"))
PROGRAM = Path(os.environ.get("PIXLANE_PROGRAM", BUILD_DIR / "pixlane"))
COMMAND = [*EMULATOR, str(PROGRAM)]

HANG_SECONDS = 600
SANITISER_STATUS = 99


def left_out(test):
    test.left_out = True
    return test


def native_only(test):
    """Leaves a test or class out of emulated builds. It runs in others, so it is no skip."""
    return left_out(test) if EMULATOR else test


def unsanitised_only(test):
    return left_out(test) if SANITISED else test


class ProgramTest(unittest.TestCase):
    """Each test works in an empty folder, `self.folder`, and has a cache of its own."""

    def setUp(self):
        root = Path(tempfile.mkdtemp(prefix="pixlane-"))
        self.addCleanup(shutil.rmtree, root, ignore_errors=True)
        self.folder = root / "work"
        self.folder.mkdir()
        self.cache = root / "cache"
        self.env = dict(os.environ, XDG_CACHE_HOME=str(self.cache), JSIMD_FORCENEON="1")
        self.env.pop("PIXLANE_PROFILE", None)
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
            self.env[name] = f"exitcode={SANITISER_STATUS}:{self.env.get(name, '')}"

    def _launch(self, arguments, env, options):
        if len(arguments) == 1 and isinstance(arguments[0], str):
            arguments = shlex.split(arguments[0])
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder}
        command = [*COMMAND, *map(str, arguments)]
        return {"args": command, "env": {**self.env, **(env or {})}, **defaults, **options}

    def pixlane(self, *arguments, status=0, stdin=b"", env=None, **options):
        """Runs to the end and checks the exit status (None for any). A lone string is split as a
        shell would. The result's stdout is bytes and its stderr text."""
        source = {"input": stdin} if isinstance(stdin, bytes) else {"stdin": stdin}
        launch = self._launch(arguments, env, {"timeout": HANG_SECONDS, **source, **options})
        result = subprocess.run(check=False, **launch)
        result.stderr = (result.stderr or b"").decode(errors="replace")
        story = f"{shlex.join(result.args)}\n{result.stderr}"
        self.assertNotEqual(result.returncode, SANITISER_STATUS, story)
        if status is not None:
            self.assertEqual(result.returncode, status, story)
        return result

    def pixlane_json(self, *arguments, **options):
        return json.loads(self.pixlane(*arguments, **options).stdout)

    def start(self, *arguments, env=None, **options):
        """A running process with pipes, which is killed if it outlives the test."""
        launch = self._launch(arguments, env, {"stdin": subprocess.PIPE, **options})
        process = subprocess.Popen(**launch)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def missing(self, tool):
        """For what ./dev installs: a skip, or with CI=true a failure."""
        if os.environ.get("CI") == "true":
            self.fail(f"{tool} is missing")
        self.skipTest(f"{tool} is missing")

    def need(self, program):
        return shutil.which(program) or self.missing(program)

    def sample(self, name):
        if not (SAMPLES / name).exists():
            self.skipTest(f"no sample {name}")
        return SAMPLES / name

"""The package as the build laid it out, and what its tests share."""

import importlib
import os
import subprocess
import sys
import textwrap
import warnings
from unittest import mock

import numpy as np

import harness

SITE = harness.BUILD_DIR / "python"
sys.path.insert(0, str(SITE))
pixlane = importlib.import_module("pixlane")


def noise(*shape, dtype=np.uint8, seed=0):
    return np.random.default_rng(seed).integers(0, np.iinfo(dtype).max + 1, shape).astype(dtype)


class PackageTest(harness.ProgramTest):
    """The test's folder is the working one, and a note that no test expects is an error."""

    def setUp(self):
        super().setUp()
        self.env["PYTHONPATH"] = str(SITE)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.cache)))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", pixlane.Note)

    def enterContext(self, manager):  # unittest has it from Python 3.11
        self.addCleanup(manager.__exit__, None, None, None)
        return manager.__enter__()

    def assert_same(self, got, expected):
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        np.testing.assert_array_equal(got, expected)

    def python(self, script, *arguments, env=None, python=sys.executable):
        """Runs a script as a file of its own, and gives what it printed."""
        path = self.folder / "script.py"
        path.write_text(textwrap.dedent(script))
        done = subprocess.run([python, path, *arguments], env={**self.env, **(env or {})},
                              capture_output=True, text=True, timeout=harness.HANG_SECONDS,
                              check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def camera(self, words=""):
        """The environment in which /dev/video0 is a stand-in; see tests/camera/fake/fake.h."""
        library = os.environ.get("PIXLANE_FAKE_DRIVERS") or self.missing("the build's V4L2")
        return {"LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}".strip(),
                "FAKE_video0": words}

    def pocl(self):
        icd = "/etc/OpenCL/vendors/pocl.icd"
        if not os.path.exists(icd) or not (harness.BUILD_DIR / "opencl").exists():
            self.missing("PoCL")
        return {"OCL_ICD_VENDORS": icd}

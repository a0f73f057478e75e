"""Both ways to install the package, each used from outside the tree."""

import os
import subprocess
import sys
import tarfile

import numpy as np

import harness
from package import PackageTest, noise, pixlane

USE = """
    import os, sys, numpy as np, pixlane
    assert pixlane.__file__.startswith(sys.argv[1]), pixlane.__file__
    assert os.path.exists(os.path.join(pixlane.__path__[0], "py.typed"))
    pipeline = pixlane.Pipeline("resize=9x7,tensor=f32")
    np.save("got.npy", pipeline(np.load("photo.npy")))
    assert pipeline.plan.backend in ("sse", "avx2", "neon")
    """
# Compiling everything again takes minutes, so this takes an object from the ordinary build.
COMPILER_CACHE = """#!/bin/sh
for word; do
    [ "$before" = -o ] && cp "$PIXLANE_BUILD_DIR/src/${word#src/}" "$word" && exit
    before=$word
done
exec "$@"
"""


class Install(PackageTest):
    def call(self, *command, status=0, env=None):
        done = subprocess.run(list(map(str, command)), env={**self.env, **(env or {})}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def assert_works(self, prefix, python=sys.executable, path=""):
        photo = noise(20, 30, 3)
        np.save("photo.npy", photo)
        self.python(USE, prefix, python=python, env={"PYTHONPATH": str(path)})
        self.assert_same(np.load("got.npy"),
                         pixlane.apply(photo, "resize=9x7,tensor=f32"))

    def test_cmake_install(self):
        """Where this interpreter looks under /usr/local; and it may be moved."""
        self.call("cmake", "--install", harness.BUILD_DIR, "--prefix", self.folder / "staged")
        prefix = (self.folder / "staged").rename(self.folder / "prefix")
        site = next(prefix.rglob("py.typed")).parents[1]
        self.assert_works(prefix, path=site)
        searched = self.call(sys.executable, "-c", "import site; print(*site.getsitepackages())")
        self.assertIn(f"/{site.relative_to(prefix)}", searched)

        (self.folder / "user.py").write_text(
            "import pixlane\n"
            "frame = next(pixlane.Source('a.jpg', pixlane.Pipeline('stats')))\n"
            "width: int = pixlane.apply(frame, 'blur=3').shape[1]\n"
            "name: int = frame.format\n")
        found = self.call(self.need("mypy"), "--strict", "--no-error-summary", "--cache-dir",
                          harness.BUILD_DIR / "mypy", "user.py", env={"PYTHONPATH": str(site)},
                          status=1)
        self.assertRegex(found, r'\Auser.py:4: error: Incompatible types .*"str".*\n\Z')

    def test_pip_install(self):
        """With no index, from the files of a source archive."""
        if self.call(sys.executable, "-c", "import importlib.util as u; print(u.find_spec('pip'))"
                     ).startswith("None"):
            self.missing("pip")
        self.call(sys.executable, "-c", "import build_backend; build_backend.build_sdist('.')",
                  env={"PYTHONPATH": str(harness.SOURCE_DIR / "src/python")})
        with tarfile.open(next(self.folder.glob("*.tar.gz"))) as archive:
            archive.extractall("unpacked")
        checkout = next((self.folder / "unpacked").iterdir())
        files = set(checkout.rglob("*"))
        venv = self.folder / "venv"
        self.call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", venv)
        pip = [venv / "bin/python", "-m", "pip", "--isolated", "--disable-pip-version-check"]
        self.env["PYTHONPATH"] = ""
        cache = self.folder / "cache"
        cache.write_text(COMPILER_CACHE)
        cache.chmod(0o755)
        self.call(*pip, "install", "--no-index", "--no-cache-dir", checkout,
                  env={"CMAKE_ARGS": f"-DCMAKE_C_COMPILER_LAUNCHER={cache}",
                       "PIXLANE_BUILD_DIR": str(harness.BUILD_DIR)})
        self.assertEqual(set(checkout.rglob("*")), files)
        os.rename("unpacked", "gone")
        self.assert_works(venv, python=venv / "bin/python")
        self.call(*pip, "uninstall", "--yes", "pixlane")
        self.assertEqual(list(venv.rglob("*pixlane*")), [])

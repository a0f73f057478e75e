"""What pip calls (PEP 517): CMake builds and installs the package, and this packs the result.

CMAKE_ARGS adds options, as in CMAKE_ARGS=-DPIXLANE_OPENCL=OFF.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ("CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml", "kernels", "src")
VERSION = re.findall(r'#define PXL_VERSION "(.+)"', (ROOT / "src/include/pixlane.h").read_text())[0]
NAME = f"pixlane-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.1
Name: pixlane
Version: {VERSION}
Summary: Camera-frame pipeline for NEON, SSE, AVX2 and OpenCL
License: MIT
Requires-Python: >=3.9
Requires-Dist: numpy>=1.21
""".encode()


def build_package() -> dict[str, bytes]:
    """The package's files by their names in a wheel."""
    if not shutil.which("cmake"):
        raise SystemExit("building pixlane needs CMake, a C compiler and libjpeg-turbo's headers "
                         "(Debian: apt-get install cmake gcc make libjpeg-dev libpng-dev "
                         "libevent-dev)")
    with tempfile.TemporaryDirectory() as scratch:
        build, site = Path(scratch, "build"), Path(scratch, "site")
        for arguments in (
            ["-S", str(ROOT), "-B", str(build), "-DPIXLANE_PYTHON_PACKAGE=ON",
             "-DPIXLANE_PYTHON_DIR=site", *shlex.split(os.environ.get("CMAKE_ARGS", ""))],
            ["--build", str(build), "--target", "pixlane_python",
             "--parallel", str(len(os.sched_getaffinity(0)))],
            ["--install", str(build), "--component", "python", "--strip", "--prefix", scratch],
        ):
            if subprocess.run(["cmake", *arguments], check=False).returncode != 0:
                raise SystemExit("CMake failed; its message is above")
        return {str(path.relative_to(site)): path.read_bytes() for path in sorted(site.glob("*/*"))}


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    # The library is loaded by ctypes, so one wheel suits every version of Python.
    tag = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
    info = f"{NAME}.dist-info"
    files = {
        **build_package(),
        f"{info}/METADATA": METADATA,
        f"{info}/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{info}/WHEEL": (f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\n"
                          f"Tag: {tag}\n").encode(),
    }
    record = "".join(record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = Path(wheel_directory, f"{NAME}-{tag}.whl")
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    sdist = Path(sdist_directory, f"{NAME}.tar.gz")
    with tarfile.open(sdist, "w:gz") as archive:
        for name in SOURCES:
            archive.add(ROOT / name, f"{NAME}/{name}",
                        filter=lambda entry: None if "__pycache__" in entry.name else entry)
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(METADATA)
        archive.addfile(entry, io.BytesIO(METADATA))
    return sdist.name

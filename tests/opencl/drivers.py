"""Where the OpenCL implementations are, for the tests of this folder."""

import os
import subprocess
from pathlib import Path

import harness

OCLGRIND = "usr/lib/oclgrind/liboclgrind-rt.so"
STANDIN = harness.BUILD_DIR / "libvivante_standin.so"
CHECKS = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_CHECK_API": "1", "OCLGRIND_NUM_THREADS": "1"}
GC2000 = {"OCLGRIND_LOCAL_MEM_SIZE": "1024", "OCLGRIND_CONSTANT_MEM_SIZE": "1024",
          "OCLGRIND_MAX_WGSIZE": "176", "OCLGRIND_GLOBAL_MEM_SIZE": str(96 << 20)}
KERNELS = {path.stem for path in (harness.SOURCE_DIR / "kernels").glob("*.cl")
           if "__kernel" not in path.read_text()} - {"prelude"} | {"expr"}  # that one is generated


class DriverTest(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        if not STANDIN.exists():
            self.missing("the build's OpenCL back end")

    def pocl(self):
        icd = Path("/etc/OpenCL/vendors/pocl.icd")
        if not icd.exists():
            self.missing("PoCL")
        return {"OCL_ICD_VENDORS": str(icd)}

    def oclgrind(self, gc2000=False):
        library = Path("/", OCLGRIND)
        if not library.exists():
            self.missing("Oclgrind")
        if gc2000:
            return {**CHECKS, **GC2000, "PIXLANE_OPENCL_LIBRARY": str(STANDIN),
                    "STANDIN_REAL": str(library)}
        return {**CHECKS, "PIXLANE_OPENCL_LIBRARY": str(library)}

    def tool(self, command, env):
        program, *arguments = command.split()
        return subprocess.run([harness.BUILD_DIR / program, *arguments], env={**os.environ, **env},
                              capture_output=True, text=True, check=False)

    def sweep(self, arguments, env):
        """Oclgrind exits with 0 after a finding, so any message is a failure. Gives each launch
        that ran as its kernels, its pixels per work-item, and "plain", "tiled" or "quads"."""
        result = self.tool(f"opencl_sweep {arguments}", env)
        self.assertEqual((result.returncode, result.stderr[:3000]), (0, ""))
        launches = [(name.split("+"), int(pixels), form)
                    for name, pixels, form in map(str.split, result.stdout.splitlines())]
        self.assertEqual({name for names, _, _ in launches for name in names}, KERNELS)
        return launches

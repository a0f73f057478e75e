"""pixlane selftest on OpenCL."""

import json

import harness
from test_selftest import kernels_in_the_library, shortcut_kernels

WITH_QUADS = {path.stem for path in (harness.SOURCE_DIR / "kernels").glob("*.cl")
              if "#pragma quads" in path.read_text()} | {"expr"}


class Selftest(harness.ProgramTest):
    def test_every_kernel_runs_on_the_device_and_agrees(self):
        result = self.pixlane("selftest --backend opencl --json", status=None)
        if result.returncode == 3:
            self.missing("an OpenCL device")
        self.assertEqual(result.returncode, 0, result.stderr)
        devices = json.loads(result.stdout)["backends"]
        self.assertTrue(devices)
        for device in devices:
            self.assertEqual((device["backend"], device["failures"]), ("opencl", 0))
            self.assertTrue(device["device"])
            self.assertEqual(kernels_in_the_library() - set(device["kernels"]), shortcut_kernels())
            self.assertEqual(set(device["in_quads"]), WITH_QUADS)

"""pixlane selftest, and processors that lack an instruction set."""

import platform
import re
import subprocess
from unittest import mock

import harness

PLAN = "plan --json -i test:bars --in-size 64x32 -p blur,format=rgb24 -o null:"
RUN = "run -i test:scene --in-size 70x34 --frames 2 -p resize=50x0,blur,format=rgb24 -o -"


def kernels_in_the_library():
    symbols = subprocess.check_output(["nm", harness.BUILD_DIR / "libpixlane.a"], text=True)
    return set(re.findall(r" [DR] px_(\w+)_(?:sse|avx2|neon)$", symbols, re.MULTILINE))


def shortcut_kernels():
    """They have vector code alone: their reference is the scalar code of what they replace."""
    sources = (harness.SOURCE_DIR / "src/ops/shortcuts").glob("*.c")
    return {name for path in sources
            for name in re.findall(r"PX_SHORTCUT_KERNEL\((\w+),", path.read_text())}


class Selftest(harness.ProgramTest):
    def test_every_kernel_of_every_cpu_back_end_runs_and_agrees(self):
        hash_file = harness.BUILD_DIR / "selftest.hash"  # all.cmake compares the builds'
        hash_file.unlink(missing_ok=True)
        report = self.pixlane_json("selftest --backend cpu --json")
        self.assertTrue(report["passed"])
        scalar, *vector = report["backends"]
        self.assertEqual(scalar["backend"], "scalar")
        self.assertTrue(vector)
        kernels = kernels_in_the_library()
        self.assertIn("sobel", kernels)
        for backend in report["backends"]:
            self.assertEqual((backend["failures"], backend["hash"]), (0, scalar["hash"]))
            absent = shortcut_kernels() if backend is scalar else set()
            self.assertEqual(kernels - set(backend["kernels"]), absent, backend["backend"])
        hash_file.write_text(scalar["hash"] + "\n")

    @harness.native_only
    @harness.unsanitised_only
    def test_without_opencl_it_says_so_or_fails_as_asked(self):
        absent = {"PIXLANE_OPENCL_LIBRARY": str(self.folder / "absent.so")}
        result = self.pixlane("selftest", env=absent)
        self.assertRegex(result.stdout.decode(), r"^scalar +ok +\d+ cases")
        self.assertIn("OpenCL was not tested", result.stderr)
        result = self.pixlane("selftest --backend opencl --json", env=absent, status=3)
        self.assertEqual(result.stdout, b"")


@harness.unsanitised_only
class OlderProcessors(harness.ProgramTest):
    def processors(self):
        """An emulator's command, the best back end there, and one that it lacks."""
        if "qemu-arm" in harness.EMULATOR:
            return [([*harness.EMULATOR, "-cpu", "cortex-a9,neon=off"], "scalar", "neon")]
        if harness.EMULATOR:
            return [(harness.EMULATOR, "neon", "sse")]
        if platform.machine() != "x86_64":
            self.skipTest("this is no x86 machine")
        qemu = self.need("qemu-x86_64")
        models = [("qemu64", "scalar", "sse"), ("core2duo", "scalar", "sse")]
        models += [("Nehalem", "sse", "avx2"), ("SandyBridge", "sse", "avx2")]
        return [([qemu, "-cpu", model], best, lacking) for model, best, lacking in models]

    def test_they_get_code_that_they_can_run(self):
        expected = self.pixlane(RUN).stdout
        for emulator, best, lacking in self.processors():
            command = [*emulator, str(harness.PROGRAM)]
            with self.subTest(emulator), mock.patch.object(harness, "COMMAND", command):
                self.assertEqual(self.pixlane_json(PLAN)["outputs"][0]["backend"], best)
                self.assertEqual(self.pixlane(RUN).stdout, expected)
                self.assertIn(lacking, self.pixlane(f"{RUN} --backend {lacking}", status=3).stderr)

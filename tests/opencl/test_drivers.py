"""The program with drivers that are missing, locked, or of another architecture."""

import os
import shlex
import subprocess
from pathlib import Path

import drivers
import harness

JOB = "run -q -i test:scene --in-size 38x6 --frames 2 -p format=bgra -o -"


class Drivers(drivers.DriverTest):
    def require_unavailable(self, env, words):
        result = self.pixlane(f"{JOB} --backend opencl", env=env, status=3)
        self.assertIn(words, result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), 1)
        result = self.pixlane(JOB, env=env)
        self.assertEqual((len(result.stdout), result.stderr), (2 * 38 * 6 * 4, ""))

    def test_no_loader(self):
        self.require_unavailable({"PIXLANE_OPENCL_LIBRARY": "libabsent.so"}, "libabsent.so")

    def test_a_library_that_is_not_opencl(self):
        self.require_unavailable({"PIXLANE_OPENCL_LIBRARY": "libc.so.6"}, "lacks clGetPlatformIDs")

    @harness.native_only
    def test_a_loader_with_no_platform(self):
        self.pocl()
        self.require_unavailable({"OCL_ICD_VENDORS": str(self.folder)}, "no platform (-1001)")

    def test_a_one_shot_run_never_opens_opencl(self):
        env = {"PIXLANE_OPENCL_LIBRARY": str(drivers.STANDIN), "STANDIN_FAULT": "exit",
               "STANDIN_FAULT_AT": "platform"}
        self.assertEqual(self.pixlane(JOB, env=env).stderr, "")
        self.pixlane(f"{JOB} --backend opencl", env=env, status=1)

    @harness.native_only
    def test_vivantes_own_names(self):
        (self.folder / "libVivanteOpenCL.so").symlink_to(drivers.STANDIN)
        env = {**self.oclgrind(gc2000=True), "PIXLANE_OPENCL_LIBRARY": "",
               "OCL_ICD_VENDORS": str(self.folder), "LD_LIBRARY_PATH": str(self.folder)}
        plan = self.pixlane("plan -i test:bars --in-size 8x2 --backend opencl", env=env).stdout
        self.assertIn(b"Vivante OpenCL Device", plan)
        self.assertIn("there is no device 1", self.pixlane(
            "plan -i test:bars --backend opencl --cl-device 1", env=env, status=3).stderr)

    @harness.native_only
    def test_no_access_to_vivantes_device(self):
        if os.access("/dev/galcore", os.R_OK | os.W_OK):
            self.skipTest("this machine has a Vivante GPU")
        (self.folder / "libGAL.so").symlink_to(drivers.STANDIN)
        self.require_unavailable({"LD_LIBRARY_PATH": str(self.folder)}, "/dev/galcore")

    @harness.native_only
    def test_a_named_library_is_refused_only_if_it_is_vivantes(self):
        if os.access("/dev/galcore", os.R_OK | os.W_OK):
            self.skipTest("this machine has a Vivante GPU")
        (self.folder / "libGAL.so").symlink_to(drivers.STANDIN)
        env = {**self.oclgrind(), "LD_LIBRARY_PATH": str(self.folder)}
        self.assertEqual(self.pixlane(f"{JOB} --backend opencl", env=env).stdout,
                         self.pixlane(JOB).stdout)
        vivantes = self.folder / "renamed.so"
        vivantes.write_bytes(drivers.STANDIN.read_bytes() + b"libGAL.so\0")
        for name in (str(vivantes), "libVivanteOpenCL.so"):
            self.require_unavailable({**env, "PIXLANE_OPENCL_LIBRARY": name}, "/dev/galcore")

    @harness.native_only
    def test_a_named_device_that_fails_in_mid_stream_is_an_error(self):
        env = {**self.oclgrind(gc2000=True), "STANDIN_FAULT": "refuse", "STANDIN_FAULT_AFTER": "3"}
        result = self.pixlane(f"{JOB} --backend opencl", env=env, status=1)
        self.assertIn("a launch failed", result.stderr)

    @harness.native_only
    @harness.unsanitised_only
    def test_a_build_without_opencl_says_why(self):
        for flag, why in (("PIXLANE_OPENCL=OFF", "PIXLANE_OPENCL=OFF"),
                          ("PIXLANE_OPENCL_HEADERS=/nowhere", "opencl-c-headers")):
            build = self.folder / "build"
            said = subprocess.run(
                ["cmake", "-G", "Ninja", "-S", harness.SOURCE_DIR, "-B", build,
                 "-DPIXLANE_OPENCL=ON", "-DPIXLANE_WERROR=ON", f"-D{flag}"],
                capture_output=True, text=True, check=True).stdout
            self.assertRegex(said, f"CPU only: .*{why}")
            absent = "src/CMakeFiles/pixlane.dir/opencl/absent.c.o"
            subprocess.run(["ninja", "-C", build, absent], capture_output=True, check=True)
            self.assertIn(why.encode(), (build / absent).read_bytes())


if "qemu-arm" in harness.EMULATOR:
    class Armhf(drivers.DriverTest):
        def test_the_program_drives_oclgrind_through_the_loader(self):
            root = Path(os.environ["PIXLANE_OPENCL_ROOT"])
            if not (root / drivers.OCLGRIND).exists():
                self.missing("Oclgrind for armhf")
            icd = self.folder / "oclgrind.icd"
            icd.write_text(str(root / drivers.OCLGRIND.replace("-rt", "-rt-icd")))
            result = subprocess.run(
                ["qemu-arm", "-cpu", "cortex-a9", "-L", root, harness.PROGRAM, *shlex.split(JOB),
                 "--backend", "opencl", "--driver-timeout", str(harness.HANG_SECONDS)],
                capture_output=True, check=False,
                env={**self.env, **drivers.CHECKS, **drivers.GC2000, "OCL_ICD_VENDORS": str(icd),
                     "OCLGRIND_PCH_DIR": str(next(root.glob("usr/lib/**/*.pch")).parent),
                     "LD_LIBRARY_PATH": "/usr/lib/arm-linux-gnueabihf:/lib/arm-linux-gnueabihf"})
            self.assertEqual((result.returncode, result.stderr.decode()), (0, ""))
            self.assertEqual(result.stdout, self.pixlane(f"{JOB} --backend scalar").stdout)

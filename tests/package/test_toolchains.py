"""Sizes, switches, and other compilers and C libraries."""

import os
import re
import shutil
from pathlib import Path

import harness
from building import ARMHF_ROOT, CORTEX_A9, BuildTest

ALL_OFF = [f"-DPIXLANE_{part}=OFF" for part in ("JPEG", "PNG", "HTTP", "OPENCL", "V4L2")]
SDK = f"-DCMAKE_TOOLCHAIN_FILE={harness.SOURCE_DIR}/toolchains/sdk.cmake"
ARM_FLAGS = "-mcpu=cortex-a9 -mfloat-abi=hard -mfpu=vfpv3-d16"


class Toolchains(BuildTest):
    def stripped_bytes(self, program):
        self.call("arm-linux-gnueabihf-strip", program, "-o", "stripped")
        return (self.folder / "stripped").stat().st_size

    def needed_libraries(self, program):
        listing = self.call("readelf", "-d", program).stdout
        return set(re.findall(r"\(NEEDED\).*\[(.*)\]", listing)) - {"ld-linux-armhf.so.3"}

    def test_imx6_program_is_small_and_needs_only_libc(self):
        program = self.cross_build("imx6") / "pixlane"
        without_http = program.with_name("pixlane-without-http")
        self.assertIn(" evhttp_new", self.call("nm", program).stdout)
        self.assertNotIn(" evhttp_", self.call("nm", without_http).stdout)
        self.assertEqual(self.needed_libraries(program), {"libc.so.6"})
        self.assertNotIn("arc4random", self.call("nm", program).stdout)  # it needs glibc 2.36
        self.assertLessEqual(self.stripped_bytes(program), 900_000)
        self.assertLessEqual(self.stripped_bytes(without_http), 750_000)

    def test_static_program(self):
        program = self.cross_build("imx6-static") / "pixlane"
        self.assertLessEqual(self.stripped_bytes(program), 1_200_000)
        self.assertEqual(self.needed_libraries(program), set())
        self.assert_gives_our_bytes(*CORTEX_A9, program)
        self.call(*CORTEX_A9, program, "run", "-i", "test:bars", "--frames", "1", "-o", "a.jpg")
        self.assertEqual(self.pixlane_json("info -i a.jpg --json")["width"], 1280)
        # This goes through glob, whose look-up of users is left out.
        self.call(*CORTEX_A9, program, "compare", "a.jpg", "a.jpg", "-o", "diff%d.pgm")
        self.assertTrue((self.folder / "diff1.pgm").exists())
        refusal = self.call(*CORTEX_A9, program, "run", "-i", "test:bars", "--backend", "opencl",
                            "-o", "null:", status=3)
        self.assertIn("static", refusal.stderr)

    def headers_without_a_c_library(self):
        """The host's kernel, JPEG and OpenCL headers, for a compiler that has its own libc."""
        folder = self.folder / "headers"
        folder.mkdir()
        multiarch = self.call("gcc", "-print-multiarch").stdout.strip()
        for name in "linux asm asm-generic CL jpeglib.h jconfig.h jmorecfg.h jerror.h".split():
            places = [Path("/usr/include", name), Path("/usr/include", multiarch, name)]
            (folder / name).symlink_to(next(place for place in places if place.exists()))
        jpeg = self.call("gcc", "-print-file-name=libjpeg.a").stdout.strip()
        return folder, ["-DPIXLANE_PNG=OFF", "-DPIXLANE_HTTP=OFF", "-DPIXLANE_STATIC_JPEG=ON",
                        f"-DPIXLANE_JPEG_ARCHIVE={jpeg}",
                        f"-DPIXLANE_JPEG_INCLUDE={folder}",
                        f"-DPIXLANE_JPEG_CONFIG_INCLUDE={folder}",
                        f"-DPIXLANE_OPENCL_HEADERS={folder}"]

    def test_musl_and_the_switches(self):
        """The host's libjpeg is for glibc, so only the build without it is linked."""
        folder, options = self.headers_without_a_c_library()
        self.call("cmake", "-S", harness.SOURCE_DIR, "-B", "build", *options, "-DPIXLANE_WERROR=ON",
                  f"-DCMAKE_C_COMPILER={self.need('musl-gcc')}", "-DCMAKE_C_FLAGS_RELEASE=-O0",
                  f"-DCMAKE_C_FLAGS=-isystem {folder}", "-GNinja")
        self.call("cmake", "--build", "build", "--target", "libpixlane.a")
        symbols = self.call("nm", "build/libpixlane.a").stdout
        for proof in "U jpeg_read_header", "U dlopen", "U ioctl":
            self.assertIn(proof, symbols)

        program = self.build(*ALL_OFF) / "pixlane"
        self.assert_gives_our_bytes(program)
        for job, status, switch in (("-i test:bars -o a.jpg", 1, "JPEG"),
                                    ("-i test:bars --backend opencl -o null:", 3, "OPENCL"),
                                    ("-i test:bars -o http://127.0.0.1:0", 2, "HTTP"),
                                    ("-i /dev/video0 -o null:", 1, "V4L2")):
            refusal = self.call(program, "run", *job.split(), status=status)
            self.assertIn(f"PIXLANE_{switch}", refusal.stderr)
        self.assertIn("PIXLANE_V4L2", self.call(program, "list", "cameras").stderr)
        self.pixlane("run -i test:bars --frames 1 -o in.jpg")
        refusal = self.call(program, "run", "-i", "in.jpg", "-o", "null:", status=1)
        self.assertRegex(refusal.stderr, "in.jpg: .*PIXLANE_JPEG")

    def test_gcc_7_with_glibc_2_17_and_linux_3_10(self):
        if not shutil.which("micromamba") or os.uname().machine != "x86_64":
            self.skipTest("GCC 7 comes from conda-forge, through micromamba, on x86-64")
        tools = harness.BUILD_DIR.parent / "gcc7"
        prefix = f"{tools}/bin/x86_64-conda-linux-gnu-"
        if not Path(prefix + "gcc").exists():
            self.call("micromamba", "create", "-q", "-y", "-p", tools, "-c", "conda-forge",
                      "gcc_impl_linux-64=7.5", "sysroot_linux-64=2.17")
        folder, options = self.headers_without_a_c_library()
        for name in "linux", "asm", "asm-generic":
            (folder / name).unlink()
        build = self.build(SDK, *options,
                           env={"CROSS_COMPILE": prefix,
                                "SYSROOT": f"{tools}/x86_64-conda-linux-gnu/sysroot"})
        self.assert_gives_our_bytes(build / "pixlane")

    def assert_sdk_compiles_for_neon(self, env):
        """Stand-ins, made of Debian's compiler: no vendor's SDK is at hand."""
        self.call("cmake", "-S", harness.SOURCE_DIR, "-B", "build", SDK, *ALL_OFF, env=env)
        commands = (self.folder / "build/compile_commands.json").read_text()
        for proof in "arm-linux-gnueabihf-gcc", "-mcpu=cortex-a9", "-mfpu=neon", "_armv7.S":
            self.assertIn(proof, commands)
        return commands

    def test_yocto_environment(self):
        compiler = self.need("arm-linux-gnueabihf-gcc")
        sysroot = self.folder / "sysroot"
        (sysroot / "usr").mkdir(parents=True)
        (sysroot / "usr" / "arm-linux-gnueabihf").symlink_to(ARMHF_ROOT[1])
        commands = self.assert_sdk_compiles_for_neon(
            {"CC": f"{compiler} {ARM_FLAGS} --sysroot={sysroot}", "SDKTARGETSYSROOT": str(sysroot)})
        self.assertIn(f"--sysroot={sysroot}", commands)

    def test_buildroot_output(self):
        share = self.folder / "output/host/share/buildroot"
        share.mkdir(parents=True)
        (share / "toolchainfile.cmake").write_text(
            "set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSTEM_PROCESSOR armv7l)\n"
            f"set(CMAKE_C_COMPILER {self.need('arm-linux-gnueabihf-gcc')})\n"
            f'set(CMAKE_C_FLAGS "{ARM_FLAGS}")\n')
        self.assert_sdk_compiles_for_neon({"BUILDROOT_OUTPUT": str(self.folder / "output")})

    def test_a_sysroot_may_have_only_the_shared_libjpeg_but_not_an_old_one(self):
        root = self.folder / "sysroot"
        for name in "usr/lib/libjpeg.so", "usr/include/jpeglib.h", "usr/include/jconfig.h":
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
        configure = ["cmake", "-S", harness.SOURCE_DIR, "-B", "build", "-DCMAKE_SYSTEM_NAME=Linux",
                     f"-DCMAKE_FIND_ROOT_PATH={root}", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY"]
        for version, status in ("1.5.3", 1), ("3.0.1", 0):
            config = f"#define LIBJPEG_TURBO_VERSION {version}\n"
            (root / "usr/include/jconfig.h").write_text(config)
            result = self.call(*configure, status=status)
            self.assertEqual("libjpeg-turbo 2.0" in " ".join(result.stderr.split()), status == 1)
        self.assertIn("will need libjpeg.so", result.stdout)

    def test_a_static_program_takes_the_static_libjpeg(self):
        self.call("cmake", "-S", harness.SOURCE_DIR, "-B", "build", "-DPIXLANE_STATIC=ON")
        self.assertRegex((self.folder / "build/CMakeCache.txt").read_text(),
                         r"PIXLANE_JPEG_LIBRARY:INTERNAL=.*libjpeg\.a")

    def test_a_missing_package_is_named_with_its_switch(self):
        failure = self.call("cmake", "-S", harness.SOURCE_DIR, "-B", "build",
                            f"-DCMAKE_FIND_ROOT_PATH={self.folder}",
                            "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY", status=1)
        self.assertRegex(failure.stderr, r"(?s)libjpeg-dev.*-DPIXLANE_JPEG=OFF")

"""What is installed and packaged, used from outside the tree."""

import re
import shutil

import harness
from building import ARMHF_ROOT, CORTEX_A9, BuildTest

CONSUMER = harness.SOURCE_DIR / "tests/package/consumer"
CONSUMER_SAYS = "40 20\n"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


class Install(BuildTest):
    def install(self, build=harness.BUILD_DIR):
        """Moves the result, since nothing in it may name its place."""
        self.call("cmake", "--install", build, "--prefix", self.folder / "staged")
        return (self.folder / "staged").rename(self.folder / "prefix")

    def compile_with_pkg_config(self, prefix, compiler, source):
        found = next(prefix.rglob("pixlane.pc")).parent
        flags = self.call(self.need("pkg-config"), "--cflags", "--libs", "pixlane",
                          env={"PKG_CONFIG_PATH": str(found)}).stdout.split()
        self.call(*compiler, *STRICT, source, *flags, f"-Wl,-rpath,{found.parent}", "-o", "program")
        return self.folder / "program"

    def assert_pkg_config_consumers_run(self, prefix):
        for compiler, source in (["cc", "-std=c11"], "main.c"), (["c++", "-std=c++11"], "main.cpp"):
            program = self.compile_with_pkg_config(prefix, compiler, CONSUMER / source)
            self.assertEqual(self.call(program).stdout, CONSUMER_SAYS)

    def assert_cmake_consumers_run(self, *options):
        build = self.build(*options, source=CONSUMER)
        for program in "from_c", "from_cpp":
            self.assertEqual(self.call(build / program).stdout, CONSUMER_SAYS)
        return build

    def test_files(self):
        prefix = self.install()
        self.assert_gives_our_bytes(prefix / "bin/pixlane")
        self.assertEqual([path.name for path in (prefix / "include").iterdir()], ["pixlane.h"])
        self.assertIn(".TH PIXLANE 1", (prefix / "share/man/man1/pixlane.1").read_text())
        symbols = self.call("nm", "-g", "--defined-only", next(prefix.rglob("libpixlane.a"))).stdout
        names = re.findall(r"^\w+ \w (\S+)$", symbols, re.MULTILINE)
        self.assertIn("pxl_pipeline_run", names)
        self.assertEqual([name for name in names if not name.startswith(("pxl_", "px_"))], [])

    def test_pkg_config(self):
        self.assert_pkg_config_consumers_run(self.install())

    def test_find_package(self):
        self.assert_cmake_consumers_run(f"-DCMAKE_PREFIX_PATH={self.install()}")

    def test_fetch_content_as_a_shared_library_from_clang(self):
        """Three matters in one build, since a build is what takes the time."""
        clone = self.folder / "pixlane"
        for name in "src", "kernels", "docs":
            shutil.copytree(harness.SOURCE_DIR / name, clone / name)
        for name in "CMakeLists.txt", "LICENSE":
            shutil.copy(harness.SOURCE_DIR / name, clone)
        git = [self.need("git"), "-C", clone, "-c", "user.name=test", "-c", "user.email=test@test"]
        self.call(*git, "init", "-b", "main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--no-gpg-sign", "-m", "All")
        prefix = self.install(self.assert_cmake_consumers_run(
            f"-DPIXLANE_GIT={clone.as_uri()}", f"-DCMAKE_C_COMPILER={self.need('clang')}",
            "-DCMAKE_C_FLAGS=-O0", "-DBUILD_SHARED_LIBS=ON", "-DPIXLANE_WERROR=ON"))
        shutil.rmtree(self.folder / "build")
        exported = self.call("nm", "-D", "--defined-only", next(prefix.rglob("libpixlane.so")))
        header = re.sub(r"/\*.*?\*/", "", (prefix / "include/pixlane.h").read_text(), flags=re.S)
        declared = re.findall(r"^(?!typedef)\w[^(\n]*\b(pxl_\w+)\(", header, re.MULTILINE)
        self.assertCountEqual([line.split()[-1] for line in exported.stdout.splitlines()], declared)
        self.assert_gives_our_bytes(prefix / "bin/pixlane")
        self.assert_pkg_config_consumers_run(prefix)

    def test_examples(self):
        prefix = self.install()
        runs = {
            "camera.c": (["test:scene"], "found at 640.0, 360.0\n"),
            "detector.c": (["test:scene"], "frame 2: found at 640.0, 360.0\n"),
            "classifier.c": (["scene.y4m", "boxes.y4m"],
                             "frame 2: box=169x241+408+200/121x249+1160+120/:line=3"),
            "batch.c": ([], "the last frame went from 99 to 198\n"),
            "threads.c": ([], "the crops ended at 100 and 200\n"),
        }
        self.pixlane("run -i test:scene --frames 3 -o scene.y4m")
        examples = harness.SOURCE_DIR / "docs/examples"
        self.assertCountEqual([path.name for path in examples.glob("*.c")], [*runs, "dmabuf.c"])
        # That one needs devices, so tests/camera runs it.
        self.compile_with_pkg_config(prefix, ["cc", "-std=c11"], examples / "dmabuf.c")
        for name, (arguments, ending) in runs.items():
            program = self.compile_with_pkg_config(prefix, ["cc", "-std=c11"], examples / name)
            self.assertIn(ending, self.call(program, *arguments).stdout)
        self.pixlane("run -i boxes.y4m --skip 2 --frames 1 -p crop=2x2+408+300 -o edge.ppm")
        for got, green in zip((self.folder / "edge.ppm").read_bytes()[-3:], (0, 255, 0)):
            self.assertAlmostEqual(got, green, delta=3)
        self.assertLessEqual(len((examples / "camera.c").read_text().splitlines()), 50)
        for name, frames in (next(self.folder.glob("*.mjpg")), 100), ("thumbnail.jpg", 1):
            self.assertEqual(self.pixlane_json("info", "--json", name)["frames"], frames)

    def unpack_package(self, build, architecture):
        self.call("cpack", "--config", build / "CPackConfig.cmake", "-G", "DEB", "-B", self.folder)
        package = next(self.folder.glob(f"pixlane_*_{architecture}.deb"))
        self.assertIn("libc6", self.call("dpkg-deb", "-f", package, "Depends").stdout)
        self.call("dpkg-deb", "-x", package, "root")
        return self.folder / "root/usr/bin/pixlane"

    def test_desktop_package(self):
        architecture = self.call(self.need("dpkg"), "--print-architecture").stdout.strip()
        self.assert_gives_our_bytes(self.unpack_package(harness.BUILD_DIR, architecture))

    def test_armhf_package(self):
        self.need("dpkg")
        program = self.unpack_package(self.cross_build("imx6"), "armhf")
        self.assert_gives_our_bytes(*CORTEX_A9, *ARMHF_ROOT, program)

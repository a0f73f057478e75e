"""The .deb in an empty root, and what runs of the Yocto and Buildroot recipes without them."""

import re

import harness
from building import ARMHF_ROOT, CORTEX_A9, BuildTest

BOARD = harness.SOURCE_DIR / "board"
UNIT = (BOARD / "pixlane.service").read_text()
USER = re.search(r"^User=(.*)", UNIT, re.M)[1]
GROUPS = set(re.search(r"^SupplementaryGroups=(.*)", UNIT, re.M)[1].split())
JOB = re.search(r"PIXLANE_JOB=--job /([\w/]+)", UNIT)[1]
INSTALLED_UNIT = "usr/lib/systemd/system/pixlane.service"
# What a build can be made without.
PARTS = re.search(r"foreach\(part (.*)\)",
                  (harness.SOURCE_DIR / "src/CMakeLists.txt").read_text())[1]


class DistributionTest(BuildTest):
    def setUp(self):
        super().setUp()
        self.root = self.folder / "root"
        self.root.mkdir()

    def assert_has_the_service(self):
        self.assertEqual((self.root / INSTALLED_UNIT).read_text(), UNIT)
        self.assertEqual((self.root / JOB).read_text(), (BOARD / "pixlane.job").read_text())

    def systemctl(self, verb, status=0):
        return self.call(self.need("systemctl"), f"--root={self.root}", verb, "pixlane.service",
                         status=status).stdout.strip()

    def names_in(self, table):
        return {line.split(":")[0] for line in (self.root / "etc" / table).read_text().splitlines()}


class Debian(DistributionTest):
    def pack(self, preset):
        made = self.call("cpack", "--config", self.cross_build(preset) / "CPackConfig.cmake",
                         "-G", "DEB", "-B", self.folder)
        self.assertNotIn("notices were not found", made.stdout + made.stderr)
        return next(self.folder.glob("pixlane_*_armhf.deb"))

    def dpkg(self, *arguments):
        """With the package's scripts run from outside the root."""
        (self.root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
        self.call(self.need("dpkg"), f"--root={self.root}", f"--log={self.folder / 'dpkg.log'}",
                  "--force-script-chrootless,not-root,bad-path,architecture,depends",
                  "--path-include=*", *arguments)

    def assert_has_notices(self, preset, *more):
        cache = (self.cross_build(preset) / "CMakeCache.txt").read_text()
        holders = {"libjpeg-turbo": "Independent JPEG Group", **dict(more)}
        if "PIXLANE_HTTP:BOOL=ON" in cache:
            holders["libevent"] = "Niels Provos"
        notices = {path.suffix[1:]: path.read_text()
                   for path in self.root.glob("usr/share/doc/pixlane/LICENSE.*")}
        self.assertCountEqual(notices, holders)
        for name, holder in holders.items():
            self.assertIn(holder, notices[name])

    def test_installing_upgrading_and_removing(self):
        self.need("systemd-sysusers")
        package = self.pack("imx6")
        self.assertEqual(self.call("dpkg-deb", "-f", package, "Suggests").stdout.strip(),
                         "ocl-icd-libopencl1")
        self.dpkg("--install", package)
        self.assert_has_the_service()
        self.assert_has_notices("imx6")
        self.assertIn(USER, self.names_in("passwd"))
        self.assertLessEqual(GROUPS, self.names_in("group"))
        self.assertEqual(self.systemctl("is-enabled", status=1), "disabled")

        self.systemctl("enable")
        (self.root / JOB).write_text("-i test:bars -o null:\n")
        self.dpkg("--install", package)
        self.assertEqual((self.root / JOB).read_text(), "-i test:bars -o null:\n")
        self.assertEqual(self.systemctl("is-enabled"), "enabled")

        self.dpkg("--purge", "pixlane")
        self.assertEqual([*self.root.glob("etc/**/pixlane*"), *self.root.glob("usr/**/*pixlane*"),
                          *self.root.glob("etc/systemd/system/*/*")], [])

    def test_a_static_package_asks_for_nothing(self):
        package = self.pack("imx6-static")
        self.assertEqual(self.call("dpkg-deb", "-f", package, "Depends", "Suggests").stdout, "")
        self.call("dpkg-deb", "-x", package, self.root)
        self.assert_has_the_service()
        self.assert_has_notices("imx6-static", ("libc", "GNU C Library"))


class Yocto(DistributionTest):
    RECIPE = next(BOARD.glob("yocto/*/recipes-*/*/*.bb")).read_text()

    def value(self, name):
        return re.search(rf'^{re.escape(name)} [?+]*= "(.*)"$', self.RECIPE, re.M)[1]

    def test_every_part_is_switched_either_way(self):
        """Left alone, CMake would go by what other recipes happen to have staged."""
        for part in PARTS.split():
            on, off = self.value(f"PACKAGECONFIG[{part}]").split(",")[:2]
            self.assertEqual((on.split()[0], off),
                             (f"-DPIXLANE_{part.upper()}=ON", f"-DPIXLANE_{part.upper()}=OFF"))

    def test_the_service_gets_its_job_and_its_user(self):
        steps = re.search(r"^do_install:append\(\) {$(.*?)^}", self.RECIPE, re.M | re.S)[1]
        self.call("sh", "-euc", steps, env={
            "S": str(harness.SOURCE_DIR), "D": str(self.root), "sysconfdir": "/etc",
            "systemd_system_unitdir": "/usr/lib/systemd/system"})
        self.assert_has_the_service()
        self.assertEqual(self.value("USERADD_PARAM:${PN}").split()[-1], USER)
        added = {group.split()[-1] for group in self.value("GROUPADD_PARAM:${PN}").split(";")}
        self.assertEqual(added | {"video"}, GROUPS)  # base-passwd has that one

    def test_the_shared_library_works_on_a_cortex_a9(self):
        """Linked from the board's objects. Yocto refuses one whose code needs relocating."""
        self.assertIn("-DBUILD_SHARED_LIBS=ON", self.value("EXTRA_OECMAKE").split())
        build = self.cross_build("imx6")
        libraries = re.findall(r"^PIXLANE_(?:JPEG_LIBRARY|HTTP_LIBRARIES):INTERNAL=(.+)",
                               (build / "CMakeCache.txt").read_text(), re.M)
        compiler = self.need("arm-linux-gnueabihf-gcc")
        self.call(compiler, "-shared", "-o", "libpixlane.so", "-Wl,-z,text,-z,defs",
                  f"-Wl,--version-script={harness.SOURCE_DIR}/src/package/exports.map",
                  "-Wl,--whole-archive", build / "libpixlane.a", "-Wl,--no-whole-archive",
                  *";".join(libraries).split(";"), "-pthread", "-ldl")
        self.call(compiler, harness.SOURCE_DIR / "tests/package/consumer/main.c", "-o", "program",
                  f"-I{harness.SOURCE_DIR}/src/include", "-L.", "-lpixlane", "-Wl,-rpath,$ORIGIN")
        self.assertEqual(self.call(*CORTEX_A9, *ARMHF_ROOT, "./program").stdout, "40 20\n")


class Buildroot(DistributionTest):
    PACKAGE = BOARD / "buildroot/package/pixlane/pixlane.mk"

    def make(self, recipe, *selected):
        """Runs `recipe` after the package's file, in a rule whose $(@D) is the checkout."""
        target = harness.SOURCE_DIR / ".stamp"
        (self.folder / "Makefile").write_text(f"include {self.PACKAGE}\n{target}:\n\t{recipe}\n")
        return self.call(self.need("make"), "-s", "INSTALL=install", f"TARGET_DIR={self.root}",
                         *(f"BR2_{name}=y" for name in selected), env={"MAKEFLAGS": ""}).stdout

    def test_it_has_the_header_that_check_package_wants(self):
        self.assertEqual(self.PACKAGE.read_text().splitlines()[:6],
                         ["#" * 80, "#", "# pixlane", "#", "#" * 80, ""])

    def test_the_parts_follow_what_is_selected(self):
        for selected, parts, dependencies in (
                ("", "", ""),
                ("PIXLANE_V4L2 JPEG_TURBO", "v4l2 jpeg", "jpeg"),
                ("LIBEVENT LIBPNG", "png", "libpng"),
                ("LIBEVENT JPEG_TURBO HAS_LIBOPENCL", "http jpeg opencl",
                 "jpeg libevent libopencl")):
            names = [f"PACKAGE_{name}" for name in selected.split()]
            options, needed = self.make("echo $(PIXLANE_CONF_OPTS); echo $(PIXLANE_DEPENDENCIES)",
                                        *names).splitlines()
            self.assertCountEqual(needed.split(), dependencies.split())
            for part in PARTS.split():
                setting = "ON" if part in parts.split() else "OFF"
                self.assertIn(f"-DPIXLANE_{part.upper()}={setting}", options.split())

    def test_the_service_gets_its_job_and_its_user_and_stays_disabled(self):
        self.make("$(PIXLANE_INSTALL_INIT_SYSTEMD)")
        self.assert_has_the_service()
        self.systemctl("preset")
        self.assertEqual(self.systemctl("is-enabled", status=1), "disabled")
        self.assertEqual(self.make("echo '$(PIXLANE_USERS)'").split(), [])
        fields = self.make("echo '$(PIXLANE_USERS)'", "INIT_SYSTEMD").split()
        self.assertEqual((fields[0], set(fields[7].split(","))), (USER, GROUPS))

"""board/deploy against a stand-in for ssh, and what can be checked of the recipes unbuilt."""

import hashlib
import re
import shutil
import socket
import subprocess

import harness

BOARD = harness.SOURCE_DIR / "board"
# All of these are in busybox.
TOOLS = "sh cat chmod grep mkdir mv tr uname wc".split()
STUB = r"""#!/bin/sh
printf '<%s>' "$@"; echo
[ "$1" != tune ] || echo "stub profile" >>profile
[ ! -e "$HOME/fail$1" ] || exit 7
[ ! -e "$HOME/hang-up$1" ] || kill -KILL "$PPID" $(grep PPid /proc/$PPID/status | tr -dc 0-9)
"""


class Deploy(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        self.home = self.folder / "board/home"
        self.home.mkdir(parents=True)
        (self.folder / "board/bin").mkdir()
        for tool in TOOLS:
            (self.folder / "board/bin" / tool).symlink_to(shutil.which(tool))
        (self.folder / "stub").write_text(STUB)
        self.env.update(FAKE_BOARD=str(self.folder / "board"), PIXLANE_SSH="fake-ssh -p 2222",
                        PATH=f"{harness.SOURCE_DIR}/tests/board:{self.env['PATH']}")

    def deploy(self, *arguments, status=0, **env):
        result = subprocess.run([BOARD / "deploy", "--program", "stub", "--out", "out", *arguments],
                                cwd=self.folder, env={**self.env, **env}, capture_output=True,
                                text=True, check=False)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stderr

    def result(self, name):
        return (self.folder / "out" / name).read_text()

    def test_the_real_program_brings_back_a_profile_that_applies(self):
        job = "-i test:scene --in-size 160x120 -p blur=3"
        self.deploy("--program", harness.PROGRAM, "root@board", *job.split(), "--budget", "1")
        self.assertEqual((self.home / "pixlane/pixlane").read_bytes(), harness.PROGRAM.read_bytes())
        report = self.result("report.txt")
        self.assertEqual(re.findall(r"^== pixlane (\S+)", report, re.M),
                         ["--version", "list", "selftest", "probe", "tune", "plan"])
        self.assertTrue(report.endswith("== all steps passed\n"))
        self.assertNotIn(f" {socket.gethostname()} ", report)
        plan = self.pixlane_json(f"plan {job} --profile out/profile --json")
        self.assertEqual(plan["outputs"][0]["chosen_by"], "tuning")

    def test_a_job_with_nothing_to_tune_promises_no_profile(self):
        (self.folder / "stub").write_text("#!/bin/sh\n")
        self.assertIn("there is no profile", self.deploy("root@board"))

    def test_words_stay_words(self):
        caption = "text='it'\\''s $(touch oops) `touch oops` & \"%H\"\n*'"
        self.deploy("--to", "a b'c;$d", "root@board", "-p", caption, "")
        self.assertIn(f"<tune><--profile><profile><-p><{caption}><>", self.result("report.txt"))
        self.assertEqual(self.result("profile"), "stub profile\n")
        self.assertEqual(sorted(str(p.relative_to(self.home)) for p in self.home.rglob("*")),
                         ["a b'c;$d", "a b'c;$d/pixlane", "a b'c;$d/profile"])

    def test_a_failed_step_is_reported_and_the_rest_still_runs(self):
        (self.home / "failselftest").touch()
        self.assertIn("a step failed", self.deploy("root@board", status=1))
        self.assertRegex(self.result("report.txt"), "(?s)exit status 7.*<tune>.*failed: selftest")

    def test_a_program_that_does_not_start(self):
        (self.folder / "stub").write_text("#!/lib/no-such-loader\n")
        self.deploy("root@board", status=1)
        self.assertIn("imx6-static", self.result("report.txt"))
        self.assertFalse((self.folder / "out/profile").exists())

    def test_a_cut_copy_leaves_the_old_program(self):
        self.deploy("root@board")
        self.assertIn("cannot copy", self.deploy("root@board", status=1, FAKE_CUT="20"))
        self.assertEqual((self.home / "pixlane/pixlane").read_text(), STUB)

    def test_a_broken_connection_keeps_the_report_so_far(self):
        self.deploy("root@board")
        (self.home / "hang-upprobe").touch()
        self.assertIn("broke", self.deploy("root@board", status=1))
        self.assertTrue(self.result("report.txt").endswith("<probe>\n"))
        self.assertEqual(self.result("profile"), "stub profile\n")

    def test_wrong_usage(self):
        self.assertIn("name the board", self.deploy(status=2))
        self.assertIn("after the host", self.deploy("-i", "test:bars", status=2))
        self.assertIn("needs a value", self.deploy("--to", status=2))
        self.assertIn("cannot copy", self.deploy("nowhere", status=1))


class Recipes(harness.ProgramTest):
    def test_they_follow_the_project(self):
        [recipe] = BOARD.glob("yocto/*/recipes-*/*/*.bb")
        package = (BOARD / "buildroot/package/pixlane/pixlane.mk").read_text()
        cache = (harness.BUILD_DIR / "CMakeCache.txt").read_text()
        version = re.search(r"CMAKE_PROJECT_VERSION:\w+=(.*)", cache)[1]
        self.assertEqual(recipe.name, f"pixlane_{version}.bb")
        self.assertIn(f"PIXLANE_VERSION = {version}\n", package)
        licence = hashlib.md5((harness.SOURCE_DIR / "LICENSE").read_bytes()).hexdigest()
        self.assertIn(f"md5={licence}", recipe.read_text())
        for switch in re.findall(r"-D(PIXLANE_\w+)=", recipe.read_text() + package):
            self.assertTrue(f"\n{switch}:" in cache, switch)

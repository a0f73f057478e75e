"""board/pixlane.service, as systemd's own tools read it. No test runs it under systemd."""

import collections
import json
import subprocess

import harness
from unattended import UnattendedTest

BOARD = harness.SOURCE_DIR / "board"
UNIT = BOARD / "pixlane.service"


class Unit(UnattendedTest):
    def analyze(self, *arguments):
        return subprocess.run([self.need("systemd-analyze"), *arguments], capture_output=True,
                              text=True, check=False, cwd=self.folder)

    def test_it_is_valid_and_scores_under_four(self):
        self.write(UNIT.name, UNIT.read_text().replace("=pixlane run", f"={harness.PROGRAM} run"))
        verdict = self.analyze("verify", "--man=no", "--recursive-errors=no", f"./{UNIT.name}")
        self.assertEqual((verdict.returncode, verdict.stderr), (0, ""))
        verdict = self.analyze("security", "--offline=true", "--threshold=39", "--json=short", UNIT)
        self.assertEqual(verdict.returncode, 0, verdict.stdout + verdict.stderr)
        restricted = {check["json_field"] for check in json.loads(verdict.stdout) if check["set"]}
        self.assertIn("ProtectSystem", restricted)
        self.assertFalse(restricted & {
            "PrivateDevices", "DeviceAllow", "ProtectClock", "PrivateUsers", "PrivateNetwork",
            "MemoryDenyWriteExecute", "IPAddressDeny", "RestrictAddressFamilies_AF_INET_INET6",
            "RestrictAddressFamilies_AF_UNIX"})

    def test_its_folders_last_and_its_user_is_declared(self):
        settings = collections.defaultdict(str, (line.split("=", 1) for line in
                                                 UNIT.read_text().splitlines() if "=" in line))
        self.assertEqual([settings[key] for key in ("Type", "RuntimeDirectoryPreserve",
                                                    "StateDirectoryMode", "DynamicUser")],
                         ["notify", "restart", "0775", ""])
        self.assertGreater(int(settings["WatchdogSec"]), 3 * 15)
        users = (BOARD / "pixlane.sysusers").read_text().splitlines()
        declared = [line.split()[1] for line in users if line[0] in "ug"]
        self.assertEqual(declared, [settings["User"], *settings["SupplementaryGroups"].split()])

    def test_drivers_can_write_their_caches_and_the_profile_stays_where_it_was(self):
        words = UNIT.read_text().replace("Environment=", "").split()
        self.assertLessEqual({"CacheDirectory=pixlane", "XDG_CACHE_HOME=/var/cache/pixlane",
                              "PIXLANE_PROFILE=/var/cache/pixlane/profile"}, set(words))

    def test_its_job_runs(self):
        self.assertIn("--job /etc/pixlane/job", UNIT.read_text())
        job = (BOARD / "pixlane.job").read_text().replace("/dev/video0 --reconnect", "test:bars")
        self.write("job", job.replace("/run/pixlane/", "").replace("/var/lib/pixlane/", ""))
        self.pixlane("run --job job --frames 1")
        self.assertTrue((self.folder / "latest.jpg").exists())
        self.assertEqual(self.kinds("events.jsonl"), ["started", "file-closed", "stopped"])

"""pixlane probe, pixlane tune and --tune. No verdict here depends on which way is fastest."""

import os
import signal
import time
from pathlib import Path

import harness

JOB = "-i test:scene --in-size 96x64 --frames 2 -p format=gray,blur=3"
NO_OPENCL = {"PIXLANE_OPENCL_LIBRARY": "no-such-library"}
SIMULATED = harness.BUILD_DIR / "tests/tune_simulated_pixlane"


class WithoutOpenCl(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        self.env.update(NO_OPENCL)
        self.profile = self.cache / "pixlane/profile"

    def planned(self, job=JOB, **options):
        return self.pixlane_json(f"plan {job} --json", **options)["outputs"][0]

    def test_the_probe_reports_the_cpu_and_why_there_is_no_device(self):
        report = self.pixlane_json("probe --json")
        self.assertEqual(report["opencl"], [])
        self.assertIn("scalar", report["cpu"]["backends"])
        self.assertIn(report["opencl_failure"], self.pixlane("probe").stdout.decode())
        self.pixlane("probe --backend opencl", status=3)
        self.pixlane("probe --cl-device 1", status=3)
        self.pixlane(f"tune {JOB} --backend opencl --budget 0.1", status=3)

    def test_plan_and_run_follow_what_tune_saved(self):
        self.pixlane(f"run {JOB} -o before.raw")
        self.assertEqual(self.planned()["chosen_by"], "default")
        self.assertFalse(self.cache.exists())
        tuned = self.pixlane_json(f"tune {JOB} --budget 0.5 --json -o unwritten.raw")["outputs"][0]
        self.assertEqual(tuned["profile"], str(self.profile))
        self.assertEqual([way["rejected"] is None for way in tuned["candidates"]].count(True), 1)
        self.assertNotIn("unwritten", self.profile.read_text())
        self.assertFalse((self.folder / "unwritten.raw").exists())

        plan = self.planned(JOB.replace("test:scene", "test:bars").replace("gray", "GREY"))
        self.assertEqual((plan["chosen_by"], plan["backend"]), ("tuning", tuned["backend"]))
        self.assertIn(tuned["evidence"], plan["evidence"])
        self.assertEqual(self.planned(JOB.replace("96x64", "96x66"))["chosen_by"], "default")
        self.assertEqual(self.planned(f"{JOB} --backend cpu")["chosen_by"], "flag")
        self.pixlane(f"run {JOB} -o after.raw")
        self.assertEqual((self.folder / "after.raw").read_bytes(),
                         (self.folder / "before.raw").read_bytes())

    def test_a_named_profile_that_is_missing_gets_a_note(self):
        job = f"run {JOB} -o null:"
        result = self.pixlane(f"{job} --profile typo")
        self.assertIn("typo: there is no such profile", result.stderr)
        for options in ("", "--profile typo --backend cpu", "--profile new --tune --budget 0.2"):
            self.assertNotIn("no such profile", self.pixlane(f"{job} {options}").stderr)
        tuning = self.pixlane(f"tune {JOB} --profile newer --budget 0.2")
        self.assertNotIn("no such profile", tuning.stderr)

    def test_the_tune_flag_tunes_each_output_once_and_keeps_standard_output_clean(self):
        job = f"{JOB} -o - -p resize=48x0 -o small.jpg --tune --budget 0.4 --profile a/%s.txt"
        first = self.pixlane(f"run {job}")
        self.assertEqual((len(first.stdout), first.stderr.count("tuned ")), (2 * 96 * 64, 2))
        saved = (self.folder / "a/%s.txt").read_text()
        self.assertNotIn("tuned ", self.pixlane(f"run {job}").stderr)
        self.assertEqual((self.folder / "a/%s.txt").read_text(), saved)
        self.assertFalse(self.profile.exists())
        plan = self.planned(env={"PIXLANE_PROFILE": "a/%s.txt"})
        self.assertEqual(plan["chosen_by"], "tuning")

    def test_a_damaged_entry_gives_one_note_until_the_job_is_tuned_again(self):
        self.assertIn(b"chosen", self.pixlane(f"tune {JOB} --budget 0.1").stdout)
        self.profile.write_text(self.profile.read_text().replace("threads = ", "threads = 1"))
        result = self.pixlane(f"run {JOB} -o null:")
        self.assertEqual(result.stderr.count("ignoring a damaged entry"), 1)
        self.assertEqual(self.planned()["chosen_by"], "default")
        self.assertEqual(self.pixlane(f"tune {JOB} --budget 0.1 --quiet").stdout, b"")
        self.assertNotIn("damaged", self.pixlane(f"run {JOB} -o null:").stderr)

    def test_a_profile_that_cannot_be_written_is_an_error_before_the_search(self):
        result = self.pixlane(f"tune {JOB} --profile .", status=1)
        self.assertRegex(result.stderr, r"\A[^\n]*cannot save the profile[^\n]*--profile\n\Z")
        result = self.pixlane(f"tune {JOB}", status=1, env={"XDG_CACHE_HOME": "", "HOME": ""})
        self.assertIn("PIXLANE_PROFILE", result.stderr)

    def test_names_in_the_report_stay_text(self):
        report = self.pixlane(f"tune {JOB} --budget 0.1 -o 'a\x1b.raw' --profile 'b\x1b'").stdout
        self.assertRegex(report, rb"(?s)\AOutput a\?\.raw: .* saved in b\?\n\Z")

    def test_a_forwarded_jpeg_has_nothing_to_tune(self):
        self.pixlane(f"run {JOB} -o in.jpg")
        self.assertIn(b"nothing to tune", self.pixlane("tune -i in.jpg -o out.jpg").stdout)


@harness.native_only
@harness.unsanitised_only
class WithOpenCl(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        if not SIMULATED.exists():
            self.missing("the OpenCL headers")
        self.env["POCL_WORK_GROUP_SPECIALIZATION"] = "0"

    def simulated(self, machine, arguments):
        options = {"executable": SIMULATED, "env": {"SIMULATE": machine}}
        output = self.pixlane(arguments, **options).stdout.decode()
        if "no platform" in output:
            self.missing("PoCL")
        return output

    def test_local_size_matters_on_pocl(self):
        del self.env["POCL_WORK_GROUP_SPECIALIZATION"]
        report = self.pixlane_json("probe --json --budget 400 --driver-timeout 400")
        devices = [one for one in report["opencl"] if "Portable Computing" in one["driver"]]
        if not devices:
            self.missing("PoCL")
        self.assertFalse(report["simulated"])
        self.assertTrue(devices[0]["usable"])
        self.assertEqual(devices[0]["local_size"]["verdict"], "matters")
        self.assertEqual(len(devices[0]["local_size"]["best"]), 2)
        for kernel in devices[0]["kernels"]:
            for size in kernel["sizes"]:
                self.assertIsNone(size["failure"])
                self.assertEqual(size["got"], size["asked"] or size["got"])

    def test_the_table_for_a_flat_device(self):
        table = self.simulated("flat", f"probe {JOB} -o null: -p flip=h -o null:")
        self.assertRegex(table, r"\n    driver's +\d+\.\d us  #{30,36}  ran as \d+x\d+\n")
        self.assertEqual(table.count("Kernel memory-bound"), 1)
        self.assertRegex(table, r"(?s)Kernel blur \(blur\).*Kernel \S+ \(\S*flip")
        self.assertRegex(table, "on simulated timings: local size has no effect.*memory-bound")

    def test_the_table_for_a_sensitive_device(self):
        table = self.simulated("sensitive", "probe")
        self.assertRegex(table, "on simulated timings: local size matters.*8x8 is best")

    def test_the_cpu_wins_against_slow_read_back_and_a_hanging_device(self):
        for machine, reason in (("slow-read-back", "times as long"), ("hanging", "it hung")):
            report = self.simulated(machine, f"tune {JOB}")
            self.assertIn("timings are simulated", report)
            self.assertRegex(report, f"opencl .*{reason}")
            self.assertNotIn("Chose opencl", report)

    def hanging(self):
        """Loading a library from a pipe that nobody writes to never returns."""
        os.mkfifo(self.folder / "driver")
        return {"PIXLANE_OPENCL_LIBRARY": str(self.folder / "driver")}

    def test_a_hang_ends_by_the_real_clock_too(self):
        report = self.pixlane_json("probe --json --driver-timeout 0.3", env=self.hanging())
        self.assertIn("it hung", report["opencl_failure"])

    def test_no_child_outlives_a_tuner_that_is_killed(self):
        process = self.start("probe --driver-timeout 500", env=self.hanging())
        child = None
        while process.poll() is None and not child:
            child = next((folder for folder in Path("/proc").glob("[0-9]*")
                          if self.state(folder)[1] == str(process.pid)), None)
        self.assertIsNotNone(child)
        process.send_signal(signal.SIGKILL)
        deadline = time.monotonic() + harness.HANG_SECONDS
        while self.state(child)[0] != "Z" and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertEqual(self.state(child)[0], "Z")

    @staticmethod
    def state(folder):
        """A process's state and its parent's id. One that has gone counts as a zombie."""
        try:
            return (folder / "stat").read_text().rpartition(")")[2].split()[:2]
        except OSError:
            return ["Z", ""]

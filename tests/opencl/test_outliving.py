"""A tuned job outlives its driver, and its profile, as a user of the program sees it."""

import json
import re
import resource
import signal
import tempfile
import time

import drivers
import harness

SOURCE = "-i test:scene --in-size 64x32"
STAGES = "-p format=gray,blur=3"
JOB = f"{SOURCE} {STAGES} --out-type pnm -o -"
FRAME_BYTES = len(b"P5\n64 32\n255\n") + 64 * 32
PATIENT = f"--driver-timeout {harness.HANG_SECONDS}"
ON_DEVICE = """opencl = yes
device = Vivante OpenCL Device
driver = OpenCL 1.1 (Vivante OpenCL Platform)
device-number = 0
cut = none
transfer = copy
item-pixels = 1
tiles = no
fusion = yes
local-size = default
kernel-sizes = 8x2"""


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def dump_no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Outliving(drivers.DriverTest):
    @classmethod
    def setUpClass(cls):
        cls.kernels = tempfile.TemporaryDirectory(prefix="pixlane-")
        cls.addClassCleanup(cls.kernels.cleanup)

    def setUp(self):
        super().setUp()
        self.env.update(self.pocl(), PIXLANE_OPENCL_LIBRARY=str(drivers.STANDIN),
                        POCL_CACHE_DIR=self.kernels.name)
        self.profile = self.cache / "pixlane/profile"

    def tune(self, job=JOB, version=None):
        """Turns the entries that the CPU's tuning leaves into ones for the stand-in."""
        self.pixlane(f"tune {job} --backend cpu --threads 1 --budget 1")
        text = self.profile.read_text().replace("opencl = no", ON_DEVICE)
        if version:
            text = re.sub("version = .*", f"version = {version}", text)
        self.profile.write_text(re.sub("check = .*", "check = none", text))

    def plan(self, job=JOB, **options):
        result = self.pixlane(f"plan {job} {PATIENT} --json", **options)
        return json.loads(result.stdout)["outputs"][0], result.stderr

    def require_device(self):
        plan, notes = self.plan()
        self.assertEqual((plan["backend"], notes), ("opencl", ""))

    def require_cpu_after_crash(self, env):
        self.assertIn("until it is tuned again", self.plan(env=env)[1])
        result = self.pixlane(f"run {JOB} --frames 3", env=env)
        self.assertIn("until it is tuned again", result.stderr)
        self.assertEqual(len(result.stdout), 3 * FRAME_BYTES)

    def test_a_hang_loses_no_frame(self):
        """A slow build may be taken for the hang here, which must end in the same way."""
        shared = f"{SOURCE} {STAGES},blur=5,motion -o a.y4m {STAGES},blur=5,motion,sobel -o b.y4m"
        twins = f"{SOURCE} {STAGES} -o a.y4m -o b.y4m"
        for job, env in ((f"{shared} --threads 3", {"STANDIN_FAULT_AFTER": "30"}),
                         (twins, {"STANDIN_FAULT_AT": "platform"})):
            def recordings(flags, env=None):
                result = self.pixlane(f"run {job} --frames 40 {flags}", env=env)
                return [(self.folder / name).read_bytes() for name in ("a.y4m", "b.y4m")], result

            expected, _ = recordings("--backend scalar")
            self.tune(job)
            got, result = recordings("--driver-timeout 1", {
                **env, "STANDIN_FAULT": "hang", "STANDIN_HANGS_AT_EXIT": "1"})
            self.assertTrue(got == expected)
            self.assertEqual(len(re.findall("the driver hung.*CPU takes over", result.stderr)), 1)

    def test_a_hang_of_a_named_device_is_an_error(self):
        env = {"STANDIN_FAULT": "hang", "STANDIN_FAULT_AFTER": "8", "STANDIN_HANGS_AT_EXIT": "1"}
        result = self.pixlane(f"run {JOB} --frames 40 --backend opencl --driver-timeout 1", env=env,
                              status=1)
        self.assertRegex(result.stderr, r"\Apixlane: OpenCL: the driver hung[^\n]*\n\Z")
        expected = self.pixlane(f"run {JOB} --frames 40 --backend scalar").stdout
        self.assertTrue(expected.startswith(result.stdout))
        self.assertEqual(len(result.stdout) % FRAME_BYTES, 0)

    def test_a_second_signal_ends_a_hung_process(self):
        env = {"STANDIN_FAULT": "hang", "STANDIN_FAULT_AT": "platform", "STANDIN_ANNOUNCE": "1"}
        for pause in (0.2, 0):
            process = self.start(f"run {JOB} --backend opencl --driver-timeout 80000", env=env)
            self.assertEqual(process.stderr.readline(), b"hanging\n")
            process.send_signal(signal.SIGINT)
            time.sleep(pause)
            process.send_signal(signal.SIGTERM)
            self.assertIn(-process.wait(harness.HANG_SECONDS), (signal.SIGINT, signal.SIGTERM))

    def test_after_a_crash_or_an_exit_the_cpu_runs_the_job(self):
        for fault in ("crash", "exit"):
            for where in ({"STANDIN_FAULT_AT": "platform"}, {"STANDIN_FAULT_AFTER": "20"}):
                self.tune()
                env = {"STANDIN_FAULT": fault, **where}
                self.pixlane(f"run {JOB} --frames 40 {PATIENT}", env=env, preexec_fn=dump_no_core,
                             status=1 if fault == "exit" else -signal.SIGSEGV)
                self.require_cpu_after_crash(env)
        self.tune()
        self.require_device()

    def test_a_driver_that_leaves_no_sign_is_known_by_its_second_death(self):
        self.tune()
        self.require_device()
        env = {"STANDIN_FAULT": "vanish", "STANDIN_FAULT_AFTER": "6"}
        for _ in range(2):
            self.pixlane(f"run {JOB} --frames 40 --threads 1 {PATIENT}", env=env, status=1)
        self.require_cpu_after_crash(env)

    def test_a_kill_is_no_crash_even_inside_the_driver(self):
        self.tune()
        for launches, how in ((5, signal.SIGKILL), (9, signal.SIGKILL), (13, signal.SIGABRT)):
            process = self.start(f"run {JOB} --frames 40 {PATIENT}", preexec_fn=dump_no_core, env={
                "STANDIN_FAULT": "hang", "STANDIN_FAULT_AFTER": str(launches),
                "STANDIN_ANNOUNCE": "1"})
            self.assertEqual(process.stderr.readline(), b"hanging\n")
            while process.poll() is None:  # PoCL's compiler swallows the first SIGABRT
                process.send_signal(how)
                time.sleep(0.05)
        self.require_device()

    def test_an_impatient_user_is_no_crash_even_twice_in_one_call(self):
        self.tune()
        for _ in range(2):
            process = self.start(f"run {JOB} --frames 40 {PATIENT}", env={
                "STANDIN_FAULT": "hang", "STANDIN_FAULT_AT": "platform", "STANDIN_ANNOUNCE": "1"})
            self.assertEqual(process.stderr.readline(), b"hanging\n")
            while process.poll() is None:
                process.send_signal(signal.SIGTERM)
                time.sleep(0.2)
        self.require_device()

    def test_a_build_gets_longer_than_other_calls(self):
        """On a slow machine a short timeout ends an earlier call, so a longer one is tried."""
        env = {"STANDIN_FAULT": "hang", "STANDIN_FAULT_AT": "build", "STANDIN_ANNOUNCE": "1"}
        for seconds in (0.5, 2, 8):
            result = self.pixlane(f"run {JOB} --backend opencl --driver-timeout {seconds}",
                                  status=1, env=env)
            if "hanging" in result.stderr:
                break
        self.assertIn(f"no answer for {8 * seconds:g} s", result.stderr)

    def test_a_device_that_stops_writing_is_caught(self):
        self.tune()
        expected = self.pixlane(f"run {JOB} --frames 150 --backend scalar").stdout
        result = self.pixlane(f"run {JOB} --frames 150 --threads 3 {PATIENT}",
                              env={"STANDIN_FAULT": "idle", "STANDIN_FAULT_AFTER": "12"})
        self.assertRegex(result.stderr, "a spot check found.*the CPU takes over")
        self.assertEqual(len(result.stdout), len(expected))
        self.assertTrue(result.stdout[112 * FRAME_BYTES:] == expected[112 * FRAME_BYTES:])

    def test_an_earlier_releases_entry_is_followed_with_or_without_a_caption(self):
        self.tune(version="0.0.9")
        for stages, words, size in ((STAGES, "pixlane 0.0.9 made", [8, 2]),
                                    (f"{STAGES},text=door", "without its caption", [16, 4])):
            plan, notes = self.plan(JOB.replace(STAGES, stages))
            self.assertEqual((plan["backend"], plan["chosen_by"]), ("opencl", "tuning"))
            self.assertEqual(plan["steps"][0]["local_size"], size)
            self.assertRegex(notes, rf"\Apixlane: [^\n]*{words}[^\n]*\n\Z")

    def test_a_job_runs_as_tuned_where_the_profile_cannot_be_written(self):
        env = {"PIXLANE_OPENCL_LIBRARY": "libabsent.so"}
        for flags, options in (("--profile /dev/null/profile", {}),
                               ("", {"preexec_fn": limit_files})):
            job = f"{JOB} --budget 1 {flags}"
            result = self.pixlane(f"run {job} --tune --frames 3", env=env, **options)
            self.assertEqual(len(result.stdout), 3 * FRAME_BYTES)
            self.assertEqual(result.stderr.count("The job runs as tuned"), 1)
            self.assertEqual(self.plan(f"{job} --tune", env=env, **options)[0]["chosen_by"],
                             "tuning")
            self.pixlane(f"tune {job}", env=env, status=1, **options)

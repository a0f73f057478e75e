"""Streams, batches, reports and failures on an OpenCL device."""

import re

import harness
from pictures import CommandTest, jpeg

STAGES = "-p format=gray,blur=3"
JOB = f"-i test:scene --in-size 64x32 --frames 30 {STAGES}"


class OnDevice(CommandTest):
    def setUp(self):
        super().setUp()
        if self.pixlane(f"plan {JOB} --backend opencl", status=None).returncode == 3:
            self.missing("an OpenCL device")

    def test_overlapped_and_batched_streams_give_the_bytes_of_the_cpu(self):
        self.write("in.mjpg", b"".join(jpeg(64, 32 + 16 * (i // 9 % 2), i) for i in range(30)))
        for job in (JOB, f"-i in.mjpg {STAGES} --out-type pnm"):
            expected = self.pixlane(f"run {job} --backend scalar -o -").stdout
            for way in ("--threads 1", "--threads 4", "--threads 2 --batch 7"):
                result = self.pixlane(f"run {job} --backend opencl {way} -v -o -")
                self.assertIn("back end opencl", result.stderr)
                self.assertTrue(result.stdout == expected, way)

    def test_plan_lists_kernels_sizes_and_transfers(self):
        job = f"plan {JOB} --backend opencl --local-size 16x4 --transfer mapped --batch 3"
        plan = self.pixlane_json(f"{job} --json")["outputs"][0]
        keys = ("backend", "chosen_by", "transfer", "batch", "upload_bytes", "readback_bytes")
        self.assertEqual([plan[key] for key in keys],
                         ["opencl", "flag", "mapped", 3, 64 * 32 * 2, 64 * 32])
        self.assertEqual({(step["backend"], *step["local_size"]) for step in plan["steps"]},
                         {("opencl", 16, 4)})
        self.assertRegex(self.pixlane(job).stdout, rb"blur .*global \d+x\d+, local 16x4")
        self.refused(f"plan {JOB} --backend opencl --local-size 9999x9999", 2, "limit")

    def test_bench_splits_the_time_and_compares_bandwidth(self):
        bench = self.pixlane_json(f"bench {JOB} --backend opencl --json")
        self.assertEqual((bench["backend"], bench["frames"]), ("opencl", 30))
        for key in ("upload_ms", "kernels_ms", "readback_ms", "bandwidth_gb_s",
                    "copy_bandwidth_gb_s"):
            self.assertGreater(bench[key], 0, key)

    def test_a_failure_in_mid_stream(self):
        self.env["PIXLANE_OPENCL_LIBRARY"] = str(harness.BUILD_DIR / "libvivante_standin.so")
        job = f"{JOB} --out-type pnm -o -"
        expected = self.pixlane(f"run {job} --backend scalar").stdout
        self.pixlane(f"tune {job} --backend opencl --local-size 16x4 --transfer copy --budget 600")
        plan = self.pixlane_json(f"plan {job} --json")["outputs"][0]
        self.assertEqual((plan["backend"], plan["chosen_by"]), ("opencl", "tuning"))
        self.assertRegex(self.pixlane(f"plan {job} --local-size 64x64").stderr,
                         r"\Apixlane: .*the CPU takes over\n\Z")
        for fault in ("refuse", "late"):
            env = {"STANDIN_FAULT": fault, "STANDIN_FAULT_AFTER": "20"}
            for threads in (1, 4):
                result = self.pixlane(f"run {job} --threads {threads} -v --events events", env=env)
                self.assertTrue(result.stdout == expected, fault)
                note, closing = re.findall("pixlane: .*", result.stderr)
                self.assertIn("the CPU takes over", note)
                self.assertIn("30 frames in, 30 out, 0 dropped", closing)
            self.refused(f"run {JOB} --backend opencl --threads 3 -o null:", 1, env=env)
        self.assertEqual(re.findall(rb'"event": "(.*?)"', self.read("events")),
                         [b"started", b"device-failed", b"stopped"] * 4)

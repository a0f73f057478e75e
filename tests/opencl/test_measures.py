"""The command line's measures and timings on a device, in batches and in overlapped streams."""

import json

import drivers
import harness

JOB = "-i test:scene --in-size 48x16 --in-format rggb8"
OUTPUTS = "-p isp,format=gray,stats,motion=2 -o measured.raw -p demosaic,format=gray -o plain.raw"


@harness.native_only
class Measures(drivers.DriverTest):
    def results(self, way):
        result = self.pixlane(f"run {JOB} --frames 9 {OUTPUTS} {way} -v --log -",
                              env=self.pocl())
        self.assertEqual("back end opencl" in result.stderr, "opencl" in way)
        log = [json.loads(line) for line in result.stdout.splitlines()]
        return log, [(self.folder / name).read_bytes() for name in ("measured.raw", "plain.raw")]

    def test_each_frame_has_its_own_measures(self):
        expected = self.results("--backend scalar --threads 1")
        self.assertEqual(len({str(frame["stats"]) for frame in expected[0]}), 9)
        self.assertGreater(len({str(frame["motion"]) for frame in expected[0]}), 2)
        for backend in ("cpu", "opencl"):
            for way in ("--threads 4", "--threads 1 --batch 4", "--threads 3 --batch 2"):
                self.assertEqual(self.results(f"--backend {backend} {way}"), expected, way)

    def test_bench_counts_reading_the_result(self):
        job = f"bench {JOB} --frames 1 -p demosaic,format=gray --backend opencl"
        bench = self.pixlane_json(f"{job} --json", env=self.pocl())
        self.assertGreater(bench["read_ms"], 0)
        parts = sum(bench[f"{part}_ms"] for part in ("decode", "stages", "encode", "read"))
        self.assertAlmostEqual(bench["median_ms"] / parts, 1, places=3)
        self.assertIn(b"reading the result", self.pixlane(job, env=self.pocl()).stdout)

"""What pixlane probe makes of the report in canned/report.c."""

import harness

CANNED = harness.BUILD_DIR / "tests/kernel_canned_pixlane"
JOB = "-i test:scene --in-size 96x64 -p flip=h"


class ClosingLine(harness.ProgramTest):
    def lines(self, arguments, **env):
        return self.pixlane(arguments, executable=CANNED, env=env).stdout.decode().splitlines()

    def device(self, arguments, **env):
        return self.pixlane_json(f"{arguments} --json", executable=CANNED, env=env)["opencl"][0]

    def test_without_a_job_it_has_the_best_size_of_the_probe(self):
        self.assertRegex(self.lines("probe")[-1], r"device 0: local size matters.* 64x1 is best\.")
        self.assertNotIn("job_local_size", self.device("probe"))

    def test_with_a_job_it_has_the_best_for_all_its_kernels_and_names_ties(self):
        device, job = self.lines(f"probe {JOB}")[-2:]
        self.assertNotIn("64x1", device)
        self.assertEqual(job, "  Verdict for the job: local size matters: the slowest takes 2.0 "
                              "times as long as the fastest, and 16x8 and 8x8 tie for best.")
        found = self.device(f"probe {JOB}")
        self.assertEqual([(found[key]["best"], found[key]["ties"])
                          for key in ("local_size", "job_local_size")],
                         [([64, 1], []), ([16, 8], [[8, 8]])])

    def test_a_busy_machine_is_said_to_be_busy(self):
        for arguments in ("probe", f"probe {JOB}"):
            self.assertIn("inconclusive: the machine is busy", self.lines(arguments, BUSY="1")[-1])
            self.assertTrue(self.device(arguments, BUSY="1")["local_size"]["busy"])
            self.assertFalse(self.device(arguments)["local_size"]["busy"])

"""The probe, the tuner and a device, each in a process of its own."""

import json

from package import PackageTest

NO_OPENCL = {"PIXLANE_OPENCL_LIBRARY": "none"}


class Measuring(PackageTest):
    def test_plans_follow_a_tuning_and_so_does_the_command_line(self):
        self.python("""
            import os, numpy as np, pixlane
            frame, pipeline = np.zeros((48, 64, 2), np.uint8), pixlane.Pipeline("blur=3", "yuyv")
            pipeline(frame)
            assert pipeline.plan.chosen_by == "default"
            report = pixlane.tune(frame, pipeline, budget=0.5)
            best = report.candidates[0]
            assert os.path.exists(report.profile) and best.median_ms > 0 and best.rejected is None
            assert all(other.rejected for other in report.candidates[1:])
            pipeline(frame)
            assert (pipeline.plan.chosen_by, pipeline.plan.backend) == ("tuning", best.backend)
            """, env=NO_OPENCL)
        plan = self.pixlane_json("plan -i test:bars --in-size 64x48 -p blur=3 --json",
                                 env=NO_OPENCL)
        self.assertEqual(plan["outputs"][0]["chosen_by"], "tuning")

    def test_no_opencl_is_a_finding(self):
        printed = self.python("import pixlane; print(*pixlane.probe()[2:])", env=NO_OPENCL)
        self.assertRegex(printed, r"OpenCL.* \(\)\n")

    def test_the_probe_leaves_the_driver_to_a_forked_child(self):
        printed = self.python("""
            import json, os, numpy as np, pixlane
            frame = np.zeros((32, 32), np.uint8)
            device, = pixlane.probe(frame, "blur=3", budget=1).devices
            if os.fork() == 0:
                pipeline = pixlane.Pipeline("motion", backend="opencl")
                pipeline(frame)
                assert pipeline.run(frame + 99).measures.motion.fired
                pipeline.reset()
                assert not pipeline.run(frame).measures.motion.fired
                assert pipeline.plan.device == device.name
                raise SystemExit(0)
            assert os.wait()[1] == 0
            print(json.dumps([device.verdict, [sweep.stage for sweep in device.sweeps],
                              [size.asked for size in device.sweeps[0].sizes]]))
            """, env=self.pocl())
        verdict, stages, sizes = json.loads(printed)
        self.assertIn(verdict, ("matters", "no-effect", "inconclusive"))
        self.assertEqual(stages, [None, None, "blur"])
        self.assertIn([1, 1], sizes)

    def test_ctrl_c_ends_a_tuning_and_saves_nothing(self):
        self.python("""
            import signal, numpy as np, pixlane
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.1)
                pixlane.tune(np.zeros((1500, 1500), np.uint8), "median=5", budget=3000)
            except KeyboardInterrupt:
                raise SystemExit(0)
            raise SystemExit(1)
            """, env={**NO_OPENCL, "PIXLANE_PROFILE": "profile"})
        self.assertFalse((self.folder / "profile").exists())

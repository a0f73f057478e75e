"""expr through plan, probe and tune, and on the stand-in for a GC2000."""

import functools
import re

import drivers
import gc2000

INPUT = "-i test:scene --in-size 64x8 --in-format gray --frames 2"
MOST_ESTIMATED = 480  # of 512; the rest finds the work-item's place


def window(reach):
    places = range(-reach, reach + 1)
    return "expr='(" + "+".join(f"(p[{x},{y}]^x)" for x in places for y in places) + ")/99'"


def largest(holds, low, high):
    """It holds at `low`, and not at `high`."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


class Listings(drivers.DriverTest):
    def test_plan_lists_each_value_with_its_range_and_lane(self):
        job = f"plan {INPUT} -p \"expr='wide = p*p*k; abs(p - 9) + wide / 70000':k=3\""
        listed = self.pixlane(f"{job} -v").stdout.decode()
        rows = {text: (int(low), int(high), int(lane)) for low, high, lane, text
                in re.findall(r"^ +(-?\d+) +(-?\d+) +(\d+)  (.*)$", listed, re.M)}
        self.assertEqual(rows["p"], (0, 255, 8))
        self.assertEqual(rows["abs(p - 9)"], (0, 246, 8))
        self.assertEqual(rows["p*p"][:2], (0, 65025))
        self.assertEqual(rows["p*p*k"], (0, 195075, 32))
        values, = self.pixlane_json(f"{job} -v --json")["outputs"][0]["values"]
        self.assertIn(values, listed)
        self.assertNotIn("lowest", self.pixlane(job).stdout.decode())

    def test_no_text_of_a_program_reaches_the_compiler(self):
        (self.folder / "zq.px").write_text(
            "# zq */ #include <zq>\nparam zq_k = -5..5\ntable zq_t = 1, 7, 3\nstate zq_s = p\n"
            "zq_v = zq_t[p] + image; zq_s += zq_k\n__kernel = zq_v; get_global_id = __kernel\n"
            "int = get_global_id + zq_s; v1 = int; v1\n")
        (self.folder / "plain.px").write_text(
            "param k = -5..5; table t = 1, 7, 3; state s = p; v = t[p] + image; s += k; v + s")
        self.pixlane(f"run {INPUT} --frames 1 -o zq.pgm")
        sent = []
        for program in ("zq.px:zq_k=-2", "plain.px:k=4"):
            sources = self.folder / str(len(sent))
            sources.mkdir()
            job = f"plan {INPUT} -p expr=@{program}:image=zq.pgm --source --json"
            env = {**self.oclgrind(gc2000=True), "STANDIN_SOURCES": str(sources),
                   "XDG_CACHE_HOME": str(sources)}
            statements, kernels = (
                "".join(self.pixlane_json(f"{job} {more}", env=env)["outputs"][0]["opencl_source"])
                for more in ("", "--backend opencl"))
            sent.append([path.read_text() for path in sorted(sources.glob("*.cl"))])
            self.assertIn("TABLE(", statements)
            self.assertIn("__kernel void px_expr", sent[-1][0])
            self.assertIn(sent[-1][0], kernels)
            self.assertNotIn("zq", statements + kernels + "".join(sent[-1]))
        self.assertEqual(sent[0], sent[1])


class OnAGc2000(drivers.DriverTest):
    def on_device(self, arguments, **options):
        """Gives the result, and the sources that the driver was sent."""
        sources = self.folder / str(len(list(self.folder.iterdir())))
        sources.mkdir()
        env = {**self.oclgrind(gc2000=True), "STANDIN_SOURCES": str(sources)}
        result = self.pixlane(f"{arguments} --driver-timeout 400", env=env, **options)
        return result, [path for path in sources.glob("*.cl")
                        if re.search(r"__kernel void px_\w*expr", path.read_text())]

    def test_a_program_that_is_too_large_is_never_sent(self):
        job = f'{INPUT} -p "{window(5)}"'
        result, sent = self.on_device(f"run {job} --backend opencl -o null:", status=3)
        self.assertRegex(result.stderr, r"needs about \d+ instructions.*split it")
        self.assertEqual(sent, [])
        result, sent = self.on_device(f"tune {job} --budget 2")
        self.assertRegex(result.stdout.decode(), r"opencl.*needs about \d+ instructions")
        self.assertEqual(sent, [])
        plan = self.pixlane_json(f"plan {job} --json", env=self.oclgrind(gc2000=True))["outputs"][0]
        self.assertEqual(plan["chosen_by"], "tuning")
        self.assertNotEqual(plan["backend"], "opencl")

    def test_stages_that_fit_only_apart_are_not_fused(self):
        stage = "expr='v = p;" + "v = (v * 5 + p) & 1023;" * 90 + "v & 255'"
        job = f'run {INPUT} -p "{stage},{stage}" -o -'
        result, sent = self.on_device(f"{job} --backend opencl")
        self.assertEqual(result.stdout, self.pixlane(f"{job} --backend scalar").stdout)
        self.assertEqual({path.read_text().count("& 1023") for path in sent}, {90})

    def test_the_largest_programs_that_are_sent_fit_by_llvms_count(self):
        """Each kind of step is repeated until the program is refused."""
        self.need("clang")
        kinds = [("gray", "v = (v * 5 + p) & 1023"), ("gray", "v = p * 99 / (v & 255)"),
                 ("gray", "v = (p + {i}) % (v | 64)"), ("gray", "v = sqrt(v * p)"),
                 ("gray", "v = v > p ? abs(v - 9) : p ^ {i}"), ("gray", "v = t[v ^ p]"),
                 ("gray", "v ^= p[{x},{y}]"), ("gray", "v ^= p[{x},{x}] + {i}"),
                 ("gray16", "v ^= p[{x},{y}]"), ("gray", "s = s + v >> 1; v = s ^ p")]
        for pixels, step in kinds:
            def job(count):
                steps = [step.format(i=i, x=i % 15 - 7, y=i // 15 % 15 - 7) for i in range(count)]
                state = "state s = p;" if "s = " in step else ""
                return (f"plan {INPUT} --in-format {pixels} -p \"expr='table t = 5, 200, 3, 77;"
                        f"{state} v = p ^ x; {';'.join(steps)}; v'\"")

            def estimate(count):
                listed = self.pixlane(f"{job(count)} -v").stdout.decode()
                return int(re.search(r"about (\d+) instructions", listed)[1])

            @functools.cache  # a second time, the program would come from its cache unsent
            def send(count):
                result, sent = self.on_device(f"{job(count)} --backend opencl", status=None)
                self.assertEqual(result.returncode, 0 if sent else 3, result.stderr)
                return sent

            def counted(count):
                return max(each.instructions for each in gc2000.estimate(send(count)))

            with self.subTest(step=step, pixels=pixels):
                count = largest(lambda count: estimate(count) <= MOST_ESTIMATED, 1, 240)
                self.assertLessEqual(counted(count), estimate(count))
                # In floats a program may fit though its estimate in integers does not.
                if send(count + 1):
                    self.assertFalse(send(4 * count))
                    self.assertLessEqual(counted(largest(send, count + 1, 4 * count)),
                                         MOST_ESTIMATED)


class Measuring(drivers.DriverTest):
    PROGRAM = "state s = p; s = (s + p[1,0]) / 2; s > k ? s : 0"
    JOB = f"{INPUT} -p \"expr='{PROGRAM}':k=30\""

    def test_probe_sweeps_the_kernel(self):
        report = self.pixlane_json(f"probe {self.JOB} --json --budget 400 --driver-timeout 400",
                                   env=self.pocl())
        swept, = [kernel for kernel in report["opencl"][0]["kernels"] if "expr" in kernel["kernel"]]
        self.assertGreater(len(swept["sizes"]), 5)
        self.assertEqual({size["failure"] for size in swept["sizes"]}, {None})

    def test_tune_tries_both_sides_and_its_choice_outlives_a_new_parameter(self):
        self.env.update(self.pocl())
        tuned = self.pixlane_json(f"tune {self.JOB} --json --budget 2 --driver-timeout 400")
        ways = tuned["outputs"][0]["candidates"]
        self.assertEqual({way["backend"] == "opencl" for way in ways}, {False, True})
        for old, new, chosen_by in (("=30", "=31", "tuning"), (">", "<", "default")):
            plan = self.pixlane_json(f"plan {self.JOB.replace(old, new)} --json")
            self.assertEqual(plan["outputs"][0]["chosen_by"], chosen_by)
        for program, chosen_by in ((self.PROGRAM, "tuning"), ("p + k", "default")):
            (self.folder / "saved.px").write_text(program)
            plan = self.pixlane_json(f"plan {INPUT} -p expr=@saved.px:k=9 --json")
            self.assertEqual(plan["outputs"][0]["chosen_by"], chosen_by)
        self.assertEqual(self.pixlane(f"run {self.JOB} -o -").stdout,
                         self.pixlane(f"run {self.JOB} -o - --backend scalar").stdout)

"""The quad variant: its bytes, and its estimated size and cost on a GC2000."""

import random
import re

import drivers
import gc2000
import gc2000_jobs
import harness

# Of 512. Mesa's compiler has needed up to 6% more than an estimate from LLVM.
MOST_INSTRUCTIONS = 480
FORMS = {path.stem: form[1] for path in (harness.SOURCE_DIR / "kernels").glob("*.cl")
         if (form := re.search(r"#pragma quads (\w+)", path.read_text()))}
# The largest products and sums that each kernel on floats can meet.
EXTREME_JOBS = [
    ("rggb16", 2, "demosaic=malvar:wb=1.99/1.01/1.5:ccm=5/5/5/-5/-5/-5/5/-5/4.97:gamma=0.4"),
    ("rgb24", 3, "sharpen=14.99,format=i420:range=full"),
    ("yuyv", 2, "format=gray,blur=7,gain=3.99,sobel"),
    ("gray16", 2, "\"expr='(p*8/(p[1,0]%9-4) + p*8%(p[0,1]-9) + sqrt(p*256) + p*256/3) & 65535'\""),
]


class Quads(drivers.DriverTest):
    def setUp(self):
        super().setUp()
        self.need("clang")

    def estimate(self, body):
        path = self.folder / "one.cl"
        path.write_text("__kernel void one(__global float4 *f, __global int4 *i, int n) {"
                        + body + "}")
        return gc2000.estimate([path])[0]

    def test_the_estimate_prices_what_a_gc2000_does(self):
        """The terms are loads, work and the store. An argument with an offset is two uniforms, so
        such a load costs 2."""
        for body, instructions in (
                ("f[0] = floor(f[1] * f[2] + f[3]);", 6 + 2 + 1),
                ("i[0] = i[1] * i[2] + i[3];", 6 + 8 + 1),
                ("f[0] = convert_float4(i[0]);", 1 + 4 + 1),
                ("f[0] = fabs(f[1].wzyx) * f[2];", 4 + 1 + 1),
                ("f[0] = (float4)(f[1].yzw, f[2].x);", 4 + 2 + 1),
                ("f[0] = f[1] * 3.0f + 5.0f;", 2 + 2 + 1)):
            self.assertEqual(self.estimate(body).instructions, instructions, body)
        self.assertTrue(self.estimate("while (n--) f[0] *= f[n];").loops)

    def simulator(self):
        """Oclgrind 21.10 takes true for 255 in the vector comparisons that its optimiser makes."""
        return {**self.oclgrind(gc2000=True), "STANDIN_SOURCES": str(self.folder),
                "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable"}

    def require_fitting_sources(self):
        """Gives the names of the quad kernels that have work on four floats."""
        paths = [path for path in self.folder.glob("*.cl") if "define QUADS 1" in path.read_text()]
        on_floats = []
        for path, estimate in zip(paths, gc2000.estimate(paths)):
            name = re.search(r"void px_(\w+)", path.read_text())[1]
            self.assertLessEqual(estimate.instructions, MOST_INSTRUCTIONS, name)
            self.assertFalse(estimate.loops, name)
            on_floats += [name] * (estimate.four_wide > 0)
        return on_floats

    def test_every_shape_is_clean_and_exact_on_a_gc2000_and_fits_it(self):
        launches = self.sweep("shapes 16 quads toward-zero", self.simulator())
        ran = {name for names, _, form in launches if form == "quads" for name in names}
        self.assertEqual(set(FORMS) - ran, set())
        on_floats = " ".join(self.require_fitting_sources())
        self.assertEqual([name for name, form in FORMS.items()
                          if form == "float" and name not in on_floats], [])

    def test_random_programs_are_clean_and_exact_on_a_gc2000_and_fit_it(self):
        result = self.tool("opencl_sweep programs 16 quads toward-zero", self.simulator())
        self.assertEqual((result.returncode, result.stderr[:3000]), (0, ""))
        self.assertGreater(len(re.findall("expr.* quads", result.stdout)), 15)
        self.assertGreater(self.require_fitting_sources().count("expr"), 3)

    def test_jobs_cost_what_was_recorded(self):
        self.oclgrind()
        for name, pixels, stages, _, recorded in gc2000_jobs.read_table()[1]:
            kernels = gc2000_jobs.kernels_of(harness.BUILD_DIR, "quads", pixels, stages)
            self.assertEqual({kernel.form for kernel in kernels}, {"quads"}, name)
            self.assertLessEqual(max(kernel.estimate.instructions for kernel in kernels),
                                 MOST_INSTRUCTIONS, name)
            self.assertAlmostEqual(gc2000_jobs.total(kernels) / float(recorded), 1, delta=0.05,
                                   msg=f"{name}: if this is meant, run gc2000_jobs.py --record")

    def test_a_warp_of_four_planes_fits_whatever_is_unrolled(self):
        self.oclgrind()
        kernels = gc2000_jobs.kernels_of(harness.BUILD_DIR, "quads", "bgra", "warp=turn=5")
        warp, = (kernel.estimate for kernel in kernels if kernel.name == "warp")
        self.assertLessEqual(warp.instructions, MOST_INSTRUCTIONS)

    def test_extreme_values_are_exact_on_pocl(self):
        """Half of each frame is noise, and half is black and white at random. The size leaves a
        part of a block in each direction."""
        env = {**self.pocl(), "PIXLANE_OPENCL_LIBRARY": str(drivers.STANDIN)}
        noise = random.Random(1)
        for pixels, pixel_bytes, stages in EXTREME_JOBS:
            half = 516 * 257 * pixel_bytes
            frame = noise.randbytes(half) + bytes(noise.choices((0, 255), k=half))
            (self.folder / "in.raw").write_bytes(frame)
            job = (f"-i in.raw --in-size 516x514 --in-format {pixels} -p {stages} "
                   "--out-type raw -o -")
            plan = self.pixlane(f"plan {job} --backend opencl", env=env).stdout.decode()
            self.assertEqual(plan.count("in quads"), plan.count(", global "), plan)
            self.assertTrue(self.pixlane(f"run {job} --backend opencl", env=env).stdout ==
                            self.pixlane(f"run {job} --backend scalar").stdout, stages)

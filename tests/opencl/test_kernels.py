"""Every kernel against scalar code, on PoCL and under Oclgrind, and the size of the lean ones."""

import re
import subprocess

import drivers

MOST_INSTRUCTIONS = 400
HEAVY_JOBS = [
    ("yuyv", "format=gray,blur=7,sobel,threshold=64"),
    ("gray", "sobel,gamma=2"),
    ("yuyv", "resize=14x8:filter=bilinear,format=rgb24"),
    ("nv12", "median=5,gain=1.2"),
    ("rgb24", "median=5"),
    ("bgra", "warp=turn=5"),
    ("rgb24", "sharpen=1,gamma=2"),
    ("rggb10p", "isp:ccm=1.6/-0.4/-0.2/-0.3/1.5/-0.2/-0.1/-0.5/1.6,format=nv12"),
]


def count_instructions(path):
    """An estimate: scalar LLVM instructions, with a built-in as one. Those that only name a value
    or widen a loaded one are left out."""
    module = subprocess.run(
        ["clang", "-cl-std=CL1.1", "-Xclang", "-finclude-default-header", "-target", "spir", "-O2",
         "-w", "-S", "-emit-llvm", "-o", "-", path], capture_output=True, check=True).stdout
    scalar = subprocess.run(["opt", "-passes=scalarizer", "-S"], input=module,
                            capture_output=True, check=True).stdout.decode()
    free = re.compile(r"= (phi|bitcast|zext|sext|alloca) |llvm\.lifetime")
    return sum(line.startswith("  ") and not free.search(line) for line in scalar.splitlines())


class Kernels(drivers.DriverTest):
    def require_small_sources(self):
        sizes = {}
        for path in self.folder.rglob("*.cl"):
            name = re.search(r"__kernel void px_(\w+)", path.read_text())[1]
            sizes[name] = max(sizes.get(name, 0), count_instructions(path))
        print("instructions:", *(f"{name} {size}," for name, size in sorted(sizes.items())))
        self.assertGreater(min(sizes.values()), 10)
        self.assertEqual({name: n for name, n in sizes.items() if n > MOST_INSTRUCTIONS}, {})
        return set(sizes)

    def test_every_kernel_equals_scalar_on_pocl(self):
        launches = self.sweep("kernels 1", self.pocl())
        self.assertTrue(any(len(names) > 1 for names, _, _ in launches))

    def test_lean_kernels_are_clean_on_a_gc2000_and_fit_it(self):
        self.need("clang")
        self.need("opt")
        self.sweep("shapes 1 unfused",
                   {**self.oclgrind(gc2000=True), "STANDIN_SOURCES": str(self.folder)})
        self.assertEqual(self.require_small_sources(), drivers.KERNELS)

    def test_the_fused_kernels_of_heavy_jobs_fit_a_gc2000(self):
        self.need("clang")
        self.need("opt")
        for number, (pixels, stages) in enumerate(HEAVY_JOBS):
            sources = self.folder / str(number)
            sources.mkdir()
            result = self.tool(f"opencl_sources lean {pixels} 34 18 {stages}",
                               {**self.oclgrind(gc2000=True), "STANDIN_SOURCES": str(sources)})
            self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("sobel_lookup", self.require_small_sources())

    def test_the_estimate_can_fail(self):
        self.need("clang")
        self.need("opt")
        path = self.folder / "long.cl"
        steps = "".join(f"p[{i}] = p[{i}] * p[{i + 7}] + 1;" for i in range(100))
        path.write_text(f"__kernel void long_one(__global int *p) {{ {steps} }}")
        self.assertGreater(count_instructions(path), MOST_INSTRUCTIONS)

    def test_tiles_are_clean_on_a_gc2000(self):
        launches = self.sweep("kernels 1 tiles mapped", self.oclgrind(gc2000=True))
        self.assertTrue(any(form == "tiled" for _, _, form in launches))

    def test_wide_kernels_are_clean(self):
        launches = self.sweep("kernels 8 batch", self.oclgrind())
        self.assertGreater(sum(pixels == 8 for _, pixels, _ in launches), len(launches) / 2)

    def test_oclgrind_finds_a_bad_kernel(self):
        result = self.tool("opencl_bad_kernel", self.oclgrind(gc2000=True))
        self.assertEqual(result.stdout, "ran\n")
        self.assertIn("Invalid write", result.stderr)
        self.assertIn("data race", result.stderr)

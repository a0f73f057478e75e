"""pixlane probe --kernel on PoCL. No verdict here depends on which size is fastest."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import harness

HALVE = (harness.SOURCE_DIR / "docs/examples/halve.cl").read_text()
STANDIN = harness.BUILD_DIR / "libvivante_standin.so"
PATIENT = "--driver-timeout 400"


class KernelTest(harness.ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copy(Path(__file__).with_name("kernels.cl"), self.folder)
        (self.folder / "halve.cl").write_text(HALVE)


class Usage(KernelTest):
    def test_mistakes_are_refused_without_a_driver(self):
        self.env["PIXLANE_OPENCL_LIBRARY"] = "no-such-library"
        (self.folder / "wide.cl").write_text(HALVE, encoding="utf-16")
        for arguments, status, words in [
                ("probe --global 4", 2, "--global needs --kernel"),
                ("probe --kernel halve.cl", 2, "--global 100x200"),
                ("run -i test:bars -o null: --pad", 2, "belongs to 'pixlane probe'"),
                ("probe --kernel halve.cl --global 4 -i test:bars", 2, "takes no job"),
                *((f"probe --kernel halve.cl --global {size}", 2, f"not '{size}'")
                  for size in ("0", "4x", "x4", "4,4", "1x2x3x4")),
                ("probe --kernel halve.cl --global 4294967297", 1, "past the limit"),
                ("probe --kernel halve.cl --global 4 --arg in:4 --arg %s", 2, "argument 2 (%s)"),
                ("probe --kernel halve.cl --global 4 --arg in:@no", 1, "(in:@no): No such file"),
                ("probe --kernel no.cl:name --global 4", 1, "no.cl: No such file"),
                ("probe --kernel wide.cl --global 4", 1, "UTF-8"),
                ("probe --kernel halve.cl --global 4", 3, "OpenCL")]:
            self.assertIn(words, self.pixlane(arguments, status=status).stderr)


class OnPocl(KernelTest):
    def setUp(self):
        super().setUp()
        icd = Path("/etc/OpenCL/vendors/pocl.icd")
        if not icd.exists() or not STANDIN.exists():
            self.missing("PoCL")
        self.env.update(OCL_ICD_VENDORS=str(icd))

    def probe(self, arguments, **options):
        return self.pixlane(f"probe {PATIENT} --budget 0.01 --kernel {arguments}", **options)

    def kernel(self, arguments, **options):
        report = json.loads(self.probe(f"{arguments} --json", **options).stdout)
        return report["opencl"][0]["kernels"][-1]

    def assert_sound(self, kernel):
        self.assertFalse(kernel["faults_at_some_sizes"])
        self.assertEqual([size for size in kernel["sizes"] if size["failure"]], [])
        self.assertEqual([kernel[key] for key in ("output_depends_on_size", "output_varies",
                                                  "writes_output")], [False, False, True])

    def test_the_manual_page(self):
        """The first command gets all the time it needs, so that it always has a best size."""
        page = (harness.SOURCE_DIR / "docs/your-kernel.md").read_text()
        (self.folder / "halve.cl").unlink()
        said = []
        for script in re.findall(r"```sh\n(.*?)```", page, re.DOTALL):
            options = f"{PATIENT} --budget {0.01 if said else 400}"
            program = f'pixlane() {{ {shlex.join(harness.COMMAND)} "$@" {options}; }}\n'
            done = subprocess.run(["sh", "-ec", program + script], cwd=self.folder, env=self.env,
                                  capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)
            said.append(done.stdout)
        plain, padded, scaled, mistaken = said
        self.assertEqual((self.folder / "halve.cl").read_text(), HALVE)
        self.assertEqual(len(HALVE.splitlines()), 5)

        times = {size: float(us) for size, us in re.findall(r"(\d+x\d+) +([\d.]+) us", plain)}
        self.assertIn("10x10", times)
        self.assertNotIn("16x16", times)
        self.assertRegex(plain, r"groups of up to \d+, preferred multiple \d+")
        self.assertRegex(plain, r"(?s)own choice, probably \d+x\d+.*40000 bytes.*device copies")
        closing = plain.splitlines()[-1]
        best = re.search(r"Verdict for halve: (?:.* fastest, and|.*The fastest was) (\d+x\d+)",
                         closing)
        self.assertEqual(times[best[1]], min(times.values()), closing)
        self.assertIn("\n    16x16 ", padded)
        self.assertNotRegex(plain + padded, "WARNING|left out|DIFFERS")
        kernels = json.loads(scaled)["opencl"][0]["kernels"]
        self.assertEqual([one["kernel"] for one in kernels],
                         ["memory-bound", "compute-bound", "scale"])
        self.assert_sound(kernels[-1])
        self.assertRegex(mistaken, r"(?s)OUTPUT DIFFERS.*THE OUTPUT CHANGES WITH THE LOCAL SIZE")

    def test_three_dimensions(self):
        kernel = self.kernel("kernels.cl:volume --global 20x30x10")
        self.assert_sound(kernel)
        self.assertEqual(kernel["global_size"], [20, 30, 10])
        self.assertIn([5, 5, 5], [size["asked"] for size in kernel["sizes"]])

    def test_local_memory_barriers_and_atomics(self):
        kernel = self.kernel("kernels.cl:sum --global 256 --arg in:1K --arg out:4 --arg local:1K")
        self.assert_sound(kernel)
        self.assertEqual([size["asked"] for size in kernel["sizes"]],
                         [None, *([1 << power] for power in range(9))])

    def test_a_required_size_is_the_only_one(self):
        kernel = self.kernel("kernels.cl:fixed --global 100x200")
        self.assertEqual([size["asked"] for size in kernel["sizes"]], [[10, 4]])
        self.assertTrue(kernel["size_is_required"])

    def test_each_launch_gets_its_file_and_numbers(self):
        (self.folder / "a:b c").write_bytes(b"a" * 8)
        self.assert_sound(self.kernel("kernels.cl:in_place --global 8 --arg 'inout:@a:b c' "
                                      "--arg int:-3 --arg int:8589934592 --arg float:0.25 "
                                      "--budget 0.3"))

    def test_a_prime_size_and_a_kernel_that_writes_nothing_are_explained(self):
        said = self.probe("kernels.cl:idle --global 101x199").stdout.decode()
        self.assertRegex(said, r"(?s)101x199 has few divisors.*To pad:.*--pad.*changed no buffer")

    def test_a_file_from_windows_with_a_header_beside_it(self):
        (self.folder / "in").mkdir()
        (self.folder / "in/two.h").write_text("#define TWO \\\r\n2\r\n")
        source = '// caf\u00e9\n#include "two.h"\n' + HALVE.replace("/ 2", "/ TWO")
        (self.folder / "in/a:b.cl").write_text(source.replace("\n", "\r\n"), encoding="utf-8-sig")
        kernel = self.kernel("in/a:b.cl --global 4x2")
        self.assertEqual((kernel["kernel"], kernel["bytes_moved"]), ("halve", 16))

    def test_mistakes_are_named(self):
        (self.folder / "bad.cl").write_text(HALVE.replace("/ 2", "/ %s\x1b[2J"))
        (self.folder / "plain.cl").write_text("int f(int a) { return a; }")
        for arguments, status, pattern in [
                ("bad.cl", 1, r"does not build\n[^\x1b]*:4:\d+: [^\x1b]*\Z"),
                ("plain.cl", 1, "no __kernel function"),
                ("kernels.cl", 2, "8 kernels, so name one: volume, sum, "),
                ("halve.cl:half", 2, "no kernel 'half'; the source has halve"),
                ("halve.cl --build-options -no-such", 2, "'-no-such'"),
                ("halve.cl --arg in:8 --arg out:8", 2, r"argument 3 \('int width'\) is missing"),
                ("kernels.cl:endless --arg out:8 --arg int:1", 2, "argument 2 .* takes only 1"),
                ("kernels.cl:idle --arg in:8 --arg int:1", 2, r"argument 2 \(int:1\)"),
                ("kernels.cl:sum", 2, r"none was given\): '__local int \*part' takes local"),
                ("kernels.cl:sum --arg in:32 --arg out:4 --arg local:1024M", 1, "local memory"),
                ("kernels.cl:fixed", 2, "requires groups of 10x4x1")]:
            self.assertRegex(self.probe(f"{arguments} --global 8", status=status).stderr, pattern)

    def test_writes_past_the_end_are_caught(self):
        unchecked = "kernels.cl:unchecked --global 6 --arg in:6"
        self.assertIn("past the end of argument 2 (out:5)",
                      self.probe(f"{unchecked} --arg out:5", status=1).stderr)
        self.assertIn("WARNING: THE KERNEL FAILS AT SOME LOCAL SIZES",
                      self.probe(f"{unchecked} --arg out:6 --pad").stdout.decode())
        sizes = self.kernel(f"{unchecked} --arg out:6 --pad")["sizes"]
        self.assertEqual([size["asked"] for size in sizes if size["failure"]], [[4], [8]])

    def test_a_crash_costs_only_its_size(self):
        crashes = "kernels.cl:crashes --global 6 --arg out:6"
        kernel = self.kernel(f"{crashes} --arg int:1")
        self.assertTrue(kernel["faults_at_some_sizes"])
        self.assertFalse(kernel["arguments_guessed"])
        sizes = kernel["sizes"]
        failures = {size["asked"][0]: size["failure"] for size in sizes[1:]}
        self.assertIn("crashed", failures.pop(1))
        self.assertEqual(failures, {2: None, 3: None, 6: None})
        self.assertIn("no local size: it crashed",
                      self.probe(f"{crashes} --arg int:0", status=1).stderr)

    def test_an_endless_kernel_is_stopped(self):
        """On a slow machine the build is stopped instead, with the same words."""
        result = self.probe("kernels.cl:endless --global 8 --arg out:2 --driver-timeout 1",
                            status=None)
        self.assertIn(result.returncode, (1, 3))
        self.assertIn("it hung", result.stderr)

    def test_within_the_limits_of_opencl_1_1_on_a_gc2000(self):
        gc2000 = {"PIXLANE_OPENCL_LIBRARY": str(STANDIN)}
        kernel = self.kernel("halve.cl --global 100x200", env=gc2000)
        self.assert_sound(kernel)
        self.assertEqual((kernel["max_group"], kernel["preferred_multiple"]), (176, 16))
        self.assertTrue(kernel["arguments_guessed"])
        self.assertIn("the global size is too large for the device",
                      self.probe("halve.cl --global 65537", env=gc2000, status=1).stderr)

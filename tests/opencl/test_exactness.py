"""The quad variant's floats give the same result in every rounding mode."""

import re

import numpy as np

import drivers
import exactness
import gc2000
import gc2000_jobs
import harness
from test_quads import FORMS

MATRIX = "ccm=4.999/4.999/4.999/-4.999/-4.999/-4.999/4.97/-4.97/4.97"
# Every kernel on floats, with its parameters at their limits and with all of their low bits in use.
JOBS = [
    ("rggb16", f"demosaic=malvar:wb=1.99/1.01/31.9:{MATRIX}:gamma=0.4"),
    ("rggb12p", f"demosaic=half:black=77:wb=0.03/1.01/31.9:{MATRIX}:gamma=9.9,"
                "format=i420:range=full"),
    ("rggb10p", "demosaic=bilinear:black=1021"),
    ("rggb16", "demosaic:defects=65533:shading=FLAT"),
    ("gray", "blur=7,sharpen=14.99,gain=-31.99:offset=2047,sobel"),
    ("gray", "median=3,median=5,erode=3,resize=1920x700:filter=bilinear,gain=0.99"),
    ("yuyv", "format=rgb565"),
    ("rgb24", "format=i444:matrix=709,format=rgb24"),
    # The first product just fits a float, and the second must be left to integers.
    ("gray", "expr='((p*p[1,0]*257 + 1 >> 3 & 127) + (p*p[0,1]*259 + 1 & 63)) * (p > 9)'"),
]
# The light that mosaic_levels leaves, and the weights of two rows.
MOST_WORD = {"demosaic": 32767, "blend_rows": 256}
FLOATS_C = (harness.SOURCE_DIR / "src/ops/expr/floats.c").read_text()
# OpenCL's Embedded Profile allows a division 3 units in the last place, and a square root 4.
# Rounding the next operation takes one more.
UNIT = 2.0 ** -23


def template(name):
    """One of expr's forms on floats, as Python statements that leave its result in v."""
    quoted = re.search(rf'{name}\]? = {{((?:\s*"[^"]*")+)', FLOATS_C)[1]
    text = "v = " + "".join(re.findall(r'"([^"]*)"', quoted)).replace(";\\n", "\n")
    text = re.sub(r"(?<=\d)f|\(float\)", "", text).translate(str.maketrans("@#~$", "abbv"))
    return text.replace("1.0 / ", "error / ").replace("sqrt(a)", "sqrt(a) * error")


def evaluate(name, a, b, error):
    names = {"a": a, "b": b, "error": error, "floor": np.floor, "fabs": np.abs, "sign": np.sign,
             "max": np.maximum, "sqrt": np.sqrt, "step": lambda edge, x: x >= edge}
    exec(template(name), names)
    return names["v"]


class Exactness(drivers.DriverTest):
    def test_no_kernel_rounds_whatever_its_pixels(self):
        self.need("clang")
        self.oclgrind()
        on_floats = set()
        flat = self.folder / "flat.pgm"
        flat.write_bytes(b"P5 2 1 255 \xf0\x20")
        for pixels, stages in JOBS:
            stages = stages.replace("FLAT", str(flat))
            for kernel in gc2000_jobs.kernels_of(harness.BUILD_DIR, "quads", pixels, stages):
                names = kernel.name.split("+")
                with self.subTest(stages=stages, kernel=kernel.name):
                    most_word = MOST_WORD.get(names[0], 65535)
                    if exactness.prove(kernel.module, kernel.values, most_word):
                        on_floats.update(names)
        wanted = {name for name, form in FORMS.items() if form == "float"} | {"expr"}
        self.assertEqual(wanted - on_floats, set(), "JOBS needs a job for these")

    def test_the_proof_fails_where_a_float_may_round(self):
        self.need("clang")

        def prove(value):
            path = self.folder / "one.cl"
            path.write_text("__kernel void one(__global uchar *p, int n) {"
                            "float4 v = (float4)((float)p[0], (float)p[1], (float)p[2], "
                            "(float)p[3]);"
                            f"vstore4(convert_uchar4({value}), 1, p); }}")
            gc2000.estimate([path])
            return exactness.prove(path.with_suffix(".ll").read_text(), {})

        self.assertGreater(prove("v * 65793.0f"), 0)
        for value in ("v * 65795.0f", "v * 65793.0f + 0.5f", "v / 3.0f", "v * 0.1f", "sqrt(v)",
                      "v + (float)n", "floor(v * 65793.0f) + fabs(v)",
                      "v * (float4)(1.0f, 1.0f, 1.0f, 65795.0f)"):
            self.assertRaises(exactness.Inexact, prove, value)

    def test_divisions_survive_the_error_that_opencl_allows(self):
        """Each multiple of each divisor, and the number before it, are the closest calls."""
        most = 1 << int(re.search(r"MOST_DIVIDEND = 1 << (\d+)", FLOATS_C)[1])
        counts = most // np.arange(1, most + 1)
        b = np.repeat(np.arange(1.0, most + 1), counts)
        multiples = b * (np.arange(1, len(b) + 1) - np.repeat(np.cumsum(counts) - counts, counts))
        for a, error in ((multiples, 1 - 4 * UNIT), (multiples - 1, 1 + 4 * UNIT)):
            quotient = a.astype(np.int32) // b.astype(np.int32)
            self.assertTrue((evaluate("plain_division", a, b, error) == quotient).all())
            self.assertTrue((evaluate("PX_EXPR_DIV", -a, b, error) == -quotient).all())
            self.assertTrue((evaluate("PX_EXPR_MOD", a, -b, error) == a - quotient * b).all())

    def test_square_roots_survive_it_too(self):
        roots = np.arange(1.0, 4096)
        for error in 1 - 5 * UNIT, 1 + 5 * UNIT:
            for a in roots * roots, roots * (roots + 1), roots * (roots + 2):
                self.assertTrue((evaluate("PX_EXPR_SQRT", a, None, error) == roots).all())

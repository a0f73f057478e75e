"""The source keeps its layers."""

import re
import unittest

from harness import SOURCE_DIR

SRC = SOURCE_DIR / "src"
# Each may include its own headers and those of the rows above it.
LAYERS = [["base", "vec"], ["image"], ["graph"], ["ops"], ["plan"], ["cpu", "opencl"], ["engine"],
          ["measure"], ["probe"], ["tune"], ["pipeline"], ["job", "selftest"]]
NAMELESS = ["graph", "cpu", "opencl", "engine", "measure", "probe", "tune", "pipeline"]
NAMELESS += ["job", "cli"]
# JSON keys and a family of formats, which are spelled as operations are.
COINCIDENCES = {'cli/info_camera.c: "format"', 'cli/describe.c: "format"', 'cli/list.c: "tensor"',
                'cli/log_line.c: "stats"', 'cli/log_line.c: "motion"', 'cli/log_line.c: "box"',
                'cli/log_line.c: "gain"', 'cli/compare/report.c: "format"'}


def allowed_modules():
    allowed = {"io": {"io", "base", "image"}, "cli": {"cli"}, "include": set(), "package": set()}
    below = set()
    for layer in LAYERS:
        allowed |= {module: below | {module} for module in layer}
        below = below | set(layer)
    allowed["vec"] |= {"base", "graph"}  # graph declares what a kernel's variant is
    allowed["job"] |= {"io"}
    allowed["engine"] |= {"io"}  # it reads the files that stages name, and hands the reader down
    return allowed


def sources(module):
    return [path for path in (SRC / module).rglob("*") if path.suffix in (".c", ".h")]


def code_of(path):
    return re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)


def includes(path):
    return re.findall(r'^\s*#\s*include "([^"]+)"', code_of(path), re.MULTILINE)


def module_of(includer, header):
    """None for a public or a generated header."""
    for found in (includer.parent / header, SRC / header):
        if found.exists() and found.parent != SRC / "include":
            return found.resolve().relative_to(SRC).parts[0]
    return None


class Layers(unittest.TestCase):
    def test_includes_point_down(self):
        allowed = allowed_modules()
        self.assertEqual({path.name for path in SRC.iterdir() if sources(path)}, set(allowed))
        wrong = [
            f"{path.relative_to(SRC)} includes {header}"
            for module in allowed
            for path in sources(module)
            for header in includes(path)
            if module_of(path, header) not in allowed[module] | {None}
        ]
        self.assertEqual(wrong, [])

    def test_the_command_line_uses_no_internal_symbol(self):
        users = [path.name for path in sources("cli") if re.search(r"\bpx_", code_of(path))]
        self.assertEqual(users, [])

    def test_nothing_but_the_planner_names_an_operation(self):
        names = re.findall(r"\bX\((\w+)\)", code_of(SRC / "ops/list.c"))
        self.assertIn("sobel", names)
        either = "|".join(names)
        naming = re.compile(rf'"({either})["=,]|\bpx_({either})_(op|kernel)\b|"ops/({either})/')
        wrong = [
            f"{path.relative_to(SRC)}: {found[0]}"
            for module in NAMELESS
            for path in sources(module)
            for found in naming.finditer(code_of(path))
        ]
        self.assertCountEqual(wrong, COINCIDENCES)

"""Programs written against release 0.1.0, whose header and examples are kept here unchanged."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import harness

HERE = Path(__file__).parent
RELEASED, CURRENT = HERE / "include", harness.SOURCE_DIR / "src/include"
HEADER = re.sub(r"/\*.*?\*/", "", (RELEASED / "pixlane.h").read_text(), flags=re.DOTALL)


def fields_of(body):
    """The names of a struct's members. Later releases may use the reserved ones."""
    if nested := re.search(r"struct \{(.*?)\} (\w+);", body, re.DOTALL):
        yield from (f"{nested[2]}.{name}" for name in fields_of(nested[1]))
        body = body.replace(nested[0], "")
    body = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", body)
    yield from (name for name in re.findall(r"(\w+)(?:\[\w+\])?[,;]", body) if name != "reserved")


def numbers_to_keep():
    for body, name in re.findall(r"typedef struct \w+ \{(.*?)\n\} (\w+);", HEADER, re.DOTALL):
        yield from (f"sizeof({name})", f"_Alignof({name})")
        for field in fields_of(body):
            yield from (f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})")
    yield from sorted(set(re.findall(r"\bPXL_\w+", HEADER)) - {"PXL_VERSION"})


class Interface(harness.ProgramTest):
    def compile(self, source, header_folder, *options):
        """With this build's compiler, so that each processor's layout is checked."""
        commands = json.loads((harness.BUILD_DIR / "compile_commands.json").read_text())
        compiler = shlex.split(commands[0]["command"])[0]
        done = subprocess.run([compiler, "-std=c11", "-Wall", "-Wextra", "-Werror", "-I",
                               header_folder, source, *options],
                              cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def output_of(self, *command):
        return subprocess.run([*harness.EMULATOR, *command], cwd=self.folder, env=self.env,
                              stdout=subprocess.PIPE, text=True, check=True).stdout

    def test_sizes_offsets_and_constants_are_the_same(self):
        numbers = list(numbers_to_keep())
        self.assertGreater(len(numbers), 700)
        lines = "".join(f'printf("{number} %lld\\n", (long long){number});\n' for number in numbers)
        (self.folder / "layout.c").write_text(
            f"#include <stdio.h>\n#include <pixlane.h>\nint main(void) {{\n{lines}}}\n")
        layouts = []
        for folder in (RELEASED, CURRENT):
            self.compile("layout.c", folder, "-o", "layout")
            layouts.append(self.output_of("./layout").splitlines())
        self.assertEqual(layouts[1], layouts[0])

    def test_functions_keep_their_types(self):
        """Declaring one again with another type is an error, and so is using one that is gone."""
        found = re.findall(r"^(?!typedef)(\w[\w *]*?\b(pxl_\w+)\([^;]*\);)", HEADER, re.MULTILINE)
        self.assertGreater(len(found), 80)
        uses = "".join(f"(void){name};\n" for _, name in found)
        (self.folder / "types.c").write_text(
            f"#include <pixlane.h>\nint main(void) {{\n{uses}}}\n"
            + "\n".join(declaration for declaration, _ in found))
        self.compile("types.c", CURRENT, "-fsyntax-only")

    def test_the_examples_build_unchanged_and_say_the_same(self):
        libraries = [harness.BUILD_DIR / "libpixlane.a", *os.environ["LIBRARIES"].split()]
        for name, arguments, last_line in [
                ("batch", ["cpu"], "the last frame went from 99 to 198"),
                ("detector", ["test:scene"], "frame 2: found at 640.0, 360.0"),
                ("threads", [], "the crops ended at 100 and 200")]:
            for folder in (RELEASED, CURRENT):  # an old binary, and old source built anew
                self.compile(HERE / f"examples/{name}.c", folder, *libraries, "-pthread", "-ldl",
                             "-o", name)
                self.assertEqual(self.output_of(f"./{name}", *arguments).splitlines()[-1],
                                 last_line)

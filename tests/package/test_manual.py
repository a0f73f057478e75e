"""The manual against the program's own tables."""

import re
import shlex
import shutil
import subprocess

import numpy as np
from PIL import Image

import harness

DOCS = harness.SOURCE_DIR / "docs"
PAGES = [harness.SOURCE_DIR / "README.md", *DOCS.glob("*.md")]


def table_rows(page, heading):
    """The cells of the first table under a heading."""
    section = (DOCS / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [line for line in section.splitlines() if line.startswith("|")][2:]
    return [[cell.strip() for cell in row.strip("|").split("|")] for row in rows]


class Manual(harness.ProgramTest):
    def test_stage_table(self):
        expected = []
        for stage in self.pixlane_json("list stages --json")["stages"]:
            for parameter in stage["parameters"] or [None]:
                row = [f"`{stage['name']}`", "", "", ""]
                if parameter:
                    default = "required" if parameter["required"] else parameter["default"] or ""
                    row[1:] = f"`{parameter['name']}`", parameter["values"], default
                expected.append(row)
        self.assertEqual([row[:4] for row in table_rows("stages.md", "Parameters")], expected)

    def test_format_table(self):
        listed = [name for row in table_rows("formats.md", "Names")
                  for name in re.findall(r"`([^`]+)`", row[0])]
        formats = self.pixlane_json("list formats --json")["formats"]
        self.assertCountEqual(listed, [entry["name"] for entry in formats])

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_readme_lists_every_page(self):
        for page in DOCS.glob("*.md"):
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())

    def test_readme_commands_run(self):
        """A test source stands in for the camera."""
        self.pixlane("run -i test:scene --frames 1 -o photo.jpg")
        commands = re.findall(r"^    pixlane (.*?)(?: +#.*)?$", PAGES[0].read_text(), re.MULTILINE)
        self.assertGreater(len(commands), 2)
        for command in commands:
            words = shlex.split(command.replace("/dev/video0", "test:scene"))
            self.pixlane(*words, *(["--budget", "1"] if words[0] == "tune" else []),
                         env={"PIXLANE_OPENCL_LIBRARY": "none"})

    def run_scripts(self, page):
        """As one script, with a test source for the camera and short budgets."""
        script = "".join(re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))
        program = f'pixlane() {{ {shlex.join(harness.COMMAND)} "$@" --budget 1; }}\n'
        done = subprocess.run(["sh", "-ec", program + script.replace("/dev/video0", "test:scene")],
                              cwd=self.folder, env={**self.env, "PIXLANE_OPENCL_LIBRARY": "none"},
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_the_first_job_runs_and_ends_tuned(self):
        self.assertIn("chosen by tuning", self.run_scripts("first-job.md"))
        for name in ("edges.jpg", "snapshot.jpg", "thumbnail.jpg"):
            self.assertTrue((self.folder / name).exists(), name)

    def test_the_job_with_three_outputs_runs(self):
        self.run_scripts("jobs.md")
        self.assertIn(b"--frame", (self.folder / "viewer").read_bytes())

    def test_the_geometry_commands_run(self):
        shutil.copy(harness.SOURCE_DIR / "tests/warp/fuzz_calibration.seeds/ros.yaml",
                    self.folder / "camera.yaml")
        self.run_scripts("geometry.md")
        with Image.open(self.folder / "road.jpg") as road:
            self.assertEqual(road.size, (400, 600))

    def test_each_stage_that_changes_the_look_has_a_true_picture(self):
        shown = re.findall(r"\(pictures/stages/(\w+)\.jpg\)<br>`([^`]+)`",
                           (DOCS / "stages.md").read_text())
        names = [stage["name"] for stage in self.pixlane_json("list stages --json")["stages"]]
        self.assertCountEqual([name for name, _ in shown] + ["stats", "motion", "tensor"], names)
        self.require_true_pictures("stages", shown)

    def test_the_drawing_page_is_true(self):
        shown = re.findall(r"\(pictures/drawing/(\w+)\.jpg\)<br>`([^`]+)`",
                           (DOCS / "drawing.md").read_text())
        self.assertEqual(len(shown), 6)
        self.require_true_pictures("drawing", shown)
        self.run_scripts("drawing.md")
        with Image.open(self.folder / "small.jpg") as small:
            self.assertLess(np.asarray(small)[20:60, 230:300].max(), 16)

    def require_true_pictures(self, folder, shown):
        shutil.copy(DOCS / "pictures/badge.png", self.folder)
        for name, stages in shown:
            sensor = "--in-format rggb8" if name in ("demosaic", "isp") else ""
            self.pixlane(f"run -i test:scene --in-size 240x135 --frames 1 {sensor} -p {stages} "
                         "--quality 80 -o now.jpg")
            with Image.open(self.folder / "now.jpg") as now, \
                    Image.open(DOCS / f"pictures/{folder}/{name}.jpg") as kept:
                difference = np.asarray(now, float) - np.asarray(kept, float)
            self.assertLess(abs(difference).mean(), 0.5, name)

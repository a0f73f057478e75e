"""What the modules of cases/ share: reading what their scripts recorded on the emulated board."""

import json
import os
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "build/board/tests"
DESKTOP = os.environ.get("PIXLANE_PROGRAM", ROOT / "build/desktop/pixlane")

BARS = [(255, 255, 255), (255, 255, 0), (0, 255, 255), (0, 255, 0),
        (255, 0, 255), (255, 0, 0), (0, 0, 255), (0, 0, 0)]


class BoardTest(unittest.TestCase):
    @property
    def folder(self):
        """Where this module's script ran."""
        return RESULTS / type(self).__module__.rpartition(".")[2]

    def text(self, name):
        return (self.folder / name).read_text()

    def log(self, name):
        return [json.loads(line) for line in self.text(f"{name}.log").splitlines()]

    def ended(self, name, status=0):
        """Checks a job's exit status, and gives its messages."""
        self.assertEqual(int(self.text(f"{name}.status")), status, self.text(f"{name}.err"))
        return self.text(f"{name}.err")

    def report(self, name):
        self.ended(name)
        return json.loads(self.text(f"{name}.out"))

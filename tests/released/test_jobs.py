"""Each line of jobs.txt is a job and the hash of the files that release 0.1.0 wrote for it."""

import hashlib
import re
import shutil
from pathlib import Path

import harness

HERE = Path(__file__).parent
# The log may gain keys. These are all that it has gained; without them its bytes are the release's.
ADDED_KEYS = re.compile(rb', "box": (null|{[^}]*})|, "wb": \[[^]]*]')


def hash_folder(folder):
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]


class Jobs(harness.ProgramTest):
    def test_released_jobs_write_the_same_files_and_log(self):
        lines = (HERE / "jobs.txt").read_text().splitlines()
        self.assertEqual(len(lines), 13)
        for number, line in enumerate(lines):
            expected, job = line.split(" ", 1)
            with self.subTest(job):
                folder = self.folder / str(number)
                folder.mkdir()
                shutil.copy(HERE / "camera.mjpg", folder)
                self.pixlane(f"run {job} --log log", cwd=folder)
                (folder / "log").write_bytes(ADDED_KEYS.sub(b"", (folder / "log").read_bytes()))
                self.assertEqual(hash_folder(folder), expected)

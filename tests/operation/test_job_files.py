"""--job: the words of a file, however it was saved."""

import json
import os
import shlex

from unattended import UnattendedTest

JOB = """# The door's "camera"
-i test:bars --in-size 64x48 --frames 1  # one picture
-p "resize=32x0,\\
text='a #1, é'" \\
    -o 'é 📷.pgm'
"""


class JobFiles(UnattendedTest):
    def test_every_way_to_save_it_gives_the_same_picture(self):
        def picture(job):
            self.write("job", job)
            self.pixlane("run --job job")
            return (self.folder / "é 📷.pgm").rename(self.folder / "seen").read_bytes()

        expected = picture("-i test:bars --in-size 64x48 --frames 1 -o é\\ 📷.pgm "
                           "-p resize=32x0,text=\\'a\\ \\#1,\\ é\\'")
        windows = JOB.replace("\n", "\r\n")
        for job in (JOB, windows, JOB.replace("\n", "\r"), "\ufeff" + windows, windows + "\x1a",
                    ("\ufeff" + windows).encode("utf-16-le"), ("\ufeff" + JOB).encode("utf-16-be"),
                    JOB.strip(), JOB.strip() + " \\", JOB.strip() + "\\", JOB.strip() + "\\\n",
                    JOB.replace('" \\\n', '" \\ \t\n'), JOB.replace('" \\\n', '"\\ \n'),
                    JOB.replace("  # one", " \\ # one"), JOB.replace(" --", "\t--")):
            self.assertEqual(picture(job), expected, job)

    def test_quoting_is_a_shells_and_nothing_is_expanded(self):
        for word in ("$HOME", "~", "*.c", "`id`", "a#b", "a;b", r"'a\b'", r'"a\b\\\""', r"a\ b",
                     "a'b'\"c\"", "'\"'", '"it\'s"', "'“a”'"):
            self.write("job", f"-i test:bars --in-size 8x8 --frames 1 -o {word}\n")
            report = self.pixlane_json("run --json --job job")
            self.assertEqual([report["outputs"][0]["output"]], shlex.split(word))

    def test_errors_name_the_line(self):
        for line, words in (("-p 'blur=3\n\n", "never closed"),
                            ("-p “blur=3”", "curly quote"), ("-p text=‘a b’", "curly quote"),
                            ("-p “blur=3”".encode("cp1252"), "curly quote"),
                            ("–frames 1", "long dash"), ("--frames\xa01", "no-break"),
                            ("--frmes 1", "mean '--frames'"), ("--frames x", "whole number"),
                            ("--frames", "needs a value"), ("-p blurr=3", "did you mean"),
                            ("--first blur=4", "blur"), ("pixlane run", "only options"),
                            ("--job job", "names no other"), ("a\0b", "not plain text"),
                            ("-o a -o b -p blur=3\n--frames 1", "after the last")):
            tail = line if isinstance(line, bytes) else line.encode()
            self.write("job", b"-i 'test:\\\r\nbars'\r\n# comment\r\n" + tail)
            message = self.pixlane("run --job job", status=2).stderr
            self.assertRegex(message, f"^pixlane: job, line 4: .*{words}.*\n$")

    def test_files_that_cannot_be_read(self):
        job = "-i test:bars\n#".ljust(256 << 10)
        self.write("job", job)
        self.pixlane("plan --job job")
        self.write("job", job + " ")
        for name, status, words in (("job", 2, "256 KiB"), ("/dev/zero", 2, "256 KiB"),
                                    ("none", 1, "No such file"), (".", 1, "directory")):
            self.assertIn(words, self.pixlane(f"run --job {name}", status=status).stderr)

    def test_other_commands_take_it_and_later_options_win(self):
        self.write("job", "-i test:bars --in-size 16x16 --frames 9 --events events -o a.pgm\n"
                          "--backend scalar")
        self.assertEqual(self.pixlane_json("bench --job job --frames 2 --json")["frames"], 2)
        job = (self.folder / "job").read_bytes()
        plan = self.pixlane("plan --job /dev/stdin --json", stdin=job)
        self.assertEqual(json.loads(plan.stdout)["outputs"][0]["backend"], "scalar")
        self.pixlane("tune --job job --budget 0.1")
        self.assertEqual(os.listdir(self.folder), ["job"])

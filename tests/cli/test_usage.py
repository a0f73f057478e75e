"""Options, help and the manual."""

import os
import re
import shlex

import harness
from pictures import CommandTest, jpeg, noise, size_of

TINY = "-i test:bars --in-size 32x16 --frames 1"
DOCS = harness.SOURCE_DIR / "docs"


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]+", text))


class Grammar(CommandTest):
    def test_output_options_belong_to_the_next_output(self):
        self.pixlane(f"run {TINY} -o a.ppm -p resize=8x4 -o b.ppm -o c.ppm")
        sizes = [size_of(self.folder / name) for name in self.files()]
        self.assertEqual(sizes, [(32, 16), (8, 4), (32, 16)])

    def test_they_may_follow_a_lone_output(self):
        self.pixlane(f"run {TINY} -p resize=8x4 --quality 30 -o a.jpg")
        self.pixlane(f"run {TINY} --quality 30 -o b.jpg -p resize=8x4")
        self.pixlane(f"run {TINY} -o c.jpg -p resize=8x4")
        self.assertEqual(self.read("a.jpg"), self.read("b.jpg"))
        self.assertNotEqual(self.read("a.jpg"), self.read("c.jpg"))

    def test_both_spellings_anywhere(self):
        spaced = self.pixlane(f"run {TINY} -p format=gray -o -")
        joined = self.pixlane("--frames=1 run --output=- --stages=format=gray --in-size=32x16 "
                              "--input=test:bars")
        self.assertEqual(len(spaced.stdout), 32 * 16)
        self.assertEqual(spaced.stdout, joined.stdout)

    def test_quiet_and_verbose(self):
        job = f"run {TINY} -p blur=3 -o null:"
        self.assertEqual(self.pixlane(f"{job} --quiet").stderr, "")
        self.assertRegex(self.pixlane(job).stderr, r"\Apixlane: 1 frame in, 1 out, 0 dropped, "
                                                   r"[\d.]+ frames/s, latency [^\n]*\n\Z")
        verbose = self.pixlane(f"{job} --verbose")
        self.assertRegex(verbose.stderr, r"\n +blur ")
        self.assertEqual(verbose.stdout, b"")

    def test_an_option_without_effect_gets_a_note(self):
        for option in ("--set gain=3", "--latest", "--local-size 8x8"):
            said = self.pixlane(f"run {TINY} {option} -o null:").stderr
            self.assertIn(f"{option.split()[0]} has no effect", said)

    def test_so_does_a_device_that_is_not_used(self):
        self.assertIn("--cl-device has no effect",
                      self.pixlane(f"run {TINY} --cl-device 3 -o null:").stderr)

    def test_closed_standard_streams_let_no_message_into_a_file(self):
        self.pixlane(f"run {TINY} --in-range full -o a.raw -o b.raw --log log",
                     preexec_fn=lambda: os.closerange(0, 3))
        self.assertEqual(self.read("a.raw"), self.read("b.raw"))
        self.assertNotIn(b"pixlane:", self.read("a.raw") + self.read("log"))
        self.refused(f"run {TINY} -o -", 1, "Bad file descriptor", preexec_fn=lambda: os.close(1))


class WrongUsage(CommandTest):
    def test_nearest_names(self):
        for arguments, meant in [
                ("rnu", "'run'"), ("list stagse", "'stages'"),
                (f"run {TINY} --qualty 3 -o a.jpg", "'--quality'"),
                (f"run {TINY} -threads 3 -o a.jpg", "'--threads'"),
                (f"run {TINY} --in_range=full -o a.jpg", "'--in-range'"),
                (f"run {TINY} --out-type jpg -o -", "'jpeg'"),
                (f"run {TINY} --backend scaler -o -", "'scalar'"),
                (f"run {TINY} --in-format yuvy -o -", "did you mean"),
                (f"run {TINY} -p rezise=8x8 -o -", "'resize'"),
                (f"run {TINY} -p resize=8x8:fliter=area -o -", "'filter'")]:
            with self.subTest(arguments):
                self.refused(arguments, 2, meant)

    def test_each_is_one_line_and_writes_nothing(self):
        for arguments, word in [
                ("", "--help"), ("list", "formats"), ("run -o a.jpg", "-i"), (f"run {TINY}", "-o"),
                (f"run {TINY} -o", "needs a value"), (f"run {TINY} -o --json", "needs a value"),
                (f"run {TINY} -o ''", "needs a value"),
                (f"run {TINY} -o a.jpg --json=1", "no value"),
                ("run -i a.jpg b.jpg c.jpg -o d.jpg", "quote a glob"),
                (f"run {TINY} -o a.jpg -o b.jpg -p blur=3", "before its -o"),
                (f"run {TINY} -o a.jpg -o b.jpg --quality 5", "--quality"),
                (f"run {TINY} -p blur=3 -o a.jpg -p sobel", "twice"),
                (f"run {TINY} -p blur=3 -p sobel -o a.jpg", "comma"),
                (f"run {TINY} -o a.jpg -o a.jpg", "twice"), (f"run {TINY} -o - --log -", "twice"),
                (f"run {TINY} -o a.raw -o ./a.raw", "twice"),
                (f"run {TINY} -o a.raw --log ./a.raw", "twice"),
                (f"run {TINY} -o - -o /dev/stdout", "twice"),
                (f"run {TINY} -o - --log /dev/stdout", "twice"),
                (f"run {TINY} --quality 101 -o a.jpg", "1 to 100"),
                (f"run {TINY} --threads 0 -o a.jpg", "1 to 256"),
                (f"run {TINY} --frames -1 -o a.jpg", "--frames"),
                (f"run {TINY} --frames 18446744073709551617 -o a.jpg", "--frames"),
                (f"run {TINY} --every nan -o a.jpg", "--every"),
                (f"run {TINY} --fps 1/0 -o a.jpg", "--fps"),
                (f"run {TINY} --in-size 8 -o a.jpg", "WxH"),
                (f"run {TINY} --in-size 0x8 -o a.jpg", "WxH"),
                (f"run {TINY} --start-number last -o %d.jpg", "next"),
                (f"run {TINY} --when motion -o a.jpg", "motion stage"),
                (f"run {TINY} -p \"text='a, motion'\" --when motion -o a.jpg", "motion stage"),
                (f"run {TINY} --hold 1 -o a.jpg", "--when"),
                (f"run {TINY} --backend cpu --local-size 8x8 -o a.jpg", "OpenCL"),
                (f"run {TINY} -p crop=64x64+0+0 -o a.jpg", "crop")]:
            with self.subTest(arguments):
                self.refused(arguments, 2, word)
                self.assertEqual(self.files(), [])

    def test_a_missing_back_end_is_status_3_even_with_nothing_to_compute(self):
        self.write("in.jpg", jpeg(16, 16))
        have = self.pixlane_json("--version --json")["cpu_backends"]
        lacking = "sse" if "neon" in have else "neon"
        self.refused(f"run -i in.jpg --backend {lacking} -o out.jpg", 3, lacking)
        self.refused("run -i in.jpg --backend opencl -o out.jpg", 3,
                     env={"PIXLANE_OPENCL_LIBRARY": str(self.folder / "none.so")})
        self.assertEqual(self.files(), ["in.jpg"])


class Manual(CommandTest):
    def test_the_manual_and_help_name_the_same_options(self):
        table = options_in(self.pixlane("--help").stdout.decode())
        self.assertGreater(len(table), 40)
        self.assertEqual(options_in((DOCS / "command-line.md").read_text()), table)
        self.assertEqual(options_in((DOCS / "pixlane.1").read_text().replace("\\-", "-")), table)

    def test_every_command_has_help_and_a_place_in_the_manual(self):
        for command in "run plan tune bench probe info compare list selftest".split():
            text = self.pixlane(command, "--help").stdout.decode()
            self.assertIn(f"Examples:\n  pixlane {command}", text)
            self.assertEqual(self.pixlane("help", command).stdout.decode(), text)
            self.assertIn(f"\n.B {command}\n", (DOCS / "pixlane.1").read_text())

    def test_the_examples_run(self):
        (self.folder / "shots").mkdir()
        self.write("photo.jpg", jpeg(64, 48))
        self.write("shots/a.jpg", jpeg(64, 48))
        self.write("dump.raw", noise(1920 * 1080 * 3 // 2))
        text = self.pixlane("--help").stdout.decode() + (DOCS / "command-line.md").read_text()
        examples = set(re.findall(r"^ *pixlane ((?:run|plan|bench) -i .*)", text, re.M))
        self.assertGreater(len(examples), 4)
        for example in examples:
            self.pixlane(*shlex.split(example.replace("/dev/video0", "test:bars")), "--frames", 1)
        self.assertEqual(size_of(self.folder / "small.jpg"), (480, 640))

    def test_lists(self):
        self.assertRegex(self.pixlane("--version").stdout, rb"\Apixlane \d+\.\d+\.\d+\n")
        stages = self.pixlane_json("list stages --json")["stages"]
        formats = self.pixlane_json("list formats --json")["formats"]
        for topic, entries, one in [("stages", stages, "resize"), ("formats", formats, "bggr10p")]:
            text = self.pixlane("list", topic).stdout.decode()
            self.assertIn(one, [entry["name"] for entry in entries])
            for entry in entries:
                self.assertRegex(text, rf"(?m)^{entry['name']} ")
        self.assertIsInstance(self.pixlane_json("list cameras --json")["cameras"], list)

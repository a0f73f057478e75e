"""SIGHUP with --job."""

import http.client
import json
import os
import re
import signal

import harness
from unattended import UnattendedTest, waiting

PIPED = "-i - --in-size 16x16 --in-format gray --events events\n"
CAMERA = "-i /dev/video0 --timeout 300 --events events\n"


class Reload(UnattendedTest):
    def begin(self, job, more=""):
        self.manager = self.systemd()
        self.write("job", job)
        self.process = self.start(f"run --job job {more}")

    def ready(self):
        self.assertEqual(self.manager.recv(99), b"READY=1")

    def reload(self, job, words="job is reloaded"):
        """Waits until the job is ready again, and has said `words`."""
        self.write("job", job)
        self.process.send_signal(signal.SIGHUP)
        self.assertRegex(self.manager.recv(99), rb"^RELOADING=1\nMONOTONIC_USEC=\d+$")
        self.ready()
        said = ""
        while "reloaded" not in said:
            line = self.process.stderr.readline().decode()
            self.assertTrue(line, said)
            said += line
        self.assertIn(words, said)

    def feed(self, count=1):
        self.process.stdin.write(bytes(256 * count))
        self.process.stdin.flush()

    def test_stages_change_together_and_no_frame_is_dropped(self):
        def job(level, second="expr=k:k={}"):
            return f"{PIPED} -p expr=k:k={level} -o a.raw\n-p {second.format(level)} -o b.raw"

        self.begin(job(0), "--json")
        self.feed()
        self.ready()
        for level in range(1, 21):
            self.feed(50)
            self.reload(job(level))
            self.reload(job(99, "crop=99x99+0+0"), "as it was")
        self.feed()
        report = json.loads(self.process.communicate()[0])
        self.assertEqual([report[key] for key in ("frames_in", "frames_out", "dropped")],
                         [1002, 1002, 0])
        first, second = ((self.folder / name).read_bytes() for name in ("a.raw", "b.raw"))
        levels = list(first[::256])
        self.assertEqual((len(levels), levels[0], levels[-1]), (1002, 0, 20))
        self.assertEqual(levels, sorted(levels))
        self.assertTrue(first == second)
        self.assertEqual(self.kinds().count("started"), 1)

    def test_a_bad_file_leaves_the_job_as_it_was(self):
        self.camera()
        self.begin(f"{CAMERA} --every 0.01 -o a.pgm")
        self.ready()
        for job, words in (("-p 'blur=3 -o a.pgm", "line 2: a quote"),
                           ("-p blurr=3 -o a.pgm", "line 2: unknown stage"),
                           ("", "needs an output"),
                           ("-o no/a.pgm", "make the folder"),
                           ("--quality 5 -o a.pgm", "for JPEG"),
                           ("-p overlay=no.pam -o a.pgm", "no.pam"),
                           ("-p crop=99x99+0+0 -o b.pgm", "crop"),
                           ("--events no/events -o a.pgm", "no/events")):
            self.reload(CAMERA + job, words)
        self.reload("-i /dev/video7 -o a.pgm", "/dev/video7")
        self.reload("# A comment, and another order.\n-o a.pgm --every 0.01 " + CAMERA)
        self.end(self.process)
        self.assertEqual(self.kinds(), ["started", "file-closed", "stopped"])

    def test_a_viewer_stays_through_new_stages_and_a_wrong_live_view(self):
        if "PIXLANE_HAS_HTTP" not in os.environ:
            self.skipTest("this build has no live view")
        self.camera()
        job, view = f"{CAMERA} --every 0.01", "-o http://127.0.0.1:0"
        self.begin(f"{job} {view}")
        self.ready()
        while not (found := re.search(rb"watch at \S+:(\d+)", self.process.stderr.readline())):
            self.assertIsNone(self.process.poll())
        viewer = http.client.HTTPConnection("127.0.0.1", int(found[1]),
                                            timeout=harness.HANG_SECONDS)
        self.addCleanup(viewer.close)
        viewer.request("GET", "/stream")
        stream = viewer.getresponse()
        for wrong in (f"--keep 1M {view}", f"--out-type png {view}", f"{view}x", f"{view} {view}"):
            self.reload(f"{job} {wrong}", "goes on as it was")
        self.reload(f"{job} -p resize=24x10 {view}")
        while b"\xff\xc0\0\x11\x08\0\x0a\0\x18" not in (line := stream.read(4096)):  # 24x10
            self.assertTrue(line)
        self.reload(f"{job} --quality 50 --no-signal lost {view}", "restarts")
        self.end(self.process)
        self.assertEqual(self.kinds(), ["started", "stopped"] * 2)

    def test_exposure_meters_from_a_new_black_level(self):
        def settles_at(exposure):
            lines = (self.folder / "log").read_text().split("\n")[-2:-1]
            return lines and abs(json.loads(lines[0])["exposure"] / exposure - 1) < 0.15

        self.camera("sensor=reciprocal modes=RG10:32x48@30 even=1 light=0:1000 black=100")
        job = f"{CAMERA} --every 0.002 --log log --auto-exposure 0.2 --in-format rggb10"
        self.begin(f"{job} -p isp:black=1 -o null:")
        self.ready()
        self.until(lambda: (self.folder / "log").exists() and settles_at(93))
        self.reload(f"{job} -p isp:black=102 -o null:")
        self.until(lambda: settles_at(176))  # black no longer counts as half of the level
        self.end(self.process)
        self.assertEqual(self.kinds().count("started"), 1)

    def test_a_restart_overwrites_nothing(self):
        self.camera()
        job = f"{CAMERA} --log log --every 0.02 -o a.y4m -o f%d.pgm"
        self.begin(job)
        self.ready()
        self.reload(f"{job} -p resize=8x8 -o small.pgm", "restarts")
        self.end(self.process)
        self.assertEqual(waiting(self.manager), ["STOPPING=1"])
        frames = len((self.folder / "log").read_text().splitlines())
        clips = [(self.folder / name).read_bytes() for name in ("a.y4m", "a-2.y4m")]
        self.assertEqual(sum(clip.count(b"FRAME\n") for clip in clips), frames)
        self.assertEqual(len(list(self.folder.glob("f*.pgm"))), frames)
        self.assertTrue((self.folder / "small.pgm").exists())
        self.assertEqual([(event["event"], event.get("reason")) for event in self.events()
                          if event["event"] != "file-closed"],
                         [("started", None), ("stopped", "reloaded"), ("started", None),
                          ("stopped", None)])

    def test_what_only_the_camera_can_refuse_brings_back_the_latest_good_job(self):
        self.camera()
        self.begin(f"{CAMERA} --every 0.01 -o a.pgm")
        self.ready()
        self.reload(f"{CAMERA} --every 0.01 -p resize=8x8 -o a.pgm")
        for wrong in ("--set nothing=1", "--in-size 32x24 -p crop=99x99+0+0"):
            self.reload(f"{CAMERA} {wrong} -o a.pgm", "restarts")
            self.assertRegex((self.folder / "a.pgm").read_bytes(), rb"^P5\s8 8\s")
            while b"starts again as it was" not in self.process.stderr.readline():
                self.assertIsNone(self.process.poll())
        self.end(self.process)

    def test_a_file_that_a_stage_names_is_read_again(self):
        self.camera()
        self.write("level.px", "7")
        job = f"{CAMERA} --every 0.01 -p format=gray:range=full,expr=@level.px -o a.pgm"
        self.begin(job)
        self.ready()
        self.write("level.px", "200")
        self.reload(job, "restarts")
        self.assertEqual((self.folder / "a.pgm").read_bytes()[-1], 200)
        self.end(self.process)

    def test_a_job_that_waits_for_its_camera_can_be_replaced(self):
        self.camera("absent=1000000")
        self.begin(f"{CAMERA} --reconnect -o a.pgm")
        self.ready()
        self.reload("-i test:bars --frames 999999999 --in-size 16x16 -o null:", "restarts")
        self.end(self.process)

    def test_a_restart_that_would_break_a_pipe_is_refused(self):
        self.begin(f"{PIPED} -o a.raw")
        self.feed()
        self.ready()
        self.reload(f"{PIPED} -o b.raw", "break the job's pipe")
        self.feed()
        self.process.communicate()
        self.assertEqual(len((self.folder / "a.raw").read_bytes()), 512)

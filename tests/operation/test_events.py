"""--events, --on-event and the messages to systemd."""

import json
import os
import resource
import signal
import subprocess
import time

import harness
from unattended import UnattendedTest, waiting

BARS = "run -i test:bars --in-size 16x16 --in-format gray"
PIPED = "run -i - --in-size 16x16 --in-format gray --fps 10 --threads 1"
DARK, LIGHT = bytes(256), b"\xff" * 256


def flicker(count):
    return (LIGHT + DARK) * (count // 2)


class EventsFile(UnattendedTest):
    def test_lines_are_appended_after_a_torn_one(self):
        self.write("events", '{"event": "sta')
        before = time.time()
        self.pixlane(f"{BARS} --frames 3 --events events -o null:")
        torn, *lines = (self.folder / "events").read_text().splitlines()
        started, stopped = map(json.loads, lines)
        self.assertEqual((torn, started["event"]), ('{"event": "sta', "started"))
        self.assertEqual((stopped["event"], stopped["failed"]), ("stopped", False))
        self.assertTrue(before <= started["wall_clock"] <= stopped["wall_clock"] <= time.time())

    def test_each_numbered_still_is_announced_in_valid_json(self):
        name = b'a"\\\n\xff\xc3\xa9\xed\xa0\x80\xf0\x9f\x93\xb7\xe2\x82'
        self.pixlane(*BARS.split(), "--frames", 2, "--events", "events", "-o", "latest.pgm",
                     "-o", os.fsdecode(name + b"%d.pgm"))
        self.assertEqual(self.kinds(), ["started", *["file-closed"] * 3, "stopped"])
        self.assertEqual(self.events()[3]["path"], "latest.pgm")
        spelled = 'a"\\\n\ufffd\xe9\ufffd\ufffd\ufffd\U0001f4f7\ufffd\ufffd'
        self.assertEqual([(event["output"], event["path"]) for event in self.events()[1:3]],
                         [(spelled + "%d.pgm", f"{spelled}{n}.pgm") for n in (1, 2)])

    def test_motion_ends_after_a_second_or_the_hold(self):
        scene = DARK * 3 + flicker(6) + DARK * 5 + flicker(2) + DARK * 15 + flicker(4)
        for hold, bursts in (("", 2), ("--when motion --hold 2", 1)):
            result = self.pixlane(f"{PIPED} -p motion=20 {hold} -o null: --events -", stdin=scene)
            self.assertEqual([json.loads(line)["event"] for line in result.stdout.splitlines()],
                             ["started", *["motion-start", "motion-end"] * bursts, "stopped"])

    def test_a_camera_that_comes_late_and_is_unplugged(self):
        self.camera("absent=2 script=ggu replug=YUYV:64x48@30")
        self.pixlane("run -i /dev/video0 --reconnect --frames 4 --events events -o null:")
        self.assertEqual(self.kinds(), ["started", *["camera-lost", "camera-back"] * 2, "stopped"])
        self.assertEqual(self.events()[3]["input"], "/dev/video0")
        self.assertIn("unplugged", self.events()[3]["reason"])

    def test_failures_have_their_reasons(self):
        self.camera("script=gu")
        self.pixlane("run -i /dev/video0 --events camera -o null:", status=1)
        self.assertEqual(self.kinds("camera"), ["started", "camera-lost", "stopped"])
        for optional, status in (("--optional", 0), ("", 1)):
            self.write("events", "")
            self.pixlane(f"{BARS} --frames 9 --events events -o null: {optional} --out-type raw "
                         "-o /dev/full", status=status)
            _, failed, stopped = self.events()
            self.assertEqual((failed["event"], failed["output"]), ("output-failed", "/dev/full"))
            self.assertIn("No space", failed["reason"])
            self.assertEqual(stopped["failed"], status == 1)

    def test_rotation_and_a_full_disk_lose_no_line(self):
        path = self.folder / "events"
        process = self.start(f"{PIPED} -p motion=20 --events events -o -")

        def feed(frames):
            process.stdin.write(frames)
            process.stdin.flush()
            process.stdout.read(len(frames))

        def limit_files(size):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        burst = flicker(2) + DARK * 12
        feed(DARK + burst)
        path.rename(self.folder / "events.1")
        feed(burst)
        self.assertEqual(self.kinds("events.1"), ["started", "motion-start", "motion-end"])
        self.assertEqual(self.kinds(), ["motion-start", "motion-end"])
        path.write_bytes(b"")  # logrotate's copytruncate
        limit_files(100)
        feed(burst * 2)
        self.assertEqual(self.kinds(), ["motion-start"])
        limit_files(resource.RLIM_INFINITY)
        self.assertEqual(self.end(process)[1].count("cannot write events"), 1)
        self.assertEqual(self.kinds(), [*["motion-start", "motion-end"] * 2, "stopped"])

    def test_a_pipe_without_a_reader_holds_nothing_up(self):
        os.mkfifo(self.folder / "fifo")
        result = self.pixlane(f"{BARS} --frames 5 --events fifo -o null: --json")
        self.assertEqual(json.loads(result.stdout)["frames_out"], 5)
        self.assertIn("nobody reads", result.stderr)

    @harness.unsanitised_only
    def test_a_stalled_disk_holds_up_no_frame_of_a_camera(self):
        self.camera()
        stall = [self.need("strace"), "-fo", os.devnull, "-P", self.folder / "events",
                 "--seccomp-bpf", "-e", "trace=write", "-e", "inject=write:delay_enter=999s",
                 "-E", "LD_PRELOAD=" + self.env.pop("LD_PRELOAD")]
        job = "run -i /dev/video0 -p resize=2x2 --events events -o f%d.pgm"
        with subprocess.Popen([*stall, harness.PROGRAM, *job.split()], cwd=self.folder,
                              env=self.env, stderr=subprocess.PIPE,
                              start_new_session=True) as process:
            try:
                self.until((self.folder / "f1100.pgm").exists)  # more events than can wait
                self.assertEqual(self.events(), [])
            finally:
                os.killpg(process.pid, signal.SIGKILL)
            self.assertEqual(process.stderr.read().count(b"events are lost"), 1)

    def test_names_that_cannot_work_are_refused(self):
        self.write("in.pgm", b"P5 16 16 255\n" + DARK)
        for options, status, words in (("--events in.pgm -o a.pgm", 2, "overwrite an input"),
                                       ("--events a.pgm -o a.pgm", 2, "twice"),
                                       ("--events - -o -", 2, "twice"),
                                       ("--events a --log a -o null:", 2, "a file each"),
                                       ("--events no/events -o a.pgm", 1, "make the folder")):
            self.assertIn(words, self.pixlane(f"run -i in.pgm {options}", status=status).stderr)
        self.pixlane("plan -i in.pgm --events events")
        self.assertEqual(os.listdir(self.folder), ["in.pgm"])


class Program(UnattendedTest):
    def test_it_gets_the_lines_in_order_and_leaves_the_frames_alone(self):
        self.write("a b;c", "#!/bin/sh\ncat >>heard; echo noise; exit 3\n", 0o755)
        job = f"{BARS} --frames 3 -o - -o f%d.pgm"
        result = self.pixlane(f"{job} --events events --on-event './a b;c'")
        self.assertEqual(self.events("heard"), self.events())
        self.assertEqual(len(self.events()), 5)
        self.assertEqual(result.stdout, self.pixlane(job).stdout)
        self.assertEqual((result.stderr.count("noise"), result.stderr.count("status 3")), (5, 1))

    def test_a_missing_one_is_mentioned_once(self):
        result = self.pixlane(f"{BARS} --frames 3 -o null: --on-event 'sh -c x' --json")
        self.assertEqual(result.stderr.count("cannot run it"), 1)
        self.assertEqual(json.loads(result.stdout)["frames_out"], 3)

    def test_frames_flow_while_it_hangs_and_it_hears_of_a_stop(self):
        os.mkfifo(self.folder / "gate")
        self.write("hook", '#!/bin/sh\nread -r line; echo "$line" >>heard\n'
                           "case $line in *started*) read -r line <gate; esac; exit 0\n", 0o755)
        process = self.start(f"{BARS} --frames 999999999 -o - --on-event ./hook")
        with open(self.folder / "gate", "wb"):
            self.assertEqual(len(process.stdout.read(1 << 18)), 1 << 18)
        self.end(process)
        self.assertEqual(self.kinds("heard"), ["started", "stopped"])


class Systemd(UnattendedTest):
    def test_the_watchdog_is_fed_only_while_frames_arrive(self):
        manager = self.systemd(WATCHDOG_USEC="4")
        process = self.start(f"{PIPED} -o -")
        for expected in (["WATCHDOG=1", "READY=1"], ["WATCHDOG=1"]):
            time.sleep(0.05)
            self.assertEqual(waiting(manager), [])
            process.stdin.write(DARK)
            process.stdin.flush()
            self.assertEqual([manager.recv(99).decode() for _ in expected], expected)
        self.end(process)
        self.assertEqual(waiting(manager), ["STOPPING=1"])

    def test_a_stalled_output_starves_it(self):
        manager = self.systemd(WATCHDOG_USEC="4")
        process = self.start("run -i test:bars --frames 999999999 --threads 2 -o -")
        self.assertEqual(manager.recv(99), b"WATCHDOG=1")
        process.stdout.read(1)
        waiting(manager)
        time.sleep(0.1)
        self.assertEqual(waiting(manager), [])

    def test_skipped_frames_feed_it_unless_it_watches_another_process(self):
        manager = self.systemd(f"@pixlane-test-{os.getpid()}", WATCHDOG_USEC="4")
        for watched, feeds in (({}, 4), ({"WATCHDOG_PID": "1"}, 0)):
            self.pixlane(f"{PIPED} --every 100 -o null:", stdin=DARK * 4, env=watched)
            self.assertCountEqual(waiting(manager),
                                  ["READY=1", "STOPPING=1", *["WATCHDOG=1"] * feeds])

    def test_waiting_for_a_camera_is_progress(self):
        self.camera("absent=1000000")
        manager = self.systemd(WATCHDOG_USEC="4")
        process = self.start("run -i /dev/video0 --reconnect -o null:")
        self.assertEqual([manager.recv(99) for _ in range(3)],
                         [b"WATCHDOG=1", b"READY=1", b"WATCHDOG=1"])
        self.end(process)

    @harness.unsanitised_only
    def test_tuning_is_progress(self):
        manager = self.systemd(WATCHDOG_USEC="4", PIXLANE_OPENCL_LIBRARY="none")
        process = self.start(f"{BARS} --frames 999999999 -p blur=3 --tune -o null:")
        self.assertEqual([manager.recv(99)[:14] for _ in range(3)],
                         [b"WATCHDOG=1", b"WATCHDOG=1", b"EXTEND_TIMEOUT"])
        self.end(process)

    def test_a_job_that_cannot_work_is_never_ready(self):
        manager = self.systemd()
        self.pixlane(f"{BARS} -p crop=99x99+0+0 -o null:", status=2)
        self.assertEqual(waiting(manager), ["STOPPING=1"])

    def test_without_a_job_file_a_hang_up_stops_the_job(self):
        manager = self.systemd()
        process = self.start(f"{BARS} --frames 999999999 -o null:",
                             preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
        self.assertEqual(manager.recv(99), b"READY=1")
        process.send_signal(signal.SIGHUP)
        self.assertEqual(process.wait(harness.HANG_SECONDS), 0)
        self.assertEqual(waiting(manager), ["STOPPING=1"])

"""Recording from the command line, with FFmpeg as the player."""

import collections
import json
import os
import re
import shlex
import signal
import struct
import subprocess
import time

import harness

SMALL = "-i test:scene --in-size 64x48 --fps 25"
RAW = "-i - --in-format gray --in-size 8x8"


def chunks(data, start=0, end=None):
    """Each chunk as (id, where its data starts, size). Every size must be exact."""
    end = len(data) if end is None else end
    while start < end:
        name, size = struct.unpack_from("<4sI", data, start)
        if name in (b"RIFF", b"LIST"):
            yield data[start + 8:start + 12], start + 8, size
            yield from chunks(data, start + 12, start + 8 + size)
        else:
            yield name, start + 8, size
        start += 8 + size + size % 2
    assert start == end


def pictures(avi):
    return [avi[at:at + size] for name, at, size in chunks(avi) if name == b"00dc" and size]


def signed(jpeg, number):
    """With a comment, which makes it unlike others and would not survive a new encoding."""
    return jpeg.replace(b"\xff\xdb", b"\xff\xfe\0\4%02d\xff\xdb" % number, 1)


class RecordingTest(harness.ProgramTest):
    def read(self, name):
        return (self.folder / name).read_bytes()

    def make(self, name, size=1000, age=0):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(size))
        os.utime(path, (time.time() - age,) * 2)

    def files(self):
        return sorted(os.path.relpath(os.path.join(folder, name), self.folder)
                      for folder, _, names in os.walk(self.folder) for name in names)

    def played(self, name, *options, stdin=None):
        """The time of each frame that FFmpeg decodes, in ms."""
        command = [self.need("ffprobe"), "-v", "error", *options, "-show_entries", "frame=pts_time",
                   "-of", "json", name]
        result = subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True,
                                check=True)
        return [round(float(frame["pts_time"]) * 1000)
                for frame in json.loads(result.stdout)["frames"]]

    def times_read(self, name):
        log = self.pixlane(f"run -i {name} -o null: --log -").stdout
        return [round(json.loads(line)["timestamp"] * 1000) for line in log.splitlines()]

    def jpegs(self, count):
        data = self.pixlane(f"run {SMALL} --frames {count} --out-type jpeg -o -").stdout
        return [part + b"\xff\xd9" for part in data.split(b"\xff\xd9")[:-1]]

    def start_camera(self, camera, command):
        if "PIXLANE_FAKE_DRIVERS" not in os.environ:
            self.skipTest("this build has no cameras")
        return self.start(command, env={
            "LD_PRELOAD": os.environ["PIXLANE_FAKE_DRIVERS"], "FAKE_video0": camera,
            "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":verify_asan_link_order=0"})

    def wait_for(self, condition):
        deadline = time.monotonic() + harness.HANG_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)


class Avi(RecordingTest):
    def test_dropped_frames_keep_their_time_in_a_file_and_a_pipe(self):
        frames = self.jpegs(6)
        damaged = [frame[:-150] + b"\xff\xd9" if i in (2, 3) else frame
                   for i, frame in enumerate(frames)]
        piped = self.pixlane("run -i - --fps 10 -o a.avi --out-type avi -o -",
                             stdin=b"".join(damaged)).stdout
        (self.folder / "piped.avi").write_bytes(piped)
        self.assertEqual(self.played("a.avi"), [0, 100, 400, 500])
        self.assertEqual(self.played("-", stdin=piped), [0, 100, 400, 500])
        self.assertEqual(self.times_read("piped.avi"), [0, 100, 400, 500])

        avi = self.read("a.avi")
        self.assertEqual(pictures(avi), frames[:2] + frames[4:])
        where = {name: (at, size) for name, at, size in chunks(avi)}
        at, size = where[b"idx1"]
        index = [(where[b"movi"][0] + offset + 8, length)
                 for _, _, offset, length in struct.iter_unpack("<4sIII", avi[at:at + size])]
        self.assertEqual(index, [chunk[1:] for chunk in chunks(avi) if chunk[0] == b"00dc"])

    def test_a_long_file_has_segments_that_a_player_can_seek_in(self):
        self.pixlane(f"run {SMALL} --frames 1 -o one.avi")
        one = self.read("one.avi")
        at, size = next(chunk[1:] for chunk in chunks(one) if chunk[0] == b"00dc")
        period = one[at - 8:at + size + size % 2] + b"00dc\0\0\0\0" * 89999
        self.pixlane("run -i - -o long.avi", stdin=one[:at - 8] + period * 5)
        avi = self.read("long.avi")
        names = [chunk[0] for chunk in chunks(avi) if chunk[0] in (b"AVIX", b"indx", b"ix00")]
        self.assertEqual(names, [b"indx", b"ix00", b"AVIX", b"ix00"])
        hours = [3600000 * hour for hour in range(5)]
        self.assertEqual(self.played("long.avi"), hours)
        self.assertEqual(self.played("long.avi", "-read_intervals", "14400"), hours[4:])
        self.assertEqual(self.times_read("long.avi"), hours)

    def test_a_killed_clip_plays_and_so_does_any_part_of_it(self):
        frames = self.jpegs(11)
        process = self.start("run -i - --split 60 -o c%d.avi")
        process.stdin.write(b"".join(frames)[:-100])
        process.stdin.flush()
        self.wait_for(lambda: self.files() and frames[9] in self.read("c1.avi"))
        process.kill()
        process.wait()
        times = list(range(0, 400, 40))
        self.assertEqual(self.played("c1.avi"), times)
        self.assertEqual(self.times_read("c1.avi"), times)

        avi = self.read("c1.avi")
        whole = avi.index(frames[4]) + len(frames[4])
        for tail in (avi[whole:whole + 5], avi[whole:whole + 700], bytes(len(avi) - whole)):
            (self.folder / "cut.avi").write_bytes(avi[:whole] + tail)
            self.assertEqual(self.played("cut.avi")[:5], times[:5])
        self.pixlane("run -i - --split 60 -o c%d.avi", stdin=frames[0])
        self.assertEqual((self.read("c1.avi"), pictures(self.read("c2.avi"))), (avi, frames[:1]))

    def test_another_size_begins_a_file_or_is_refused(self):
        large = self.pixlane("run -i test:bars --in-size 96x64 --frames 2 --out-type jpeg -o -")
        stream = b"".join(self.jpegs(3)) + large.stdout
        self.pixlane("run -i - --split 60 -o c%d.avi", stdin=stream)
        self.assertEqual([len(pictures(self.read(name))) for name in self.files()], [3, 2])
        result = self.pixlane("run -i - -o a.avi", stdin=stream, status=1)
        self.assertIn("resize=64x48", result.stderr)
        self.assertEqual(len(pictures(self.read("a.avi"))), 3)


class Triggers(RecordingTest):
    def test_motion_clips_hold_the_inputs_own_jpegs(self):
        a, _, _, _, b = self.jpegs(5)
        frames = [signed(b if 20 <= i < 50 else a, i) for i in range(70)]
        when = "--when motion --before 0.2 --hold 0.1"
        report = self.pixlane_json(f"run -i - --json -p motion=10 -o null: {when} --split event "
                                   f"-o c%d.avi {when} -o all.avi", stdin=b"".join(frames))
        self.assertEqual(self.files(), ["all.avi", "c1.avi", "c2.avi"])
        self.assertEqual(pictures(self.read("c1.avi")), frames[15:23])
        self.assertEqual(pictures(self.read("c2.avi")), frames[45:53])
        self.assertEqual([output["frames"] for output in report["outputs"]], [70, 16, 16])
        # In one file, the events follow each other without the wait between them.
        self.assertEqual(self.played("all.avi"), list(range(0, 640, 40)))

    def test_a_camera_is_recorded_as_it_is_and_losing_it_completes_the_clip(self):
        frame = signed(self.jpegs(1)[0], 1)
        (self.folder / "frame").write_bytes(frame)
        # It is unplugged, and silent once it is back.
        process = self.start_camera(
            f"modes=MJPG:64x48@30 frame=frame script={'g' * 20}uq",
            "run -i /dev/video0 --reconnect --timeout 600 -p motion=10 -o null: "
            "--split 600 -o c%d.avi")
        self.wait_for(lambda: "c1.avi" in self.files() and b"idx1" in self.read("c1.avi"))
        process.terminate()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(pictures(self.read("c1.avi")), [frame] * 20)

    def test_a_dated_stream_logs_each_frame_with_the_file_that_has_it(self):
        process = self.start_camera(
            "modes=YUYV:64x48@30",
            "run -i /dev/video0 --strftime --log - --events events -o %s.raw")
        paths = collections.Counter()
        for line in process.stdout:
            output = json.loads(line)["outputs"][0]
            self.assertTrue(output["written"], output)
            paths[output["path"]] += 1
            if len(paths) == 2 and paths[output["path"]] == 1:
                process.terminate()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(paths, {name: len(self.read(name)) // (64 * 48 * 2)
                                 for name in self.files() if name != "events"})
        events = [json.loads(line) for line in self.read("events").splitlines()]
        self.assertEqual([event["path"] for event in events if "path" in event], list(paths))

    def test_sigusr1_triggers_and_the_clip_is_closed_while_the_job_goes_on(self):
        when = "--when signal --hold 0.04 --split event"
        process = self.start(f"run {RAW} --threads 1 --log - {when} --before 0.08 -o a%d.raw "
                             f"{when} --optional -o b%d.avi", bufsize=0)
        for number in range(12):
            if number == 6:
                process.send_signal(signal.SIGUSR1)
            process.stdin.write(bytes([number]) * 64)
            process.stdout.readline()
        self.wait_for(lambda: "b1.avi" in self.files() and b"idx1" in self.read("b1.avi"))
        process.stdin.close()
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.read("a1.raw")[::64], bytes([4, 5, 6, 7]))
        self.assertEqual(len(pictures(self.read("b1.avi"))), 2)


class Files(RecordingTest):
    def test_every_stream_splits_into_files_that_stand_alone(self):
        types = ("avi", "mjpg", "y4m", "npy", "raw")
        outputs = " ".join(f"--split 0.4 -o c%d.{kind}" for kind in types)
        self.pixlane(f"run {SMALL} --frames 25 --first format=gray {outputs}")
        self.assertEqual(len(self.files()), 3 * len(types))
        for kind in types[:-1]:
            self.assertEqual([len(self.times_read(f"c{n}.{kind}")) for n in (1, 2, 3)], [10, 10, 5])
        self.assertEqual([len(self.read(f"c{n}.raw")) // 3072 for n in (1, 2, 3)], [10, 10, 5])

    def test_keep_counts_earlier_runs_and_deletes_only_its_own(self):
        foreign = ["c1.raw", "c001.raw.bak", "notes.txt", "c002.raw/c002.raw", "sub/c001.raw"]
        for name in foreign:
            self.make(name, 100000, age=10000)
        (self.folder / "c003.raw").symlink_to("notes.txt")
        os.mkfifo(self.folder / "c004.raw")
        for number in (5, 6, 7):
            self.make(f"c00{number}.raw", 640, age=number)  # the count tells the age
        self.pixlane(f"run {RAW} --split 0.4 --keep 1920B -o c%03d.raw", stdin=bytes(1280))
        self.assertEqual(self.files(), sorted(foreign + [f"c00{n}.raw" for n in (3, 4, 7, 8, 9)]))

    def test_keep_with_dates_follows_no_link_and_removes_empty_folders(self):
        for age, name in enumerate(["r/20200103/10.raw", "r/20200102/10-2.raw", "r/20200102/10.raw",
                                    "r/20200101/10.raw", "r/20200101/25.raw", "r/trip/10.raw",
                                    "away/10.raw"]):
            self.make(name, age=1000 * (age + 1))
        self.make("r/20990101/10.raw", age=-10**8)  # from before the clock was set back
        (self.folder / "r/20190101").symlink_to("../away")
        self.pixlane(f"run {RAW} --strftime --keep 1064B -o r/%Y%m%d/%H.raw", stdin=bytes(64))
        old = [name for name in self.files() if len(self.read(name)) != 64]
        self.assertEqual(old, ["away/10.raw", "r/20200101/25.raw", "r/20200103/10.raw",
                               "r/trip/10.raw"])
        self.assertFalse((self.folder / "r/20200102").exists())

    def test_keep_prefers_this_boots_files_to_later_ones_of_the_boot_before(self):
        for number in (1, 2, 3):
            self.make(f"1970-{number}.raw", 64, age=-600 * number)
        self.pixlane(f"run {RAW} --strftime --keep 256B -o %Y-{{n}}.raw", stdin=bytes(192))
        self.assertEqual([name for name in self.files() if "1970" in name], ["1970-3.raw"])
        self.assertEqual(len(self.files()), 4)

    def test_two_outputs_keep_their_own_stills_in_one_folder(self):
        self.pixlane(f"run {RAW} --keep 128B -o a%d.raw --keep 64B -o b%d.raw", stdin=bytes(320))
        self.assertEqual(self.files(), ["a4.raw", "a5.raw", "b5.raw"])

    def test_keep_spares_the_newest_file_an_input_and_another_jobs_file(self):
        self.make("c1.raw", 640)
        other = self.start(f"run {RAW} -o c2.raw", bufsize=0)
        other.stdin.write(bytes(64))
        self.wait_for(lambda: "c2.raw" in self.files() and self.read("c2.raw"))
        result = self.pixlane("run -i c1.raw --in-format gray --in-size 8x8 --split 0.2 "
                              "--keep 100B -o c%d.raw")
        self.assertEqual(self.files(), ["c1.raw", "c2.raw", "c4.raw"])
        self.assertEqual(result.stderr.count("over --keep"), 1)

    def test_keep_bounds_more_stills_than_one_scan_lists(self):
        for number in range(4200):
            (self.folder / f"{number}.raw").write_bytes(b"x")
        self.pixlane(f"run {RAW} --keep 192B -o %d.raw", stdin=bytes(640))
        self.assertEqual(self.files(), ["4207.raw", "4208.raw", "4209.raw"])

    def test_the_manuals_jobs_run(self):
        text = (harness.SOURCE_DIR / "docs/recording.md").read_text().replace("\\\n", "")
        jobs = re.findall(r"^pixlane (run .*)", text, re.M)
        self.assertEqual(len(jobs), 3)
        (self.folder / "clips").mkdir()
        for job in jobs:
            self.pixlane(*shlex.split(job.replace("/dev/video0", "test:scene")),
                         "--in-size", "640x480", "--frames", 5)
        self.assertEqual([len(pictures(self.read(name))) for name in self.files()], [5, 5])

    def test_what_cannot_work_is_refused(self):
        for options, words in [("--split 5 -o a.avi", "count in the name"),
                               ("--keep 1G -o a.avi", "count in the name"),
                               ("--split 5 -o %d.jpg", "one frame"),
                               ("-o %d.avi", "add --split"),
                               ("--split event -o %d.avi", "--when"),
                               ("--before 2 -o a.avi", "--when"),
                               ("--split 0 -o %d.avi", "above 0"),
                               ("--split motion -o %d.avi", "event"),
                               ("--keep 10 -o %d.jpg", "500M"),
                               ("--keep 1G -o {name}%d.jpg", "{name}"),
                               ("--strftime --keep 1G -o %c.jpg", "%c"),
                               ("--keep 1G -o c%03d.jpg -o ./c2%03d.jpg", "delete ./c2001.jpg"),
                               ("--strftime -o %Y%m%d.jpg --keep 1G -o {n}.jpg", "would delete"),
                               ("--keep 1G -o %d/../a.jpg", "/../")]:
            with self.subTest(options):
                self.assertIn(words, self.pixlane(f"run {SMALL} {options}", status=2).stderr)
        self.assertEqual(self.files(), [])

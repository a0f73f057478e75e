"""Frames that cannot be had again are never lost, and no output overwrites another."""

import fcntl
import os
import resource
import struct
import time

import harness
from pictures import CommandTest, jpeg, json_lines

PIPE = "-i - --in-format gray --in-size 1000x1"
FILE = "-i test:bars --in-size 16x16 --frames 3"


def frames(*levels):
    return b"".join(bytes([level]) * 1000 for level in levels)


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (3500, 3500))


def with_size(frame, width, height):
    data = bytearray(frame)
    start = data.index(b"\xff\xc0") if b"\xff\xc0" in data else data.index(b"\xff\xc2")
    struct.pack_into(">HH", data, start + 5, height, width)
    return bytes(data)


class Recordings(CommandTest):
    def send(self, process, name, size, *levels):
        process.stdin.write(frames(*levels))
        process.stdin.flush()
        self.wait_until(process, lambda: name in self.files() and len(self.read(name)) == size)

    def test_a_dated_stream_takes_a_free_name(self):
        for level in (1, 2, 3):
            self.pixlane(f"run {PIPE} --strftime -o %C.raw --log log", stdin=frames(level))
        century = time.strftime("%C")
        self.assertEqual([self.read(f"{century}{tag}.raw") for tag in ("", "-2", "-3")],
                         [frames(1), frames(2), frames(3)])
        self.assertEqual(json_lines(self.read("log"))[0]["outputs"][0]["path"], f"{century}-3.raw")

    def test_a_full_disk_keeps_the_old_file_and_names_the_new_frames(self):
        self.write("a.raw", b"earlier")
        self.refused(f"run {PIPE} -o a.raw", 1, "a.new.raw", stdin=frames(1, 2, 3, 4, 5),
                     preexec_fn=small_disk)
        self.assertEqual([self.read(name) for name in self.files()], [frames(1, 2, 3), b"earlier"])

    def test_a_full_disk_keeps_the_old_file_of_every_output(self):
        self.write("a.raw", b"earlier")
        self.write("b.raw", b"earlier")
        result = self.pixlane(f"run {PIPE} -o a.raw -p crop=1x1+0+0 -o b.raw", status=1,
                              stdin=frames(1, 2, 3, 4), preexec_fn=small_disk)
        self.assertIn("b.new.raw", result.stderr)
        self.assertEqual([self.read("b.raw"), self.read("b.new.raw")], [b"earlier", b"\1\2\3"])

    def test_a_recording_may_be_moved_or_removed_before_the_job_ends(self):
        self.write("b.raw", b"earlier")
        process = self.start(f"run {PIPE} -o a.raw -o b.raw")
        self.send(process, "b.new.raw", 1000, 1)
        (self.folder / "a.raw").unlink()
        (self.folder / "b.new.raw").rename(self.folder / "mine.raw")
        process.stdin.close()
        self.assertIn("a.raw was deleted", self.finish(process))
        self.assertEqual([self.read(name) for name in self.files()], [b"earlier", frames(1)])

    def test_a_script_may_hold_a_lock_of_its_own_on_the_output(self):
        with open(self.folder / "a.raw", "wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            for level in (1, 2):
                self.pixlane(f"run {PIPE} -o a.raw", stdin=frames(level))
        self.assertEqual(self.read("a.raw"), frames(2))

    def test_a_killed_job_leaves_a_visible_file_and_a_finished_one_replaces(self):
        self.write("a.raw", b"earlier")
        for name in ("a.new.raw", "a.new-2.raw"):
            process = self.start(f"run {PIPE} -o a.raw")
            self.send(process, name, 2000, 1, 2)
            process.kill()
            process.wait()
        self.pixlane(f"run {PIPE} -o a.raw", stdin=frames(3))
        self.assertEqual({name: self.read(name) for name in self.files()},
                         {"a.raw": frames(3), "a.new.raw": frames(1, 2),
                          "a.new-2.raw": frames(1, 2)})

    def test_hidden_files_of_dead_jobs_go_but_those_of_the_first_release_stay(self):
        for name in (".pixlane-0.tmp", ".pixlane-5.tmp", ".pixlane-1-0.tmp"):
            self.write(name, b"half")
        self.pixlane(f"run {FILE} -o a.jpg")
        self.assertEqual(self.files(), [".pixlane-1-0.tmp", "a.jpg"])

    def test_jobs_that_write_stills_side_by_side_leave_each_other_alone(self):
        jobs = [self.start(f"run {FILE} --frames 400 -o {name}.pgm") for name in "abc"]
        for job in jobs:
            self.assertIn("400 out", self.finish(job))
        self.assertEqual(self.files(), ["a.pgm", "b.pgm", "c.pgm"])

    def test_a_second_job_on_one_stream_is_refused(self):
        self.write("old.raw", b"earlier")
        for output, name in [("new.raw", "new.raw"), ("old.raw", "old.new.raw"),
                             ("%C.raw --strftime", time.strftime("%C.raw")),
                             ("%C.raw --strftime", time.strftime("%C-2.raw"))]:
            first = self.start(f"run {PIPE} -o {output}")
            self.send(first, name, 1000, 1)
            self.refused(f"run {PIPE} -o {output}", 1, "another job", stdin=frames(9))
            self.send(first, name, 2000, 2)
            first.stdin.close()
            self.finish(first)

    def test_a_deleted_recording_is_started_again(self):
        process = self.start(f"run {PIPE} -o a.raw")
        self.send(process, "a.raw", 2000, 1, 2)
        (self.folder / "a.raw").unlink()
        self.send(process, "a.raw", 1000, 3)
        process.stdin.close()
        self.assertIn("deleted", self.finish(process))
        self.assertEqual(self.read("a.raw"), frames(3))

    def test_a_job_on_files_fails_if_its_output_is_deleted(self):
        process = self.start("run -i test:bars --in-size 512x256 --threads 1 -o a.raw -o -")
        process.stdout.read(1)
        (self.folder / "a.raw").unlink()
        process.stdout.read()
        self.assertIn("a.raw: it was deleted", self.finish(process, 1))

    def test_a_full_disk_leaves_whole_lines_in_the_log(self):
        self.refused("run -i test:bars --in-size 8x8 -o null: --log log", 1, "log",
                     preexec_fn=small_disk)
        self.assertTrue(self.read("log").endswith(b"}\n"))
        self.assertGreater(len(json_lines(self.read("log"))), 5)


class Names(CommandTest):
    def test_two_spellings_of_one_file_are_refused_before_anything_is_written(self):
        os.symlink("a.raw", self.folder / "link.raw")
        for outputs in ("-o c%d.jpg -o c{n}.jpg", "-o %F.mjpg -o %Y-%m-%d.mjpg --strftime",
                        "-o a.raw -o link.raw", "-o a.raw --log link.raw",
                        "-o %Y/a.jpg -o ./%Y//a.jpg --strftime", "-o c%d.jpg --log c2.jpg",
                        "-o bars.jpg -o {name}.jpg", "-o - -o /dev/stdout"):
            self.refused(f"run {FILE} {outputs}", 2, "twice")
            self.assertEqual(self.files(), ["link.raw"])

    def test_names_that_meet_later_are_refused_then_and_not_before(self):
        for folder, outputs in enumerate(["-o c%d.pgm -p flip=h -o c%02d.pgm",
                                          "-o c%d.pgm --start-number 10 -o c{n}.pgm",
                                          "-o c%d.pgm -o c10.pgm"]):
            for count, status in ((9, 0), (10, 1)):
                place = self.folder / f"{folder}-{count}"
                place.mkdir()
                result = self.pixlane(f"run -i test:bars --in-size 8x8 --frames {count} {outputs}",
                                      cwd=place, status=status)
            self.assertIn("c10.pgm: it would be written twice", result.stderr)

    def test_a_url_is_no_file_name(self):
        (self.folder / "http:").mkdir()
        for url in ("https://:8080", "rtsp://localhost/live", "udp://127.0.0.1:1/a.mjpg"):
            self.refused(f"run {FILE} -o {url}", 2, url, "URL")


class DamagedSizes(CommandTest):
    def test_one_frame_with_another_size_is_dropped_and_counted(self):
        good = jpeg(64, 96)
        for place, height in ((3, 32), (3, 95), (3, 224), (7, 32), (0, 224)):
            self.write("in.mjpg", good * place + with_size(good, 64, height) + good * (7 - place))
            for job in ("-o a.y4m", "-p crop=8x96+0+0 -o a.mjpg", "--batch 4 -o a.raw",
                        "--strftime -o %Y.y4m", "-o {name}.y4m"):
                with self.subTest(place=place, height=height, job=job):
                    report = self.pixlane_json(f"run -i in.mjpg --json {job}")
                    self.assertEqual((report["frames_out"], report["dropped"]), (7, 1))

    def test_it_is_kept_from_only_the_outputs_that_it_would_end(self):
        good = jpeg(64, 96)
        self.write("in.mjpg", good * 3 + with_size(good, 64, 32) + good * 4)
        report = self.pixlane_json("run -i in.mjpg --json -o a.mjpg -o b.y4m -p crop=8x96+0+0 "
                                   "-o c.mjpg --optional -o d.y4m --batch 8")
        self.assertEqual([(output["frames"], output["dropped"]) for output in report["outputs"]],
                         [(8, 0), (7, 1), (7, 1), (7, 1)])
        self.assertEqual(self.read("a.mjpg"), self.read("in.mjpg"))
        self.assertEqual(self.read("b.y4m"), self.read("d.y4m"))

    def test_a_picture_with_two_other_sides_is_a_real_change(self):
        self.write("in.mjpg", jpeg(64, 96) + jpeg(32, 32))
        self.refused("run -i in.mjpg -o a.y4m", 1, "cannot change size")

    @harness.unsanitised_only
    def test_a_huge_size_under_a_memory_cap_costs_one_frame(self):
        def capped():
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))

        for good in (jpeg(64, 96), jpeg(64, 96, progressive=True)):
            self.write("in.mjpg", good * 2 + with_size(good, 16000, 16000) + good * 2)
            report = self.pixlane_json("run -i in.mjpg --threads 1 -p flip=h -o a.mjpg --json",
                                       preexec_fn=capped)
            self.assertEqual((report["frames_out"], report["dropped"]), (4, 1))

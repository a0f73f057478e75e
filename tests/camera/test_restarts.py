"""A camera job that is killed, stopped early or left without a disk or a display."""

import json
import os
import random
import resource
import subprocess
import time

import harness
from fakes import FakeDriverTest


@harness.native_only
class Restarts(FakeDriverTest):
    def frames_read_by_ffmpeg(self, path):
        """A frame that was cut off in mid-write may or may not count."""
        found = subprocess.run([self.need("ffprobe"), "-v", "quiet", "-count_frames", "-of", "json",
                                "-show_entries", "stream=nb_read_frames", path],
                               capture_output=True, check=True)
        return int(json.loads(found.stdout)["streams"][0]["nb_read_frames"])

    @harness.unsanitised_only
    def test_fifty_kills_leave_every_written_frame_in_a_visible_file(self):
        self.device(modes="MJPG:64x48@30", frame=self.jpeg())
        moments = random.Random(5)
        known = {path.name for path in self.folder.iterdir()}
        for _ in range(50):
            process = self.start("run -i /dev/video0 --timeout 300 --strftime --log - -o %Y.mjpg "
                                 "-p resize=16x0 -o plain.y4m -o still.jpg")
            first = process.stdout.readline()
            time.sleep(moments.random() / 100)
            process.kill()
            written = (first + process.stdout.read()).count(b"\n")
            process.wait()
            streams = {path.name for path in self.folder.glob("[!.]*")} - known - {"still.jpg"}
            self.assertEqual(len(streams), 2)
            for name in streams:
                self.assertIn(self.frames_read_by_ffmpeg(self.folder / name) - written, (0, 1))
            known |= streams
            self.assertLessEqual(len(list(self.folder.glob(".*"))), 1)

    def test_a_full_disk_leaves_the_frames_in_a_file_that_ffmpeg_reads(self):
        picture = self.jpeg()
        self.device(modes="MJPG:64x48@30", frame=picture)
        (self.folder / "a.mjpg").write_bytes(b"earlier")
        room = 4 << 20  # the stand-in's buffers are a file too
        whole = room // len(picture)
        result = self.pixlane("run -i /dev/video0 --timeout 300 -o a.mjpg", status=1, preexec_fn=(
            lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))))
        self.assertRegex(result.stderr, rf"(?s)a\.new\.mjpg.* {whole} out")
        self.assertEqual(self.frames_read_by_ffmpeg(self.folder / "a.new.mjpg"), whole)
        self.assertEqual(self.read("a.mjpg"), b"earlier")

    def test_stopping_a_job_that_waits_for_its_camera_is_no_failure(self):
        self.device(absent=1000000)
        process = self.start("run -i /dev/video0 --reconnect -o a.jpg")
        self.assertIn(b"waiting for the camera", process.stderr.readline())
        process.terminate()
        self.assertEqual(process.wait(600), 0)

    def test_an_optional_display_that_comes_late_gets_frames_in_its_format(self):
        self.device("video1", driver="output", modes="UYVY:64x48@30", absent=2, sink="shown.raw")
        process = self.start("run -i test:bars --in-size 64x48 --in-format rgb24 --frames "
                             "999999999 --optional -o /dev/video1 -o null:")
        self.assertIn(b"no such device", process.stderr.readline())
        self.assertIn(b"works again", process.stderr.readline())
        process.terminate()
        self.assertEqual(process.wait(600), 0)
        expected = self.pixlane("run -i test:bars --in-size 64x48 --in-format rgb24 --frames 1 "
                                "-p format=uyvy -o -").stdout
        self.assertEqual(self.read("shown.raw")[:len(expected)], expected)

    def test_a_stalled_optional_output_stops_costing_its_stages(self):
        self.device()
        os.mkfifo(self.folder / "unread")
        process = self.start("run -i /dev/video0 --timeout 300 --log - --optional -p blur -o "
                             "unread -o null:")
        outputs = (json.loads(line)["outputs"] for line in process.stdout)
        self.assertTrue(next(outputs)[0]["queued"])
        skipped = next(found for found in outputs if "hash" not in found[0])
        self.assertTrue(skipped[1]["written"])

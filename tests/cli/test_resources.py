"""Memory, threads and open files, which only an unsanitised native build shows truly."""

import json
import os
import re
import resource
import struct
from pathlib import Path

from pictures import CommandTest, cut_short, jpeg, noise


def status_of(process, key):
    return int(re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def capped():
    """Processor time stands for "at once", because a loaded machine does not stretch it."""
    resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (1, 1))


def jpeg_claiming(width, height):
    data = bytearray(jpeg(16, 16))
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    return bytes(data)


def jpeg_with_scans(count):
    data = jpeg(16, 16, progressive=True)
    last = data[data.rindex(b"\xff\xda"):-2]
    return data[:-2] + last * (count - data.count(b"\xff\xda")) + b"\xff\xd9"


class Limits(CommandTest):
    def test_each_is_refused_at_once_by_name(self):
        small = "-i test:bars --in-size 16x16"
        for job, data, status, limit in [
                ("-i test:bars --in-size 32769x1", b"", 2, "32768"),
                ("-i test:bars --in-size 4294967297x1", b"", 2, "32768"),
                ("-i test:bars --in-size 32768x32768", b"", 1, "--max-pixels"),
                ("-i - --in-format rgba --in-size 32768x8193", b"x", 1, "--max-pixels"),
                (f"{small} --max-pixels 255", b"", 1, "255"),
                (f"{small} -p resize=32768x32768", b"", 1, "--max-pixels"),
                (f"{small} -p resize=32769x1", b"", 2, "32768"),
                (f"{small} -p {','.join(['flip=h'] * 65)}", b"", 2, "64 stages"),
                (small + " -o null:" * 8, b"", 2, "8 outputs"),
                ("-i -", b"P6 32769 1 255\n", 1, "32768"),
                ("-i -", b"P6 32768 32768 255\n", 1, "--max-pixels"),
                ("-i -", b"P5 #" + b"x" * 70000 + b"\n1 1 255\nx", 1, "limit"),
                ("-i -", b"YUV4MPEG2 W32768 H32768\nFRAME\n", 1, "--max-pixels"),
                ("-i -", b"YUV4MPEG2 W2 H2 X" + b"x" * 70000 + b"\nFRAME\n123456", 1, "limit"),
                ("-i -", jpeg_claiming(65000, 16), 1, "32768"),
                ("-i -", jpeg_claiming(32768, 32768), 1, "--max-pixels"),
                ("-i -", jpeg_with_scans(501), 1, "500")]:
            with self.subTest(job=job[:60], data=data[:20]):
                self.refused(f"run {job} -o a.ppm", status, limit, stdin=data, preexec_fn=capped)
                self.assertEqual(self.files(), [])

    def test_the_limits_themselves_are_allowed(self):
        stages = ",".join(["flip=h"] * 64)
        data = noise(32768)
        result = self.pixlane(f"run -i - --in-format gray --in-size 32768x1 -p {stages} -o -"
                              + " -o null:" * 7, stdin=data)
        self.assertEqual(result.stdout, data)

    def test_running_out_of_memory_is_one_line(self):
        self.refused("run -i test:bars --in-size 16x16 -p resize=16000x16000 -o a.ppm", 1, "memory",
                     preexec_fn=capped)


class Footprint(CommandTest):
    def feed(self, process, data, frames):
        """Returns when the last of `frames` 1x1 markers has come out."""
        process.stdin.write(data)
        process.stdin.flush()
        self.assertEqual(len(process.stdout.read(frames)), frames)

    def test_one_thread_is_one_thread_and_1080p_fits_in_16_mib(self):
        process = self.start("run -i - --in-format yuyv --in-size 1920x1080 --threads 1 -o a.mjpg "
                             "-p crop=1x1+0+0,format=gray -o -")
        frame = bytes(byte // 16 + 120 for byte in noise(1920 * 2 * 8)) * 135
        self.feed(process, frame * 5, 5)
        self.assertEqual(status_of(process, "Threads"), 1)
        self.assertLess(status_of(process, "VmHWM"), 16 * 1024)

    def test_a_stream_has_a_worker_for_each_thread(self):
        process = self.start("run -i - --threads 3 -p resize=1x1,format=gray -o -")
        self.feed(process, jpeg(64, 64) * 6, 6)
        self.assertEqual(status_of(process, "Threads"), 3 + 2)  # and the pipeline's two helpers

    def test_100000_frames_with_damage_leave_no_growth(self):
        frames = [jpeg(16, 16, seed) for seed in range(20)]
        frames[3] = cut_short(frames[3])
        torn = [*frames[:3], frames[3][:-2], *frames[4:]]
        thousand = b"".join(frames + torn) * 25
        process = self.start("run -i - --threads 2 --json -p flip=h --out-type jpeg -o /dev/null "
                             "-p crop=1x1+0+0,format=gray -o -")
        sizes = []
        for _ in range(100):
            self.feed(process, thousand, 950)
            sizes.append((status_of(process, "VmRSS"), len(os.listdir(f"/proc/{process.pid}/fd"))))
        process.stdin.close()
        *notes, report = self.finish(process).splitlines()
        report = json.loads(report)
        self.assertEqual((report["frames_in"], report["frames_out"], report["dropped"]),
                         (100000, 95000, 5000))
        self.assertEqual(len(notes), 1)
        self.assertEqual(sizes[-1][1], sizes[9][1])
        self.assertLess(sizes[-1][0] - sizes[9][0], 256)  # KiB: 3 bytes a frame would show

    def test_a_stalled_optional_output_leaves_no_growth(self):
        os.mkfifo(self.folder / "stalled")
        reader = os.open(self.folder / "stalled", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        process = self.start("run -i - --in-format gray --in-size 128x128 --threads 3 --optional "
                             "-o stalled -p crop=1x1+0+0 -o -")
        sizes = []
        for _ in range(40):
            self.feed(process, bytes(128 * 128 * 500), 500)
            sizes.append(status_of(process, "VmRSS"))
        self.assertLess(sizes[-1] - sizes[4], 256)  # KiB, against 280 MiB of frames


class Work(CommandTest):
    def test_skip_and_info_seek_in_a_raw_file(self):
        """Reading the file's terabyte of holes would not fit the cap."""
        with open(self.folder / "in.raw", "wb") as file:
            file.seek(999999 << 20)
            file.write(noise(1 << 20))
        raw = "-i in.raw --in-format gray --in-size 1024x1024"
        report = self.pixlane_json(f"info {raw} --json", preexec_fn=capped)
        self.assertEqual(report["frames"], 10**6)
        result = self.pixlane(f"run {raw} --skip 999999 -o - --log log", preexec_fn=capped)
        self.assertEqual(result.stdout, noise(1 << 20))
        line = json.loads(self.read("log"))
        self.assertEqual((line["sequence"], line["timestamp"]), (999999, 39999.96))

"""processes.py PIXLANE: whole runs of the program beside FFmpeg's, for time and peak memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time


def run(command: list[str]) -> float:
    if os.path.exists("out.mjpg"):
        os.remove("out.mjpg")  # replacing a recording would also wait for the disk
    start = time.perf_counter()
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return time.perf_counter() - start


def peak_mib(command: list[str]) -> float:
    """A child's own accounting starts from its parent's size, so the parent is small."""
    ran = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True, text=True,
                         stdin=subprocess.DEVNULL)
    return int(ran.stderr.split()[-1]) / 1024


def compare(title: str, slow: list[str], fast: list[str], rounds: int) -> None:
    pairs = [(run(slow), run(fast)) for _ in range(rounds)]
    low, median, high = statistics.quantiles([a / b for a, b in pairs])
    slow_ms, fast_ms = (1000 * statistics.median(times) for times in zip(*pairs))
    print(f"{title}: {slow_ms:.1f} ms over {fast_ms:.1f} ms, {median:.2f} ({low:.2f}-{high:.2f})")


def main(program: str) -> None:
    ours = [program, "run", "--quiet"]
    scene = [*ours, "-i", "test:scene", "--in-size", "1920x1080"]
    ffmpeg = ["ffmpeg", "-v", "error", "-y", "-threads", "1"]
    run([*scene, "--frames", "1", "--subsampling", "422", "-o", "photo.jpg"])
    run([*scene, "--frames", "30", "-o", "frames.raw"])
    run([*scene, "--frames", "100", "--subsampling", "422", "-o", "frames.mjpg"])

    compare("A thumbnail process, FFmpeg's time over ours",
            [*ffmpeg, "-lowres", "1", "-i", "photo.jpg", "-vf", "scale=640:360:flags=bilinear",
             "theirs.jpg"],
            [*ours, "-i", "photo.jpg", "-p", "resize=640x360", "-o", "ours.jpg"], 21)

    recode = [*ours, "-i", "frames.mjpg", "--quality", "80", "-o", "out.mjpg", "--threads"]
    compare("MJPEG to MJPEG, one thread's time over two's", [*recode, "1"], [*recode, "2"], 7)

    theirs = peak_mib([*ffmpeg, "-f", "rawvideo", "-pix_fmt", "yuyv422", "-s", "1920x1080", "-i",
                       "frames.raw", "-threads", "1", "-f", "mjpeg", "theirs.mjpg"])
    mine = peak_mib([*ours, "-i", "frames.raw", "--in-format", "yuyv", "--in-size", "1920x1080",
                     "--threads", "1", "-o", "ours.mjpg"])
    print(f"Peak memory, 1080p YUYV to MJPEG: FFmpeg {theirs:.1f} MiB, ours {mine:.1f} MiB")


if __name__ == "__main__":
    pixlane = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(pixlane)

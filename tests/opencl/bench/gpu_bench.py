#!/usr/bin/env python3
"""Times pixlane on a GPU beside OpenCV's OpenCL path: gpu_bench.py build/desktop/opencl_bench"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import cv2
import numpy as np


def opencv_edges(yuyv: Any) -> Any:
    """From host memory to host memory, with everything between on the device."""
    gray = cv2.cvtColor(cv2.UMat(yuyv), cv2.COLOR_YUV2GRAY_YUYV)
    blurred = cv2.GaussianBlur(gray, (5, 5), 0)
    across = cv2.convertScaleAbs(cv2.Sobel(blurred, cv2.CV_16S, 1, 0))
    down = cv2.convertScaleAbs(cv2.Sobel(blurred, cv2.CV_16S, 0, 1))
    return cv2.threshold(cv2.add(across, down), 64, 255, cv2.THRESH_BINARY)[1].get()


def opencv_undistort() -> Callable[[Any], Any]:
    """The same, with fixed-point maps that stay on the device."""
    camera = np.array([[1100.0, 0, 960], [0, 1100, 540], [0, 0, 1]])
    maps = [cv2.UMat(part) for part in cv2.initUndistortRectifyMap(
        camera, np.array([-0.3, 0.09, 0, 0]), None, camera, (1920, 1080), cv2.CV_16SC2)]
    return lambda yuyv: cv2.remap(cv2.cvtColor(cv2.UMat(yuyv), cv2.COLOR_YUV2BGR_YUYV), *maps,
                                  cv2.INTER_LINEAR).get()


def opencv_ms(job: Callable[[Any], Any], yuyv: Any) -> float:
    times = []
    for _ in range(111):
        start = time.perf_counter()
        job(yuyv)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[10:])


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cv2.ocl.setUseOpenCL(True)
    if not cv2.ocl.useOpenCL():
        sys.exit("OpenCV finds no OpenCL GPU; OPENCV_OPENCL_DEVICE=:CPU: lets it use PoCL")
    yuyv = np.random.default_rng(1).integers(0, 256, (1080, 1920, 2), dtype=np.uint8)
    # Chroma is smooth, since OpenCV warps it after doubling it and pixlane before.
    yuyv[..., 1] = np.linspace(100, 156, 1080)[:, None]
    undistort = opencv_undistort()
    before, lens_before = opencv_ms(opencv_edges, yuyv), opencv_ms(undistort, yuyv)
    with tempfile.TemporaryDirectory() as folder:
        source, result, straight = (Path(folder, name) for name in ("in", "edges", "straight"))
        yuyv.tofile(source)
        report = subprocess.run([sys.argv[1], source, result, straight, *sys.argv[2:]],
                                check=True, stdout=subprocess.PIPE, text=True).stdout
        same = np.mean(np.fromfile(result, np.uint8).reshape(1080, 1920) == opencv_edges(yuyv))
        apart = cv2.absdiff(np.fromfile(straight, np.uint8).reshape(1080, 1920, 3), undistort(yuyv))
    peer = min(before, opencv_ms(opencv_edges, yuyv))
    lens_peer = min(lens_before, opencv_ms(undistort, yuyv))

    lines = dict(line.split(" ", 1) for line in report.splitlines())
    print(f"{lines.pop('device')}; "
          f"OpenCV {cv2.__version__} on {cv2.ocl.Device.getDefault().name()}")
    ours = {name: float(number) for name, number in lines.items()}
    print(f"edges, 1080p, host to host: OpenCV {peer:.3f} ms; {same:.2%} of the pixels agree; "
          f"our kernels {ours['edges_kernels_ms']:.3f} ms")
    for memory in ("ordinary", "fast"):
        single, separate, batch = (ours[f"{row}_{memory}_ms"]
                                   for row in ("edges", "separate", "batch"))
        print(f"{memory} frames: edges {single:.3f} ms, {peer / single:.1f} times faster; "
              f"overlapped {ours[f'stream_{memory}_ms']:.3f} ms a frame")
        print(f"{memory} frames: edges on 100 of 100x100: separately {separate:.3f} ms, "
              f"in a batch {batch:.3f} ms, {separate / batch:.1f} times faster")
    print(f"undistort, 1080p YUYV to BGR, host to host: OpenCV {lens_peer:.3f} ms; "
          f"{apart.mean():.1f} levels apart; our kernels {ours['undistort_kernels_ms']:.3f} ms")
    for memory in ("ordinary", "fast"):
        single = ours[f"undistort_{memory}_ms"]
        print(f"{memory} frames: undistort {single:.3f} ms, {lens_peer / single:.1f} times faster")
    print(f"copy within the device: {ours['copy_gb_s']:.0f} GB/s; on 128 frames of 1080p:")
    for name, rate in ours.items():
        if name.startswith("point:"):
            print(f"  {name[6:]:22} {rate:5.0f} GB/s  {rate / ours['copy_gb_s']:.0%}")


if __name__ == "__main__":
    main()

"""Agreement with OpenCV and FFmpeg."""

import re
import subprocess

import numpy as np

from pictures import CommandTest, picture

WIDTH, HEIGHT, FRAMES = 96, 64, 5


class OpenCv(CommandTest):
    def test_edges_are_equal_byte_for_byte(self):
        try:
            import cv2
        except ImportError:
            self.missing("OpenCV")
        backends = self.pixlane_json("--version --json")["cpu_backends"]
        for width, height in ((1920, 1080), (38, 7)):
            yuyv = np.ascontiguousarray(picture(width, height)[:, :, :2])
            yuyv[::13] = 255 - yuyv[::13]
            blurred = cv2.GaussianBlur(cv2.cvtColor(yuyv, cv2.COLOR_YUV2GRAY_YUYV), (5, 5), 0)
            across, down = (cv2.convertScaleAbs(cv2.Sobel(blurred, cv2.CV_16S, *order))
                            for order in ((1, 0), (0, 1)))
            edges = cv2.threshold(cv2.add(across, down), 64, 255, cv2.THRESH_BINARY)[1]
            self.assertTrue(0 < edges.mean() < 255)
            for backend in backends:
                ours = self.pixlane(
                    f"run -i - --in-format yuyv --in-size {width}x{height} --backend {backend} "
                    "-p format=gray,blur=5,sobel,threshold=64 -o -", stdin=yuyv.tobytes())
                self.assertTrue(ours.stdout == edges.tobytes(), (backend, width))


class Ffmpeg(CommandTest):
    def ffmpeg(self, arguments, data):
        """It must not even warn."""
        done = subprocess.run([self.need("ffmpeg"), "-v", "error", *arguments.split()], input=data,
                              capture_output=True, check=True)
        self.assertEqual(done.stderr, b"")
        return done.stdout

    def setUp(self):
        super().setUp()
        self.rgb = np.stack([picture(WIDTH, HEIGHT, seed) for seed in range(FRAMES)])

    def assert_close(self, data, kind):
        """Grain is lost to subsampling; a wrong range, matrix or order would cost far more."""
        error = np.frombuffer(data, np.uint8).reshape(self.rgb.shape) - self.rgb.astype(int)
        self.assertLess(abs(error).mean(), 6, kind)

    def test_it_reads_ours(self):
        for kind, demuxer in (("jpeg", "mjpeg"), ("multipart", "mpjpeg"), ("y4m", "yuv4mpegpipe")):
            ours = self.pixlane(f"run -i - --in-format rgb24 --in-size {WIDTH}x{HEIGHT} "
                                f"--out-type {kind} -o -", stdin=self.rgb.tobytes()).stdout
            self.assert_close(self.ffmpeg(f"-f {demuxer} -i - -f rawvideo -pix_fmt rgb24 -", ours),
                              kind)

    def test_we_read_its(self):
        for muxer in ("-q:v 2 -pix_fmt yuvj422p -f mjpeg", "-q:v 2 -f mpjpeg",
                      "-pix_fmt yuv420p -f yuv4mpegpipe"):
            theirs = self.ffmpeg(f"-f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -i - {muxer} -",
                                 self.rgb.tobytes())
            ours = self.pixlane("run -i - -p format=rgb24 -o -", stdin=theirs)
            self.assertTrue(re.match(f"pixlane: {FRAMES} frames in", ours.stderr), ours.stderr)
            self.assert_close(ours.stdout, muxer)

    def test_y4m_is_exact_both_ways(self):
        planes = self.rgb.tobytes()[:WIDTH * HEIGHT * 3 // 2 * FRAMES]
        theirs = self.ffmpeg(f"-f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT} -r 30000/1001 -i - "
                             "-f yuv4mpegpipe -", planes)
        ours = self.pixlane("run -i - --out-type y4m -o -", stdin=theirs).stdout
        self.assertIn(b" F30000:1001 ", ours[:80])
        self.assertEqual(self.ffmpeg("-f yuv4mpegpipe -i - -f rawvideo -", ours), planes)

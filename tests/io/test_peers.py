"""Other programs read what pixlane writes, and the other way round."""

import subprocess

import harness

SCENE = "-i test:scene --in-size 66x38 --frames 3"


class Peers(harness.ProgramTest):
    def ffmpeg(self, arguments):
        command = [self.need("ffmpeg"), "-nostdin", "-v", "error", *arguments.split()]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
        self.assertEqual(result.stderr, b"")
        return result.stdout

    def assert_close(self, expected, got, levels):
        self.assertEqual(len(got), len(expected))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(expected, got)), levels)

    def test_y4m_goes_both_ways(self):
        for name in ("yuv420p", "yuv422p", "yuv444p", "gray"):
            pixels = self.pixlane(f"run {SCENE} -p format={name} -o - -p format={name} -o a.y4m")
            theirs = self.ffmpeg("-i a.y4m -f yuv4mpegpipe -")
            self.assertEqual(self.pixlane("run -i - -o -", stdin=theirs).stdout, pixels.stdout)

    def test_ffmpeg_reads_our_mjpeg(self):
        self.pixlane(f"run {SCENE} -o a.mjpg --out-type multipart -o a.multipart")
        ours = self.pixlane("run -i a.mjpg -o -").stdout
        for source in ("-f mjpeg -i a.mjpg", "-f mpjpeg -i a.multipart"):
            self.assert_close(ours, self.ffmpeg(f"{source} -f rawvideo -"), 2)

    def test_we_read_ffmpegs_mjpeg(self):
        for name, muxer in (("yuvj420p", "mjpeg"), ("yuvj422p", "mpjpeg"), ("yuvj444p", "mjpeg")):
            output = f"-frames 3 -pix_fmt {name} -f"
            self.ffmpeg(f"-y -f lavfi -i testsrc=66x38 {output} {muxer} a {output} mjpeg b")
            theirs = self.ffmpeg("-f mjpeg -i b -f rawvideo -")
            self.assert_close(theirs, self.pixlane("run -i a -o -").stdout, 2)

    def test_numpy_loads_a_file_and_a_pipe(self):
        try:
            import numpy
        except ImportError:
            self.missing("NumPy")
        job = f"run {SCENE} -p format=rgb24 -o a.raw -p tensor=f32 -o a.npy --out-type npy -o -"
        (self.folder / "piped").write_bytes(self.pixlane(job).stdout)
        rgb = numpy.fromfile(self.folder / "a.raw", numpy.uint8).reshape(3, 38, 66, 3)
        tensor = numpy.load(self.folder / "a.npy")
        numpy.testing.assert_allclose(tensor, rgb.transpose(0, 3, 1, 2) / 255, atol=1e-6)
        with open(self.folder / "piped", "rb") as piped:
            numpy.testing.assert_array_equal([numpy.load(piped)[0] for _ in range(3)], rgb)

    def test_a_full_hd_stream_to_mjpeg_stays_under_16_mib(self):
        job = "run -i - --in-format yuyv --in-size 1920x1080 --threads 1 -o a.mjpg"
        frame = self.pixlane("run -i test:scene --in-size 1920x1080 --frames 1 -o -").stdout
        process = self.start(job)
        for _ in range(8):
            process.stdin.write(frame)
        with open(f"/proc/{process.pid}/status") as status:
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        process.stdin.close()
        self.assertEqual(process.wait(), 0)
        self.assertLess(peak, 16 * 1024)

    def test_real_pictures_are_within_two_levels_of_djpeg(self):
        for name in ("libjpeg-turbo/testorig.jpg", "libjpeg-turbo/testimgari.jpg",
                     "libyuv/test4.jpg", "pillow/flower.jpg", "pillow/pil_sample_cmyk.jpg",
                     "zune-image/mjpeg_huffman.jpg"):
            command = [self.need("djpeg"), self.sample(name)]
            theirs = subprocess.run(command, capture_output=True, check=True).stdout
            ours = self.pixlane("run", "-i", self.sample(name), "--out-type", "pnm", "-o", "-")
            self.assert_close(theirs, ours.stdout, 2)

    def test_narrow_pictures_are_within_two_levels_of_djpeg(self):
        for width in range(1, 7):
            stripes = bytes(255 * (i // 6 % 3 == i % 3) for i in range(3 * width * 6))
            for sampling in ("2x2", "2x1"):
                made = subprocess.run([self.need("cjpeg"), "-sample", sampling], check=True,
                                      input=b"P6 %d 6 255\n" % width + stripes,
                                      capture_output=True).stdout
                theirs = subprocess.run([self.need("djpeg")], input=made, capture_output=True,
                                        check=True).stdout
                ours = self.pixlane("run -i - --out-type pnm -o -", stdin=made).stdout
                self.assert_close(theirs, ours, 2)

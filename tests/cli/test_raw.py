"""Describing raw frames, naming sequences, and the notes that guard against misreading."""

from pictures import CommandTest, noise

TINY = "-i test:bars --in-size 32x16 --frames 1"


def padded(data, width, stride):
    return b"".join(data[at:at + width].ljust(stride, b"\0") for at in range(0, len(data), width))


class Strides(CommandTest):
    def test_each_plane_has_its_own(self):
        for name, widths, rows, strides, given in [
                ("i420", (26, 13, 13), (6, 3, 3), (28, 16, 16), "28/16/16"),
                ("i420", (26, 13, 13), (6, 3, 3), (28, 16, 16), "28/16"),
                ("yv16", (26, 13, 13), (6, 6, 6), (26, 20, 13), "26/20/13"),
                ("nv12", (26, 26), (6, 3), (32, 27), "32/27"),
                ("nv24", (26, 52), (6, 6), (32, 64), "32")]:
            planes = [noise(width * count) for width, count in zip(widths, rows)]
            self.write("in.raw", 2 * b"".join(map(padded, planes, widths, strides)))
            self.pixlane(f"run -i in.raw --in-format {name} --in-size 26x6 --in-stride {given} "
                         f"-o bare.raw --out-stride {given} -o same.raw")
            self.assertEqual(self.read("bare.raw"), 2 * b"".join(planes), given)
            self.assertEqual(self.read("same.raw"), self.read("in.raw"), given)

    def test_wrong_ones_are_refused(self):
        self.write("in.raw", bytes(999))
        job = "run -i in.raw --in-size 26x6 -o null: --in-format"
        self.refused(f"{job} i420 --in-stride 28/12", 2, "less than a chroma row of 13")
        self.refused(f"{job} nv12 --in-stride 28/28/28", 2, "more strides than nv12 has planes")
        for text in ("28/", "/16", "28/0", "28/16/16/16", "28,16", "28/99999999999", "-28"):
            self.refused(f"{job} i420 --in-stride={text}", 2, "A/B/C")


class Notes(CommandTest):
    def test_samples_above_white_name_their_likely_cause(self):
        levels = (5, 300, 600, 900)
        for name, order, scale, advice in [
                ("gray10", "big", 1, "--in-format gray10be"),
                ("bggr10", "big", 1, "--in-format bggr10be"),
                ("gray10be", "little", 1, "--in-format gray10\n"),
                ("gray10", "little", 64, "--in-shift 6"), ("gray10", "little", 4, "deeper"),
                ("gray10be", "big", 1, None), ("gray10", "little", 1, None),
                ("gray10 --in-shift 6", "little", 64, None), ("gray16", "big", 1, None)]:
            self.write("in.raw", 3 * b"".join((v * scale).to_bytes(2, order) for v in levels))
            said = self.pixlane(f"run -i in.raw -i in.raw --in-size 2x2 --in-format {name} "
                                "-o null:").stderr
            self.assertEqual(said.count("most samples lie above 1023"), advice is not None, name)
            self.assertIn(advice or "", said)

    def test_an_output_that_is_raw_against_its_name(self):
        for name in ("x.jpg.tmp", "x.mpg", "x.flv", "x.tga", "x.pfm", "%d.exr"):
            self.assertIn("is raw", self.pixlane(f"run {TINY} -o {name}").stderr)
        for name in ("x.raw", "x.yuv", "x.NV12", "x.rgb", "x", ".x", "x.001", "x.%d", "-", "null:",
                     "x.tmp --out-type raw", "x.tmp --out-type jpeg"):
            self.assertNotIn("is raw", self.pixlane(f"run {TINY} -o {name}").stderr)

    def test_a_date_in_a_name_without_strftime(self):
        for name in ("%Y-%m-%d_%H%M.jpg", "%F.jpg", "%s.raw"):
            self.assertIn("--strftime", self.pixlane(f"run {TINY} -o {name}").stderr)
        self.assertIn("%Y-%m-1_%H%M.jpg", self.files())
        for name in ("%H%M.jpg --strftime", "f%04d.jpg", "a%20b%F0%9F.jpg", "50%off.jpg",
                     "%%Y.jpg"):
            self.assertNotIn("--strftime", self.pixlane(f"run {TINY} -o {name}").stderr)

    def test_a_side_of_zero_in_ffmpegs_spelling(self):
        self.assertIn("write iw or ih", self.pixlane(f"run {TINY} -p scale=0:8 -o null:").stderr)
        for stage in ("resize=0x8", "scale=-1:8"):
            self.assertNotIn("iw", self.pixlane(f"run {TINY} -p {stage} -o null:").stderr)

    def test_an_unknown_command_is_named_whatever_follows(self):
        for rest in ("a.jpg b.jpg", "-resize 50% a.jpg", "-i", ""):
            self.refused(f"convert {rest}", 2, "unknown command 'convert'")


class Sequences(CommandTest):
    def frames(self, pattern):
        return self.pixlane("run", "-i", pattern, "--in-format", "gray", "--in-size", "1x1",
                            "-o", "-").stdout

    def test_a_count_names_its_files_in_order(self):
        names = ["i0000.raw", "i0001.raw", "i0009.raw", "i0010.raw", "i0999.raw", "i1000.raw",
                 "i10000.raw", "i7.raw", "i00001.raw", "i0002x.raw", "i.raw", "[a]100%-3.raw"]
        for index, name in enumerate(names):
            self.write(name, bytes([index]))
        self.assertEqual(self.frames("i%04d.raw"), bytes(range(7)))
        self.assertEqual(self.frames("i{n:4}.raw"), bytes(range(7)))
        self.assertEqual(self.frames("i%d.raw"), bytes([7, 5, 6]))
        self.assertEqual(self.frames("i%d0.raw"), bytes([5, 6]))
        self.assertEqual(self.frames("[a]100%%-%d.raw"), bytes([11]))
        self.refused("run -i j%04d.jpg -o null:", 1, "no file matches")
        self.write("i%d.raw", b"itself")
        self.assertEqual(self.frames("i%d.raw"), b"itself")

    def test_what_a_pattern_wrote_is_read_back(self):
        job = "run -i test:scene --in-format gray --in-size 8x8 --frames 12"
        written = self.pixlane(f"{job} -o 'd{{n}}/f%03d.pgm' -o -").stdout
        self.assertEqual(self.pixlane("run -i 'd{n}/f%03d.pgm' -o -").stdout, written)

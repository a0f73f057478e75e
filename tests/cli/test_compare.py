"""pixlane compare, against NumPy's arithmetic."""

import json
import re
import shlex

import numpy as np
from PIL import Image

import harness
from pictures import CommandTest, cut_short, jpeg, noise, picture, pixels


class Compare(CommandTest):
    def compare(self, arguments, status=1, **options):
        return self.pixlane_json(f"compare {arguments} --json", status=status, **options)

    def pair(self, a, b):
        self.write("a.raw", a.tobytes())
        self.write("b.raw", b.tobytes())
        return "a.raw b.raw"

    def save(self, name, array):
        Image.fromarray(array).save(self.folder / name)

    def assert_figures(self, report, a, b, white):
        error = abs(a.astype(float) - b)
        self.assertEqual((report["samples"], report["differing"]), (a.size, (error > 0).sum()))
        self.assertAlmostEqual(report["max_error"], error.max(), 6)
        self.assertAlmostEqual(report["psnr"], 10 * np.log10(white**2 / (error**2).mean()), 5)

    def test_figures_and_tolerance(self):
        a = picture(37, 21)
        b = a.copy()
        b[5:, 9:] = (a[5:, 9:] + np.random.default_rng(1).integers(-7, 8, (16, 28, 3))).clip(0, 255)
        b[5, 9] = a[5, 9] ^ np.uint8([0, 1, 1])
        self.save("a.ppm", a)
        self.save("b.ppm", b)
        report = self.compare("a.ppm b.ppm --tolerance 6")
        self.assert_figures(report, a, b, 255)
        self.assertEqual(report["first"], dict(frame=0, x=9, y=5, plane=0, channel=1,
                                               a=a[5, 9, 1], b=b[5, 9, 1]))
        self.assertEqual((report["frames"], report["mismatch"]), (1, None))
        self.assertTrue(self.compare("a.ppm b.ppm --tolerance 7", 0)["within_tolerance"])
        self.assertEqual(self.pixlane("compare -q a.ppm b.ppm", status=1).stdout, b"")
        same = self.compare("-i a.ppm -", 0, stdin=self.read("a.ppm"))
        self.assertEqual([same[key] for key in ("differing", "max_error", "psnr", "first")],
                         [0, 0, None, None])

    def test_the_picture_shows_each_error(self):
        a = np.full((4, 6, 3), 10, np.uint8)
        b = a.copy()
        b[0, 1, 2], b[2, 3], b[3, 5, 0] = 12, (7, 11, 10), 255
        self.compare(f"{self.pair(a, b)} --in-format rgb24 --in-size 6x4 --tolerance 2 -o d.pgm")
        expected = np.zeros((4, 6))
        expected[0, 1], expected[2, 3], expected[3, 5] = 64, 131, 255
        np.testing.assert_array_equal(pixels(self.folder / "d.pgm"), expected)

    def test_chroma_marks_its_pixels_and_may_come_first(self):
        a = np.zeros(5 * 3 + 2 * 3 * 2, np.uint8)
        b = a.copy()
        b[14], b[15 + 5] = 1, 2  # the last luma, and V of the third pair
        report = self.compare(f"{self.pair(a, b)} --in-format nv12 --in-size 5x3 -o d.pgm")
        self.assertEqual(report["first"], dict(frame=0, x=4, y=0, plane=1, channel=1, a=0, b=2))
        columns = pixels(self.folder / "d.pgm").T.tolist()
        self.assertEqual(columns, [[0, 0, 0]] * 4 + [[130, 130, 129]])

    def test_deep_samples(self):
        a, b = np.random.default_rng(2).integers(0, 65536, (2, 9, 11)).astype("<u2")
        for name, samples in ("a.pgm", a), ("b.pgm", b):
            self.write(name, b"P5 11 9 65535\n" + samples.astype(">u2").tobytes())
        self.assert_figures(self.compare("a.pgm b.pgm"), a, b, 65535)
        shifted = f"{self.pair(a, b)} --in-format grbg10 --in-size 11x9 --in-shift 6"
        self.assert_figures(self.compare(shifted), a >> 6, b >> 6, 1023)
        self.compare("a.raw a.pgm --in-format gray16 --in-size 11x9", 0)
        self.assert_figures(self.compare("a.raw b.raw --in-format gray16be --in-size 11x9"),
                            a.byteswap(), b.byteswap(), 65535)
        a, b = a[:, :10], b[:, :10]
        self.assert_figures(self.compare(f"{self.pair(a, b)} --in-format p010 --in-size 10x6"),
                            a >> 6, b >> 6, 1023)
        rounded = self.pixlane("compare a.raw a.raw --in-format p010 --in-size 10x6 -p flip=h")
        self.assertIn("a.raw: colour has 8 bits", rounded.stderr)

    def test_tensors(self):
        a = picture(8, 5)
        b = a[::-1].copy()
        files = f"{self.pair(a, b)} --in-format rgb24 --in-size 8x5"
        self.assert_figures(self.compare(f"{files} -p tensor=f32"), a / 255, b / 255, 1)
        report = self.compare(f"{files} -p tensor=i8:layout=nhwc")
        self.assert_figures(report, a, b, 255)
        first = report["first"]
        self.assertEqual(first["a"], int(a[first["y"], first["x"], first["channel"]]) - 128)

    @harness.native_only
    def test_one_changed_bit_is_one_sample_in_every_format(self):
        for entry in self.pixlane_json("list formats --json")["formats"]:
            name = entry["name"]
            if "-n" in name:  # a tensor, which is no input
                continue
            with self.subTest(name):
                raw = f"--in-format {name} --in-size 8x2 --frames 1 -q"
                changed = bytearray(128)
                changed[1] = 1
                files = self.pair(np.zeros(128, np.uint8), np.array(changed))
                report = self.compare(f"{files} {raw}")
                self.assertEqual((report["differing"], report["a"]["format"]), (1, name))
                self.assertEqual(report["first"]["y"], 0)

    def test_padding_does_not_count(self):
        a = np.frombuffer(noise(16 * 3), np.uint8).reshape(3, 16)
        b = a.copy()
        b[:, 12:] ^= 1
        b[:, 10] ^= 1  # the luma that an odd width leaves over
        report = self.compare(f"{self.pair(a, b)} --in-format yuyv --in-size 5x3 --in-stride 16", 0)
        self.assertEqual(report["samples"], 3 * (5 + 3 + 3))

    def test_streams(self):
        a = np.zeros((5, 2, 4), np.uint8)
        b = a.copy()
        b[1, 1, 2], b[2, 0, 0], b[3, 0, 1] = 3, 9, 9
        files = f"{self.pair(a, b)} --in-format gray --in-size 4x2"
        report = self.compare(f"{files} -o worst.pgm")
        self.assertEqual((report["frames"], report["differing_frames"]), (5, 3))
        self.assertEqual(report["first"], dict(frame=1, x=2, y=1, plane=0, channel=0, a=0, b=3))
        shades = np.where(b, b + 128, 0)
        np.testing.assert_array_equal(pixels(self.folder / "worst.pgm"), shades[2])
        self.compare(f"{files} -o d%d.pgm")
        np.testing.assert_array_equal(pixels(self.folder / "d4.pgm"), shades[3])
        piped = self.pixlane(f"compare {files} --json -o -", status=1)
        self.assertEqual((piped.stdout, json.loads(piped.stderr)), (shades.tobytes(), report))
        self.compare(f"{files} --frames 1", 0)
        self.compare(f"{files} --skip 4", 0)

    def test_mismatches_are_named_whatever_the_tolerance(self):
        self.pixlane("run -i test:scene --in-size 16x8 --frames 4 -o four.y4m")
        self.pixlane("run -i four.y4m --frames 2 -o two.y4m -p crop=8x8+0+0 -o narrow.y4m "
                     "-p format=gray -o gray.y4m")
        for files, kind, frames, words in [
                ("two.y4m four.y4m", "count", 2, "two.y4m has 2, four.y4m has 4"),
                ("four.y4m two.y4m", "count", 2, "four.y4m has 4, two.y4m has 2"),
                ("two.y4m narrow.y4m", "size", 0, "two.y4m is 16x8 i422, narrow.y4m is 8x8 i422"),
                ("two.y4m gray.y4m", "format", 0, "gray.y4m is 16x8 gray")]:
            report = self.compare(f"{files} --tolerance 255")
            self.assertEqual((report["mismatch"], report["frames"]), (kind, frames))
            self.assertIn(words, self.pixlane(f"compare {files}", status=1).stdout.decode())
        self.compare("two.y4m gray.y4m -p format=gray", 0)

    def test_a_jpeg_is_upright_and_damage_is_told(self):
        exif = Image.Exif()
        exif[0x112] = 6
        self.write("turned.jpg", jpeg(32, 16, exif=exif))
        self.pixlane("run -i turned.jpg -o upright.y4m")
        self.assertEqual(self.compare("turned.jpg upright.y4m", 0)["a"]["width"], 16)
        good = jpeg(64, 48)
        self.write("a.mjpg", good + cut_short(good) + good)
        self.write("b.mjpg", good * 3)
        report = self.compare("a.mjpg b.mjpg")
        self.assertEqual((report["mismatch"], report["a"]["damaged"]), ("count", 1))

    def test_failures_give_no_report_and_lose_nothing(self):
        self.save("a.ppm", picture(8, 8))
        self.save("b.ppm", picture(8, 8, 1))
        self.write("empty.y4m", b"YUV4MPEG2 W2 H2\n")
        before = {name: self.read(name) for name in self.files()}
        for arguments, status, word in [
                ("a.ppm", 2, "two inputs"), ("a.ppm b.ppm c.ppm", 2, "glob"), ("- -", 2, "one of"),
                ("a.ppm b.ppm --tolerance -1", 2, "--tolerance"), ("a.ppm no.ppm", 1, "no.ppm"),
                ("a.ppm empty.y4m -o d.pgm", 1, "empty.y4m"),
                ("a.ppm b.ppm -o ./b.ppm", 2, "overwrite"),
                ("'a*.ppm' b.ppm -o '{name}.ppm'", 2, "overwrite"),
                ("a.ppm b.ppm -o c.pgm -o d.pgm", 2, "one -o"),
                ("a.ppm b.ppm -p rezise=4x4", 2, "resize")]:
            with self.subTest(arguments):
                self.refused(f"compare {arguments}", status, word)
                self.assertEqual({name: self.read(name) for name in self.files()}, before)
        self.refused("run -i a.ppm -o c.ppm --tolerance 1", 2, "compare")

    @harness.native_only
    def test_the_manual_is_true(self):
        page = (harness.SOURCE_DIR / "docs/compare.md").read_text()
        for command in re.findall(r"^pixlane (.*)", page, re.MULTILINE):
            for line in self.pixlane(*shlex.split(command)).stdout.decode().splitlines():
                self.assertIn(f"\n    {line}\n", page)
        self.assertEqual(pixels(self.folder / "diff.png").max(), 64)

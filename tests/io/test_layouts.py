"""FFmpeg and Pillow agree with us on the rarer layouts, and on FFmpeg's spellings of stages."""

import random
import re
import subprocess
from pathlib import Path

import harness

SIZE = "67x37"
SCENE = f"-i test:scene --in-size {SIZE} --frames 1"
# Their name, and the common layout that holds the same samples.
LOSSLESS = {"nv24": "yuv444p", "nv42": "yuv444p", "argb": "rgba", "abgr": "rgba",
            "gray10be": "gray10le", "gray12be": "gray12le", "gray14be": "gray14le",
            "gray16be": "gray16le"}
RGB_WORDS = [f"{order}{bits}{end}" for order in ("rgb", "bgr") for bits in (565, 555)
             for end in ("le", "be")]
DEEP_YUV = {"p010le": "yuv420p", "p016le": "yuv420p", "p210le": "yuv422p",
            **{f"yuv{kind}p{bits}le": f"yuv{kind}p" for kind in (420, 422, 444)
               for bits in (10, 12, 16)}}


class Peer(harness.ProgramTest):
    def ffmpeg(self, arguments, stdin=b""):
        command = [self.need("ffmpeg"), "-v", "error", *arguments.split()]
        return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout

    def theirs(self, data, source, target, size=SIZE):
        return self.ffmpeg(f"-f rawvideo -pix_fmt {source} -s {size} -i - -sws_dither none "
                           f"-f rawvideo -pix_fmt {target} -", data)

    def ours(self, data, source, target, size=SIZE):
        return self.pixlane(f"run -i - --in-format {source} --in-size {size} -p format={target} "
                            "-o -", stdin=data).stdout

    def scene(self, name):
        return self.pixlane(f"run {SCENE} --in-format {name} -o -").stdout

    def assert_close(self, expected, got, levels):
        self.assertEqual(len(got), len(expected))
        self.assertLessEqual(max(abs(a - b) for a, b in zip(expected, got)), levels)


class Layouts(Peer):
    def test_repacking_is_exact_in_both_directions(self):
        for rare, common in LOSSLESS.items():
            with self.subTest(rare):
                plain = self.scene(common)
                if common == "rgba":
                    plain = random.Random(1).randbytes(len(plain))
                packed = self.theirs(plain, common, rare)
                self.assertEqual(self.ours(plain, common, rare), packed)
                self.assertEqual(self.ours(packed, rare, common), plain)

    def test_layouts_that_ffmpeg_has_with_u_and_v_exchanged(self):
        """It has no 4:2:2 with pairs, but those of nv61 are nv21's at twice the height."""
        size, luma = "66x38", 66 * 38
        for rare, common in (("yv16", "yuv422p"), ("yv24", "yuv444p"), ("nv61", "yuv422p")):
            with self.subTest(rare):
                plain = random.Random(3).randbytes(luma * (3 if rare == "yv24" else 2))
                if rare == "nv61":
                    packed = self.theirs(bytes(luma) + plain, "yuv420p", "nv21", "66x76")[luma:]
                else:
                    packed = self.ffmpeg(f"-f rawvideo -pix_fmt {common} -s {size} -i - "
                                         "-vf swapuv -f rawvideo -", plain)
                self.assertEqual(self.ours(plain, common, rare, size), packed)
                self.assertEqual(self.ours(packed, rare, common, size), plain)

    def test_p012_is_p016_with_its_low_bits_clear(self):
        plain = random.Random(4).randbytes(66 * 38 * 3 // 2)
        ours = self.ours(plain, "yuv420p", "p012", "66x38")
        self.assertFalse(any(low & 15 for low in ours[::2]))
        self.assert_close(plain, self.theirs(ours, "p016le", "yuv420p", "66x38"), 1)
        theirs = self.theirs(plain, "yuv420p", "p016le", "66x38")
        theirs = bytes(byte & (255 if i % 2 else 240) for i, byte in enumerate(theirs))
        self.assert_close(plain, self.ours(theirs, "p012", "yuv420p", "66x38"), 1)

    def test_rgb_in_words(self):
        """FFmpeg dithers as it packs, so the colours are ones that the words hold exactly."""
        for name in RGB_WORDS:
            with self.subTest(name):
                words = self.scene(name)
                colours = self.theirs(words, name, "rgb24")
                self.assertEqual(self.ours(words, name, "rgb24"), colours)
                self.assertEqual(self.ours(colours, "rgb24", name), words)

    def test_big_endian_mosaics(self):
        job = "run -i test:bars --in-size 64x8 --frames 1 -o - --in-format"
        for order in ("rggb", "grbg", "gbrg", "bggr"):
            little = self.pixlane(f"{job} {order}16 -p format={order}10,format={order}16").stdout
            little = bytes(byte & (255 if i % 2 else 15) for i, byte in enumerate(little))
            big = self.ours(little, f"{order}16", f"bayer_{order}16be", "64x8")
            self.assertEqual(self.theirs(big, f"bayer_{order}16be", "rgb24", "64x8"),
                             self.theirs(little, f"bayer_{order}16le", "rgb24", "64x8"))

    def test_deep_yuv_in_both_directions(self):
        for deep, common in DEEP_YUV.items():
            with self.subTest(deep):
                size = "66x38"  # at odd sizes FFmpeg leaves the last chroma of p010 unwritten
                plain = self.pixlane(f"run {SCENE} --in-size {size} -p format={common} -o -").stdout
                self.assert_close(plain, self.ours(self.theirs(plain, common, deep, size), deep,
                                                   common, size), 1 if deep[0] == "p" else 0)
                self.assert_close(plain, self.theirs(self.ours(plain, common, deep, size), deep,
                                                     common, size), 1)

    def test_deep_y4m(self):
        for kind, bits in [(420, 9), (420, 10), (422, 10), (444, 10), (422, 12), (444, 14),
                           (420, 16)]:
            plain = self.pixlane(f"run {SCENE} --in-size 66x38 -p format=i{kind} -o -").stdout
            stream = self.ffmpeg(f"-f rawvideo -pix_fmt yuv{kind}p -s 66x38 -i - -strict -1 "
                                 f"-pix_fmt yuv{kind}p{bits}le -f yuv4mpegpipe -", plain)
            result = self.pixlane("run -i - -o -", stdin=stream)
            self.assertEqual(result.stdout, plain, (kind, bits))
            self.assertEqual(result.stderr.count(f"was rounded to i{kind}"), 1)

    def test_deep_gray_keeps_its_samples_in_files(self):
        for name in ("gray14le", "gray10be", "gray16be"):
            words = self.scene(name)
            self.pixlane(f"run -i - --in-format {name} --in-size {SIZE} -o a.pgm", stdin=words)
            big = self.theirs(words, name, name[:6] + "be")
            self.assertTrue((self.folder / "a.pgm").read_bytes().endswith(big), name)

    def test_pillow(self):
        try:
            from PIL import Image
        except ImportError:
            self.missing("Pillow")
        noise = random.Random(2).randbytes(67 * 37 * 4)
        for name, mode, raw, common, levels in [
                ("argb", "RGBA", "ARGB", "rgba", 0), ("abgr", "RGBA", "ABGR", "rgba", 0),
                ("rgb555", "RGB", "BGR;15", "rgb24", 1), ("bgr555", "RGB", "RGB;15", "rgb24", 1),
                ("bgr565", "RGB", "RGB;16", "rgb24", 1)]:
            data = noise if mode == "RGBA" else noise[:67 * 37 * 2]
            picture = Image.frombytes(mode, (67, 37), data, "raw", raw)
            self.assert_close(picture.tobytes(), self.ours(data, name, common), levels)
        words = noise[:67 * 37 * 2]
        picture = Image.frombytes("I;16", (67, 37), words)
        written = Image.frombytes("I;16B", (67, 37), self.ours(words, "gray16", "gray16be"))
        self.assertEqual(list(written.getdata()), list(picture.getdata()))


class Spellings(Peer):
    def both(self, stages):
        plain = self.scene("gray")
        stream = self.ffmpeg(f"-f rawvideo -pix_fmt gray -s {SIZE} -i - -vf {stages} -c:v pgm "
                             "-f image2pipe -", plain)
        return stream, self.pixlane("run", *SCENE.split(), "--in-format", "gray", "-p", stages,
                                    "--out-type", "pnm", "-o", "-").stdout

    def test_moves_give_the_same_pixels(self):
        for stages in ("transpose", "transpose=1", "transpose=dir=cclock", "transpose=3",
                       "crop=iw/2:ih:0:0", "crop=ih:ih", "crop=in_w-9:in_h/3:(iw-ow)/4:ih-oh"):
            self.assertEqual(*self.both(stages), stages)

    def test_scales_give_the_same_size(self):
        force = "force_original_aspect_ratio"
        for size in ("iw/2:-1", "-2:ih*0.7", "trunc(iw/2)*2:trunc(ih/2)*2", "'min(40,iw)':-1",
                     r"max(90\,iw):-4", "50:ow/a", "trunc(oh*a/2)*2:20", "iw:0",
                     "'if(gt(a,4/3),32,-1)':'if(gt(a,4/3),-1,24)'", f"40:40:{force}=decrease",
                     f"w=40:h=40:{force}=increase", f"45x45:{force}=1:force_divisible_by=4",
                     f"45:45:{force}=2:force_divisible_by=4", f"30:30:{force}=disable"):
            theirs, ours = self.both(f"scale={size}")
            self.assertEqual(ours.split()[:3], theirs.split()[:3], size)

    def test_no_filter_or_layout_is_taken_for_a_misspelling(self):
        filters = re.findall(r"^ \S{3} (\w+) +\S*V", self.ffmpeg("-filters").decode(), re.MULTILINE)
        formats = re.findall(r"^\S{5} (\w+) +\d", self.ffmpeg("-pix_fmts").decode(), re.MULTILINE)
        header = Path("/usr/include/linux/videodev2.h").read_text()
        defined = re.findall(r"define V4L2_PIX_FMT_(\w+)\s+v4l2_fourcc\((.*?)\)", header)
        for name, letters in defined:
            formats += [name, re.sub("[', ]", "", letters)]
        self.assertGreater(min(len(filters), len(formats)), 200)
        for option, names in (("-p", filters), ("--in-format", formats)):
            for name in names:
                said = self.pixlane(f"run -i none.raw {option} {name} -o null:", status=None).stderr
                self.assertNotIn("did you mean", said)

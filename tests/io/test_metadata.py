"""What a file says beside its pixels: profiles, EXIF, XMP, range, aspect and chroma siting."""

import io
import os
import random
import struct

import numpy as np
from PIL import Image

import harness
from pictures import FileTest, jpeg, picture, saved, with_segment

TYPES = ["jpg", "png"] if "HAS_PNG" in os.environ else ["jpg"]
XMP = (b'http://ns.adobe.com/xap/1.0/\0<r tiff:Orientation="6" dc:title="Gate 6">'
       b"<tiff:Orientation>6</tiff:Orientation><xmpGImg:image>SECRET</xmpGImg:image></r>")


def profile(space=b"RGB ", size=400):
    white = struct.pack(">3I", 0xF6D6, 0x10000, 0xD32D)
    header = struct.pack(">I4xB3x4s4s4s12x4s28x12s52x", size, 2, b"mntr", space, b"XYZ ", b"acsp",
                         white)
    return header + random.Random(size).randbytes(size - len(header))


def exif(order):
    """Turned a quarter, with a date, the picture's size and a thumbnail."""
    def directory(entries, following):
        fields = b"".join(struct.pack(order + "HHI" + ("H2x" if kind == 3 else "I"), tag, kind,
                                      20 if kind == 2 else 1, value)
                          for tag, kind, value in entries)
        return struct.pack(order + "H", len(entries)) + fields + struct.pack(order + "I", following)

    return (b"Exif\0\0" + (b"MM" if order == ">" else b"II") + struct.pack(order + "HI", 42, 8)
            + directory([(0x112, 3, 6), (0x132, 2, 110), (0x8769, 4, 50)], 80)
            + directory([(0xA002, 4, 48), (0xA003, 3, 32)], 0)
            + directory([(0x201, 4, 130), (0x202, 4, 6)], 0) + b"2020:01:02 03:04:05\0SECRET")


def y4m(tags, width, height, chroma=None):
    cells = (width + 1) // 2, (height + 1) // 2
    plane = np.broadcast_to(np.uint8(128) if chroma is None else chroma, cells[::-1]).tobytes()
    return (f"YUV4MPEG2 W{width} H{height} {tags} XCOLORRANGE=FULL\nFRAME\n".encode()
            + b"\x80" * (width * height) + 2 * plane)


class Metadata(FileTest):
    def test_a_profile_is_kept_where_it_applies(self):
        for source in TYPES:
            for mode, space, size in (("RGB", b"RGB ", 400), ("RGB", b"RGB ", 150000),
                                      ("L", b"GRAY", 400)):
                given = profile(space, size)
                picture(mode=mode).save(self.folder / f"in.{source}", icc_profile=given)
                other = "format=rgb24" if mode == "L" else "format=gray"
                self.pixlane(f"run -i in.{source} " + " ".join(
                    f"-p resize=20x0 -o a.{kind} -p resize=9x0 --optional -o b.{kind} "
                    f"-p {other} -o c.{kind}" for kind in TYPES))
                for kind in TYPES:
                    self.assertEqual([self.open(f"{name}.{kind}").info.get("icc_profile")
                                      for name in "abc"], [given, given, None])

    def test_a_profile_does_not_outlast_its_picture(self):
        for kind in TYPES:
            picture().save(self.folder / f"1.{kind}", icc_profile=profile())
            picture().save(self.folder / f"2.{kind}")
            self.pixlane(f"run -i 1.{kind} -i 2.{kind} --threads 1 -p flip=h -o out%d.jpg")
            self.assertNotIn("icc_profile", self.open("out2.jpg").info)

    def test_a_profile_that_cannot_apply_is_left_out(self):
        for data in (saved(picture(mode="CMYK"), icc_profile=profile(b"CMYK")),
                     jpeg(icc_profile=b"junk" * 50),
                     with_segment(jpeg(), 0xE2, b"ICC_PROFILE\0\1\2" + profile())):
            self.assertNotIn(b"ICC_PROFILE", self.output(data, "-p flip=h --out-type jpeg"))

    def test_exif_and_xmp_are_kept_on_request(self):
        for order, how in ("<", "-p resize=32x48"), (">", "--lossless"):
            data = with_segment(jpeg(icc_profile=profile()), 0xE1, XMP)
            data = with_segment(data, 0xE1, exif(order))
            plain = self.output(data, f"{how} --out-type jpeg")
            self.assertNotIn(b"2020", plain)
            self.assertNotIn(b"Gate", plain)
            kept = self.output(data, f"{how} --keep-metadata --out-type jpeg")
            tags = Image.open(io.BytesIO(kept)).getexif()
            self.assertEqual((tags[0x112], tags[0x132]), (1, "2020:01:02 03:04:05"))
            self.assertEqual(tags.get_ifd(0x8769), {0xA002: 32, 0xA003: 48})
            self.assertIn(b'Orientation="1" dc:title="Gate 6"><tiff:Orientation>1<', kept)
            self.assertNotIn(b"SECRET", kept)
            self.assertEqual((kept[6:10], kept.count(b"ICC_PROFILE")), (b"JFIF", 1))
            self.assertEqual(self.output(kept), self.output(plain))
            self.assertEqual(self.output(kept, "--keep-metadata --out-type jpeg"), kept)
        self.assert_refused(data, "is for JPEG", "--keep-metadata", status=2)

    def test_the_comment_for_limited_range(self):
        data = with_segment(saved(Image.new("RGB", (16, 16), (16, 16, 16))), 0xFE, b"CS=ITU601\0")
        self.assertEqual(self.output(data, "-p format=rgb24 --in-range full"), b"\x10" * 768)
        self.assertEqual(self.output(data, "--out-type jpeg"), data)
        for how in "", "--quality 90", "-p rotate=90 --lossless":
            written = self.output(data, f"{how} --out-type jpeg")
            self.assertEqual(self.output(written, "-p format=rgb24"), bytes(768))

    def test_pixel_aspect_follows_the_stages(self):
        for given, stages, expected in (
                ("64:45", "resize=128x72", "1:1"), ("64:45", "resize=45x72", "128:45"),
                ("64:45", "rotate=90,resize=72x128", "1:1"), ("64:45", "rotate=90", "45:64"),
                ("64:45", "resize=64x64:fit=pad", "64:45"), ("64:45", "crop=50x20+2+2", "64:45"),
                ("64:45", "resize=67x0", "64:45"), ("1:1", "resize=180x72", "1:1"),
                ("0:0", "resize=128x72", "0:0")):
            written = self.output(y4m(f"A{given}", 90, 72), f"-p {stages} --out-type y4m")
            self.assertIn(f" A{expected} ".encode(), written[:60], stages)

    def test_square_pixels_stay_square_in_a_stretched_jpeg(self):
        data = self.output(y4m("A1:1", 90, 72), "-p resize=32x64 --out-type jpeg")
        self.assertEqual(Image.open(io.BytesIO(data)).info["jfif_density"], (1, 1))

    def test_pixel_aspect_goes_through_jpeg(self):
        data = self.output(y4m("A64:45", 96, 80), "--out-type jpeg")
        self.assertEqual(Image.open(io.BytesIO(data)).info["jfif_density"], (64, 45))
        self.assertIn(b" A64:45 ", self.output(data, "--out-type y4m"))
        turned = with_segment(data, 0xE1, exif("<"))
        for how in "", "--lossless":
            upright = self.output(turned, f"{how} --out-type jpeg")
            self.assertEqual(self.info(upright)["pixel_aspect"], [45, 64])
        self.assertEqual(self.info(jpeg(dpi=(200, 100)))["pixel_aspect"], [100, 200])
        self.assertNotIn("pixel_aspect", self.info(jpeg(dpi=(72, 72))))

    @harness.unsanitised_only
    def test_ffmpeg_agrees_on_range_and_aspect(self):
        data = self.ffmpeg("-f lavfi -i color=black:16x16 -vf setsar=4/3 -frames 1 -strict -1 "
                           "-pix_fmt yuv420p -color_range tv -f mjpeg -")
        self.assertEqual(self.output(data, "-p format=rgb24"), bytes(768))
        ours = self.output(data, "-p resize=32x16 --out-type jpeg")
        self.assertIn(b" A2:3 ", self.ffmpeg("-f mjpeg -i - -strict -1 -f yuv4mpegpipe -", ours))

    def test_an_odd_side_that_grows_keeps_its_colours_in_place(self):
        edge = np.where(np.arange(17) < 15, 28, 228).astype(np.uint8)
        for data, axis in (y4m("", 33, 33, edge), 1), (y4m("", 33, 33, edge[:, None]), 0):
            planes = np.frombuffer(self.output(data, "-p resize=264x264"), np.uint8)
            blue = planes[264 * 264:][:132 * 132].reshape(132, 132)
            self.assertEqual(2 * np.argmax(blue > 128, axis)[0], 240)

    def test_linear_chroma_stays_in_place_in_a_jpeg(self):
        """A ramp of 4 levels a pixel shows a shift of half a pixel as 2."""
        ramp = np.arange(64, 192, 8, dtype=np.uint8)
        for tag, chroma, left in (("420mpeg2", ramp, 2), ("420paldv", ramp[:, None], 2),
                                  ("420mpeg2", ramp[:, None], 0), ("420jpeg", ramp, 0)):
            for how, shift in ("linear", left), ("nearest", 0):
                data = self.output(y4m(f"C{tag}", 32, 32, chroma),
                                   f"-p format=i420:chroma={how} --quality 100 --out-type jpeg")
                blue = np.frombuffer(self.output(data), np.uint8)[1024:1280].reshape(16, 16)
                moved = blue - chroma.astype(int)
                self.assertAlmostEqual(moved[:15, :15].mean(), shift, delta=0.4)

    def test_the_note_for_709_to_y4m_names_a_stage_that_mends_it(self):
        red = self.output(b"P6 2 2 255\n" + b"\xff\0\0" * 4, "-p format=nv12:matrix=709")
        job = "run -i - --in-format nv12 --in-size 2x2 --in-matrix 709 --out-type y4m -o -"
        self.assertIn("the stage format=i420:matrix=601 ", self.pixlane(job, stdin=red).stderr)
        mended = self.pixlane(f"{job} -p format=i420:matrix=601", stdin=red)
        self.assertNotIn("the stage", mended.stderr)
        self.assert_close(self.output(mended.stdout, "-p format=rgb24"), b"\xff\0\0" * 4, 2)

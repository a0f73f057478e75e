"""PNG and PAM, against files made by hand and against Pillow and FFmpeg."""

import io
import os
import random
import struct
import subprocess
import zlib

import harness

WIDTH, HEIGHT = 13, 11
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2),
         (0, 1, 1, 2)]


def with_png(test):
    """Each build runs either these tests or the one of the refusal."""
    return test if "HAS_PNG" in os.environ else harness.left_out(test)


def without_png(test):
    return harness.left_out(test) if "HAS_PNG" in os.environ else test


def chunk(kind, data=b""):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(deflated, kind=0, depth=8, extras=b"", size=(WIDTH, HEIGHT), interlaced=False):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, depth, kind, 0, 0, interlaced))
    return b"\x89PNG\r\n\x1a\n" + header + extras + chunk(b"IDAT", deflated) + chunk(b"IEND")


def noise(channels, white):
    draw = random.Random(channels + white).randint
    return [[tuple(draw(0, white) for _ in range(channels)) for _ in range(WIDTH)]
            for _ in range(HEIGHT)]


def deflate(rows, depth, interlaced):
    data = b""
    for left, top, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in rows[top::down]:
            bits = "".join(f"{sample:0{depth}b}" for pixel in row[left::across] for sample in pixel)
            bits += "0" * (-len(bits) % 8)
            data += b"\0" + int(bits, 2).to_bytes(len(bits) // 8, "big")
    return zlib.compress(data)


def expected(pixels, white):
    """Our frame of gray or RGB pixels, with or without alpha."""
    if len(pixels[0]) == 1 and white > 255:
        return b"".join(struct.pack("<H", *pixel) for pixel in pixels)
    spread = [pixel[:1] * 2 + pixel if len(pixel) == 2 else pixel for pixel in pixels]
    return bytes((sample * 255 + white // 2) // white for pixel in spread for sample in pixel)


BLACK = zlib.compress(bytes((WIDTH + 1) * HEIGHT))


class Pictures(harness.ProgramTest):
    def read(self, data, options="", **settings):
        return self.pixlane(f"run -i - {options} -o -", stdin=data, **settings)

    def assert_refused(self, data, words):
        result = self.read(data, status=1)
        self.assertIn(words, result.stderr)
        self.assertEqual(result.stdout, b"")

    def ffmpeg(self, arguments, data=b""):
        command = [self.need("ffmpeg"), "-v", "error", *arguments.split()]
        return subprocess.run(command, cwd=self.folder, input=data, stdout=subprocess.PIPE,
                              check=True).stdout

    def pillow(self):
        try:
            from PIL import Image
        except ImportError:
            self.missing("Pillow")
        return Image

    @with_png
    def test_every_type_and_depth_plain_and_interlaced(self):
        for kind, depths in {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16),
                             6: (8, 16)}.items():
            for depth in depths:
                for keyed in (False, True) if kind < 4 else (False,):
                    with self.subTest(kind=kind, depth=depth, keyed=keyed):
                        self.check_type(kind, depth, keyed)

    def check_type(self, kind, depth, keyed):
        white = 2**depth - 1
        rows = noise(CHANNELS[kind], white)
        pixels, extras = sum(rows, []), b""
        if kind == 3:
            palette = [(i, 255 - i, i * 7 % 256, 255 - 99 * (i < 2)) for i in range(white + 1)]
            extras = chunk(b"PLTE", b"".join(bytes(entry[:3]) for entry in palette))
            extras += chunk(b"tRNS", bytes([156, 156])) * keyed
            pixels, white = [palette[index][:3 + keyed] for index, in pixels], 255
        elif keyed:
            key = pixels[5]
            extras = chunk(b"tRNS", struct.pack(f">{len(key)}H", *key))
            if (kind, depth) != (0, 16):
                pixels = [(*pixel, white * (pixel != key)) for pixel in pixels]
        extras = chunk(b"gAMA", struct.pack(">I", 100000)) + extras
        both = b"".join(png(deflate(rows, depth, interlaced), kind, depth, extras,
                            interlaced=interlaced) for interlaced in (False, True))
        result = self.read(both)
        self.assertEqual(result.stdout, 2 * expected(pixels, white))
        self.assertEqual("rounded to 8" in result.stderr, depth == 16 and kind != 0)

    @with_png
    @harness.unsanitised_only
    def test_ffmpeg_agrees_both_ways(self):
        for ours, theirs, stored, size in (
                ("gray", "gray", "gray", 1), ("gray16", "gray16le", "gray16be", 2),
                ("rgb24", "rgb24", "rgb24", 3), ("bgra", "bgra", "rgba", 4)):
            frames = random.Random(size).randbytes(2 * WIDTH * HEIGHT * size)
            written = self.read(frames, f"--in-format {ours} --in-size 13x11 --out-type png").stdout
            self.assertEqual(self.ffmpeg(f"-f png_pipe -i - -pix_fmt {theirs} -f rawvideo -",
                                         written), frames)
            output = f"-pix_fmt {stored} -f image2pipe"
            self.ffmpeg(f"-y -f rawvideo -pix_fmt {theirs} -s 13x11 -i - -c png {output} png "
                        f"-c pam {output} pam", frames)
            self.assertEqual(self.pixlane(f"run -i png -i pam -p format={ours} -o -").stdout,
                             2 * frames)

    @with_png
    def test_pillow_agrees_both_ways(self):
        image = self.pillow()
        colours = image.frombytes("RGBA", (WIDTH, HEIGHT), expected(sum(noise(4, 255), []), 255))
        for mode, ours in {"1": "L", "L": "L", "LA": "RGBA", "P": "RGBA", "RGB": "RGB",
                           "RGBA": "RGBA"}.items():
            colours.convert(mode).save(self.folder / "in.png")
            got = self.pixlane("run -i in.png -o - -o out.png").stdout
            with image.open(self.folder / "in.png") as given:
                self.assertEqual(got, given.convert(ours).tobytes(), mode)
            with image.open(self.folder / "out.png") as written:
                self.assertEqual((written.mode, written.tobytes()), (ours, got))

    @with_png
    @harness.unsanitised_only
    def test_the_kodak_samples(self):
        for name in "kodak/19.png", "kodak/23.png":
            with self.pillow().open(self.sample(name)) as photo:
                self.assertEqual(self.pixlane("run", "-i", self.sample(name), "-o", "-").stdout,
                                 photo.tobytes())

    @with_png
    def test_deep_gray_keeps_its_samples(self):
        samples = [0, 1, 700, 1023]
        words = struct.pack("<4H", *samples)
        job = "--in-format gray10 --in-size 2x2 --out-type png"
        result = self.read(words, job)
        self.assertIn("white is 1023", result.stderr)
        self.assertEqual(list(self.pillow().open(io.BytesIO(result.stdout)).getdata()), samples)
        self.assertEqual(self.read(result.stdout, "--in-format grbg10 -p demosaic").stdout,
                         self.read(words, "--in-format grbg10 --in-size 2x2 -p demosaic").stdout)
        scaled = self.read(words, f"{job} -p format=gray16")
        self.assertNotIn("white", scaled.stderr)
        self.assertEqual(self.read(scaled.stdout).stdout[-2:], b"\xff\xff")

    @with_png
    def test_a_still_holds_the_last_frame_as_rgb(self):
        self.pixlane("run -i test:scene --in-size 66x38 --frames 3 -o a.png -o a.ppm")
        self.assertEqual(self.pixlane("run -i a.png -o -").stdout,
                         self.pixlane("run -i a.ppm -o -").stdout)

    @with_png
    def test_damage_is_named(self):
        good = png(BLACK)
        for length in 6, 20, 45, len(good) - 1:
            self.assert_refused(good[:length], "cut short")
        self.assert_refused(good[:-13] + b"?" + good[-12:], "CRC")
        self.assert_refused(good.replace(b"\r\n", b"\n"), "ASCII conversion")
        self.assert_refused(png(zlib.compress(bytes(20))), "damaged")
        self.assert_refused(png(BLACK, extras=chunk(b"tRNS", b"\0\0")[:-1] + b"?"), "tRNS")
        self.read(png(BLACK, extras=chunk(b"tEXt", b"a\0b")[:-1] + b"?"))

    @with_png
    def test_sizes_are_checked_first(self):
        self.assert_refused(png(BLACK, size=(2**31 - 1, 1)), "32768")
        self.assert_refused(png(BLACK, size=(32768, 32768)), "--max-pixels")
        (self.folder / "big.png").write_bytes(png(BLACK, 6, size=(16000, 16000)))
        limit = "" if harness.SANITISED else "ulimit -v 500000;"
        done = subprocess.run(["sh", "-c", f'{limit} "$@" run -i big.png -o null:', "sh",
                               *harness.COMMAND], cwd=self.folder, capture_output=True, check=False)
        self.assertIn(b"cut short", done.stderr)

    @with_png
    def test_data_that_inflates_without_end(self):
        packer = zlib.compressobj(9)
        start, megabyte = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
                           for _ in range(2))
        endless = start + megabyte * 10000
        for interlaced in False, True:
            self.assert_refused(png(endless, interlaced=interlaced), "far more data")
        for kind in b"zTXt", b"iCCP":
            self.assertEqual(self.read(png(BLACK, extras=chunk(kind, b"k\0\0" + endless))).stdout,
                             bytes(WIDTH * HEIGHT))

    @with_png
    def test_what_is_left_out_is_told_and_not_overwritten(self):
        for data, words in ((png(BLACK, extras=chunk(b"acTL", bytes(8))), "animated"),
                            (png(BLACK) + b"more", "data after picture 1")):
            (self.folder / "a.png").write_bytes(data)
            self.assertIn(words, self.pixlane("run -i a.png -o a.png", status=1).stderr)
            self.assertEqual((self.folder / "a.png").read_bytes(), data)

    @without_png
    def test_a_build_without_png_names_the_switch(self):
        self.assert_refused(png(BLACK), "-DPIXLANE_PNG=ON")
        refusal = self.pixlane("run -i test:bars -o a.png", status=2)
        self.assertIn("-DPIXLANE_PNG=ON", refusal.stderr)
        if "LACKS_LIBPNG" in os.environ:  # a desktop must not lose its PNG tests unnoticed
            self.missing("libpng")

    def test_pam_of_every_depth(self):
        types = ["GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"]
        for channels, name in enumerate(types, 1):
            for white in 1, 255, 65535:
                pixels = sum(noise(channels, white), [])
                raster = b"".join(sample.to_bytes(1 + (white > 255), "big")
                                  for pixel in pixels for sample in pixel)
                fields = f"WIDTH {WIDTH}\nHEIGHT {HEIGHT}\nDEPTH {channels}\nMAXVAL {white}\n"
                headers = [f"P7\n{fields}TUPLTYPE {name}\nENDHDR\n",
                           f"P7\n# by hand\n\n{fields}ENDHDR \n".replace("\n", "\r\n")]
                self.assertEqual(self.read(b"".join(h.encode() + raster for h in headers)).stdout,
                                 2 * expected(pixels, white))

    def test_a_bad_pam_is_named(self):
        start = b"P7\nWIDTH 1\nHEIGHT 1\nMAXVAL 255\n"
        for rest, words in ((b"DEPTH 5\nENDHDR\nabcde", "1 to 4"), (b"ENDHDR\na", "1 to 4"),
                            (b"DEPTH 4\nTUPLTYPE CMYK\nENDHDR\nabcd", "CMYK"),
                            (b"DEPTH 4\nENDHDR\nabc", "cut short"), (b"DEPTH 4\nEND", "cut short"),
                            (b"COLOURS 4\n", "'COLOURS'"), (b"DEPTH 1\n" * 9000, "64 KiB"),
                            (b"DEPTH 1\nWIDTH 99999\nENDHDR\n", "32768")):
            self.assert_refused(start + rest, words)

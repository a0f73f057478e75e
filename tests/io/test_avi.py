"""MJPEG in AVI: whole, damaged, and as FFmpeg writes it."""

import struct

import harness
from pictures import FileTest, jpeg, picture, saved

FRAMES = [jpeg(seed, comment=b"x" * seed) for seed in range(1, 5)]


def chunk(name, data=b"", pad=b"\0"):
    return name + struct.pack("<I", len(data)) + data + pad * (len(data) % 2)


def group(kind, *parts, name=b"LIST"):
    return chunk(name, kind + b"".join(parts))


def stream(kind, form, rate=(0, 0), more=b""):
    header = kind + bytes(16) + struct.pack("<2I", rate[1], rate[0]) + bytes(28)
    return group(b"strl", chunk(b"strh", header), chunk(b"strf", form), more)


def avi(*chunks, rate=(10, 1), codec=b"MJPG", height=32, more=b""):
    """Sound is the first stream, so frames are 01dc. The file's own header says 20 a second."""
    form = struct.pack("<3I2H4s20x", 40, 48, height, 1, 24, codec)
    sound = struct.pack("<2H2I2H", 1, 1, 8000, 8000, 1, 8)
    headers = group(b"hdrl", chunk(b"avih", struct.pack("<I52x", 50000)),
                    stream(b"auds", sound, (8000, 1)), stream(b"vids", form, rate, more))
    return group(b"AVI ", headers, chunk(b"JUNK", bytes(7)), group(b"movi", *chunks), name=b"RIFF")


def video(frames, **options):
    return [chunk(b"01dc", frame, **options) for frame in frames]


class Avi(FileTest):
    def check(self, data, frames, dropped=0):
        """From a file and from a pipe."""
        self.write("a.avi", data)
        for name in "a.avi", "-":
            result = self.pixlane(f"run -i {name} --out-type jpeg -o -", stdin=data)
            self.assertEqual(result.stdout, b"".join(frames))
            self.assertIn(f" {dropped} dropped", result.stderr)

    def test_sound_indexes_and_extensions_are_passed_over(self):
        sound = chunk(b"00wb", jpeg(9))
        first, second, third, fourth = video(FRAMES, pad=b"7")
        data = avi(sound, group(b"rec ", first, sound), second, chunk(b"ix01", bytes(24)))
        data += chunk(b"idx1", b"01dc" + bytes(12))
        data += group(b"AVIX", group(b"movi", third, chunk(b"02dc", jpeg(8)), fourth), name=b"RIFF")
        self.check(data, FRAMES)
        self.assertEqual(self.output(data, "--in-format mjpeg"), self.output(b"".join(FRAMES)))
        self.assertEqual(self.info(data)["type"], "avi")

    def test_padding_may_be_missing_or_long(self):
        self.check(avi(*video(FRAMES, pad=b"")), FRAMES)
        self.check(avi(*video(frame + bytes(301) for frame in FRAMES)), FRAMES)
        self.check(avi(*video(frame[:-2] + bytes(301) for frame in FRAMES)), FRAMES)

    def test_empty_chunks_keep_the_time(self):
        frames = video([FRAMES[0], b"", b"", FRAMES[1], FRAMES[2], b""])
        self.check(avi(*frames), FRAMES[:3])
        self.write("a.avi", avi(*frames))
        self.assertEqual(self.pixlane("run -i a.avi --every 0.3 --out-type jpeg -o -").stdout,
                         b"".join(FRAMES[:2]))

    def test_rate_and_aspect(self):
        shape = chunk(b"vprp", struct.pack("<20x2H2I", 9, 16, 48, 32))
        found = self.info(avi(*video(FRAMES), rate=(25, 2), more=shape))
        self.assertEqual((found["fps"], found["pixel_aspect"]), (12.5, [32, 27]))
        self.assertEqual(self.info(avi(*video(FRAMES), rate=(0, 0)))["fps"], 20)

    def test_a_recording_that_was_cut_off(self):
        data = bytearray(avi(*video(FRAMES)))
        for at in 4, data.index(b"movi") - 4:
            data[at:at + 4] = bytes(4)
        data = bytes(data)
        self.check(data + bytes(5000), FRAMES)
        self.check(data[:-100], FRAMES[:3], 1)
        self.check(data[:-100] + bytes(5000), FRAMES[:3], 1)
        self.check(data[:data.rindex(b"01dc") + 6], FRAMES[:3])
        self.assert_refused(data[:100], "cut short")

    def test_damage_costs_one_frame(self):
        first, second, *rest = video(FRAMES)
        others = FRAMES[:1] + FRAMES[2:]
        for damaged in (bytes(8) + second[8:], b"01dc\xff\xff\xff\x7f" + second[8:],
                        b"01dc\x10\0\0\0" + second[8:], second[:8] + bytes(4) + second[12:]):
            self.check(avi(first, damaged, *rest), others, 1)
        self.check(avi(first, b"01dc\0\0\1\0" + second[8:], *rest), FRAMES)

    def test_other_video_is_named(self):
        self.assert_refused(avi(codec=b"H264"), "its video is H264")
        self.assert_refused(avi(codec=bytes(4)), "uncompressed")
        self.assert_refused(avi().replace(b"vids", b"txts"), "no video")
        self.assert_refused(avi(), "no frame")
        self.assert_refused(avi(*video(FRAMES)), "--max-pixels", "--max-pixels 100")

    @harness.unsanitised_only
    def test_two_pictures_of_half_the_height_are_fields(self):
        fields = [saved(picture(seed=seed), subsampling=1) for seed in (1, 2)]
        data = avi(*video([fields[0] + bytes(3) + fields[1]] * 2), height=64)
        self.assertEqual(self.info(data)["field"], "bottom")
        self.assert_close(self.output(data), self.ffmpeg("-i - -f rawvideo -", data), 2)

    @harness.unsanitised_only
    def test_ffmpeg_agrees(self):
        job = "-f lavfi -i testsrc=66x38:r=30000/1001 -f lavfi -i sine -t 0.4 -c:v mjpeg -f avi"
        self.ffmpeg(f"{job} a.avi")
        for data in (self.folder / "a.avi").read_bytes(), self.ffmpeg(f"{job} -"):
            theirs = self.ffmpeg("-i - -vsync 0 -f rawvideo -", data)
            self.assert_close(self.output(data), theirs, 2)
            self.assertIn(b" F30000:1001 ", self.output(data, "--out-type y4m"))

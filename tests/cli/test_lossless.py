"""JPEG that is not decoded: --lossless, --no-scan-check, and the hints that lead to them."""

import io
import itertools
import subprocess

import numpy as np
from PIL import Image, ImageOps

import harness
from pictures import CommandTest, cut_short, jpeg, json_lines, picture

TURNS = {"rotate=0": "", "flip=h": "-flip horizontal", "flip=v": "-flip vertical",
         "rotate=90": "-rotate 90", "rotate=180": "-rotate 180", "rotate=270": "-rotate 270",
         "rotate=90,flip=h": "-transpose", "rotate=90,flip=v": "-transverse"}
TO_JPEG = "--out-type jpeg -o -"


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def oriented(orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    return exif


class Lossless(CommandTest):
    def tool(self, command, data):
        name, *options = command.split()
        return subprocess.run([self.need(name), *options], input=data, capture_output=True,
                              check=False).stdout

    def cjpeg(self, width, height, options):
        header = b"P6 %d %d 255\n" % (width, height)
        return self.tool(f"cjpeg {options}", header + picture(width, height).tobytes())

    def moved(self, data, stages):
        return self.pixlane(f"run -i - -p {stages} --lossless {TO_JPEG}", stdin=data).stdout

    def test_every_turn_of_every_kind_is_jpegtrans(self):
        cmyk = io.BytesIO()
        Image.fromarray(picture(96, 64)).convert("CMYK").save(cmyk, "JPEG")
        black = b"P5 16 8 255\n" + bytes(64) + b"\xff\x00" * 32
        kinds = [self.cjpeg(96, 64, options) for options in (
            "-sample 2x2", "-sample 2x1 -restart 1", "-sample 1x1 -quality 100", "-sample 4x1",
            "-sample 1x2 -progressive", "-arithmetic", "-rgb", "-grayscale -sample 2x2",
            "-sample 2x2,2x1,1x1 -quality 3")]
        kinds += [cmyk.getvalue(), self.tool("cjpeg -quality 100", black)]
        outputs = " ".join(f"-p {stages} --lossless -o {index}.mjpg"
                           for index, stages in enumerate(TURNS))
        self.pixlane(f"run -i - --threads 1 {outputs}", stdin=b"".join(kinds))
        for index, options in enumerate(TURNS.values()):
            theirs = [self.tool(f"jpegtran -perfect -copy none {options}", kind) for kind in kinds]
            self.assertEqual(self.read(f"{index}.mjpg"), b"".join(theirs), options)

    @harness.native_only
    def test_it_refuses_what_jpegtran_does_and_names_the_trim(self):
        for size, (stages, options) in itertools.product([(72, 32), (32, 41)], TURNS.items()):
            data = self.cjpeg(*size, "")
            if not (theirs := self.tool(f"jpegtran -perfect {options}", data)):
                refusal = self.pixlane(f"run -i - -p {stages} --lossless -o a.jpg", stdin=data,
                                       status=2).stderr
                self.assertEqual(self.files(), [])
                stages += "," + next(word for word in refusal.split() if word.startswith("crop="))
                theirs = self.tool(f"jpegtran -trim {options}", data)
            self.assertEqual(self.moved(data, stages), theirs, stages)

    def test_a_crop_may_end_anywhere(self):
        data = self.cjpeg(96, 64, "-sample 2x1")
        for stages, options in (("crop=33x21+16+8", "-crop 33x21+16+8"),
                                ("rotate=90,crop=30x50+8+32", "-rotate 90 -crop 30x50+8+32"),
                                ("crop=41x24+39+8,flip=h", "-flip horizontal -crop 41x24+16+8")):
            self.assertEqual(self.moved(data, stages), self.tool(f"jpegtran {options}", data))
        self.refused(f"run -i - -p crop=33x21+8+8 --lossless {TO_JPEG}", 2, "16x8",
                     "crop=25x21+8+0", stdin=data)

    def test_exif_is_applied_and_left_out_but_the_profile_stays(self):
        for orientation in range(1, 9):
            data = jpeg(64, 48, exif=oriented(orientation), subsampling=0, icc_profile=b"colours")
            result = Image.open(io.BytesIO(self.moved(data, "crop=24x16+8+16,rotate=90")))
            upright = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
            self.assertLessEqual(abs(np.rot90(upright[16:32, 8:32], -1).astype(int) - result).max(),
                                 3)
            self.assertEqual((dict(result.getexif()), result.info["icc_profile"]), ({}, b"colours"))
        upright = self.pixlane(f"run -i - --lossless {TO_JPEG}", stdin=data).stdout
        self.assertEqual(upright, self.moved(data, "rotate=0"))
        stored = self.pixlane(f"run -i - --no-exif-rotate -p flip=v --lossless {TO_JPEG}",
                              stdin=data).stdout
        self.assertEqual(decoded(stored).shape, (48, 64, 3))

    def test_first_is_applied_or_refused(self):
        data = jpeg(64, 48)
        cropped = self.pixlane(f"run -i - --first crop=32x32+16+0 --lossless {TO_JPEG}", stdin=data)
        self.assertEqual(cropped.stdout, self.moved(data, "crop=32x32+16+0"))
        self.refused(f"run -i - --first box=8x8+0+0 --lossless {TO_JPEG}", 2, "box", stdin=data)
        self.refused(f"run -i - --first resize=8x6,resize=64x48 --lossless {TO_JPEG}", 2, "resize",
                     stdin=data)

    def test_no_block_keeps_what_first_crops_away(self):
        data, turned = jpeg(72, 48), jpeg(64, 48, exif=oriented(6))
        for source, first in ((data, "crop=20x32+16+0"), (data, "crop=32x20+16+0"),
                              (data, "crop=20x32+12+0,flip=h"), (turned, "crop=20x32+0+0"),
                              (self.cjpeg(64, 48, "-sample 4x1"), "crop=16x16+0+0")):
            job = f"-i - --first {first} {TO_JPEG}"
            self.refused(f"run --lossless {job}", 2, "--first crops away", stdin=source)
            self.assertNotIn(b"--lossless", self.pixlane(f"plan {job}", stdin=source).stdout)
        # The picture's own edge hides nothing, and an output may stop short of the cut block.
        for first, own in ("crop=56x32+16+0", "flip=v"), ("crop=40x40+0+0", "crop=20x20+0+0"):
            result = self.pixlane(f"run -i - --first {first} -p {own} --lossless {TO_JPEG}",
                                  stdin=data)
            self.assertEqual(result.stdout, self.moved(data, f"{first},{own}"))

    def test_a_crop_that_fills_is_refused(self):
        """The second crop covers only what the picture had, but it must stay hidden."""
        self.refused("run -i - --first crop=16x16+0+0 -p crop=32x32+0+0:fill=000000 --lossless "
                     + TO_JPEG, 2, "--lossless", "fill", stdin=jpeg(64, 48))

    def test_other_refusals_give_the_reason(self):
        self.write("in.jpg", jpeg(32, 32))
        for job, word in (("-i in.jpg --lossless -o a.ppm", "pnm"),
                          ("-i in.jpg --lossless --quality 90 -o a.jpg", "--quality"),
                          ("-i in.jpg --in-range limited --lossless -o a.jpg", "--in-range"),
                          ("-i test:bars --lossless -o a.jpg", "JPEG input")):
            self.refused(f"run {job}", 2, "--lossless", word)
        self.assertEqual(self.files(), ["in.jpg"])

    def test_damaged_frames_are_dropped_and_the_log_is_of_the_result(self):
        good = [jpeg(48, 32, seed) for seed in range(3)]
        self.write("in.mjpg", good[0] + cut_short(good[1]) + jpeg(48, 33) + good[2])
        report = self.pixlane_json("run -i in.mjpg -p rotate=90 --lossless -o a.mjpg --log log "
                                   "--json")
        self.assertEqual(report["dropped"], 2)
        self.assertEqual(self.read("a.mjpg"),
                         self.moved(good[0], "rotate=90") + self.moved(good[2], "rotate=90"))
        again = self.pixlane("run -i a.mjpg -o b.mjpg --log -").stdout
        self.assertEqual(*([line["outputs"][0]["hash"] for line in json_lines(log)]
                           for log in (self.read("log"), again)))
        self.write("in.jpg", cut_short(good[0]))
        self.refused("run -i in.jpg -p flip=h --lossless -o a.jpg", 1, "in.jpg", "cut short")

    def test_a_coefficient_that_has_no_standard_code_is_damage(self):
        data = self.tool("cjpeg -quality 100", b"P5 32 8 255\n" + bytes(256))
        # Each of the four blocks adds 1023 to the mean of the one before.
        bits = ("11111110" + "1" * 10 + "1010") * 4
        scan = int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")
        self.write("in.jpg", data[:data.index(b"\xff\xda") + 10] + scan + b"\xff\xd9")
        self.pixlane("run -i in.jpg -o null:")
        self.refused("run -i in.jpg -p flip=h --lossless -o a.jpg", 1, "out of range")

    def test_triggered_and_optional_outputs_get_the_same_frames(self):
        frames = [jpeg(48, 32, seed) for seed in (0, 0, 1, 1)]
        self.pixlane("run -i - -p motion=5 -o null: -p flip=h --lossless --when motion -o a.mjpg "
                     "-p flip=h --lossless --optional -o b.jpg", stdin=b"".join(frames))
        self.assertEqual([self.read("a.mjpg"), self.read("b.jpg")],
                         [self.moved(frames[2], "flip=h")] * 2)

    def test_plan_shows_it(self):
        self.write("in.jpg", jpeg(48, 32))
        job = "-i in.jpg -p rotate=90 --lossless -o a.jpg"
        output = self.pixlane_json(f"plan --json {job}")["outputs"][0]
        self.assertEqual([output[key] for key in ("lossless", "forwarded", "width", "steps")],
                         [True, False, 32, []])
        self.assertIn("coefficients", self.pixlane(f"run -v {job}").stderr)

    def test_no_scan_check_looks_at_markers_only(self):
        good = jpeg(48, 32)
        stream = cut_short(good) + good + good[:-40] + cut_short(good)
        for options, result in (("", good),
                                ("--no-scan-check", cut_short(good) + good + cut_short(good)),
                                ("--no-scan-check -o null:", good)):
            self.assertEqual(self.pixlane(f"run -i - {options} {TO_JPEG}", stdin=stream).stdout,
                             result)


@harness.native_only
class Hints(CommandTest):
    def hints(self, job):
        return [(hint["output"], hint["option"] or hint["stages"], hint["changes_bytes"])
                for hint in self.pixlane_json(f"plan --json {job}")["hints"]]

    def test_jpeg_jobs(self):
        self.write("in.mjpg", jpeg(320, 240, subsampling=1, quality=85) * 2)
        thumbnail = "-p resize=80x0 -o b.jpg"
        for job, hints in {
            "-o a.mjpg": [(0, "--no-scan-check", False)],
            "--no-scan-check -o a.mjpg": [],
            f"-o a.mjpg {thumbnail}": [],
            "-p rotate=90 -o a.mjpg": [(0, "--lossless", True), (0, "format=i420,rotate=90", True)],
            "-p rotate=90 --lossless -o a.mjpg": [],
            "--first flip=h -o a.mjpg": [(0, "--lossless", True)],
            "--first gamma=2 -p flip=h -o a.mjpg": [],
            "-p flip=h --quality 50 -o a.mjpg": [],
            "-p crop=64x64+3+3 -o a.mjpg": [],
            "-p flip=h -o a.mjpg -o a.y4m": [],
            f"-p gamma=2 -o a.y4m {thumbnail}": [(1, "--full-decode", True)],
            f"-p gamma=2 --out-fps 1 -o a.y4m {thumbnail}": [],
            "-p resize=40x0:filter=nearest:multiple=2 -o a.jpg":
                [(0, "resize=40x0:filter=smooth:multiple=2", True)],
        }.items():
            self.assertEqual(self.hints(f"-i in.mjpg {job}"), hints, job)
        self.assertRegex(self.pixlane("plan -i in.mjpg -p flip=h -o a.mjpg").stdout.decode(),
                         r"\nCheaper: --lossless before -o a.mjpg .*bytes change.*\n\Z")

    def test_rewritten_stages_give_nearly_the_same_picture(self):
        for source, stages, better in (
                ("rggb10p", "isp=malvar:black=4,resize=80x0", "isp=half:black=4,resize=80x0"),
                ("rggb8", "flip=h,scale=160:120", "flip=h,isp=half,scale=160:120"),
                ("rggb8", "isp,resize=200x0", None),
                ("rggb8", "isp,text=a,resize=80x0", None),
                ("yuyv", "format=rgb24,resize=80x0", "resize=80x0,format=rgb24"),
                ("yuyv", "rotate=90,resize=60x0,text='a,b'", "resize=0x60,rotate=90,text='a,b'"),
                ("yuyv", "expr=p>9?p:9,rotate=90,resize=60x0",
                 "expr=p>9?p:9,resize=0x60,rotate=90"),
                ("yuyv", "flip=h,crop=32x32+0+0", None),
                ("yuyv", "resize=8x6,resize=320x240", None),
                ("rgb24", "format=gray,resize=80x0", None)):
            job = f"-i test:bars --in-format {source} --in-size 320x240 --frames 1 --out-type pnm"
            self.assertEqual(self.hints(f'{job} -p "{stages}" -o -'),
                             [(0, better, True)] if better else [], stages)
            if better:
                before, after = (decoded(self.pixlane(f'run {job} -p "{text}" -o -').stdout)
                                 for text in (stages, better))
                self.assertLess(abs(before.astype(int) - after).mean(), 5, stages)

    def test_stages_are_quoted_for_a_shell(self):
        plan = self.pixlane("plan -i test:bars -p \"rotate=90,resize=60x0,text='a,b'\" -o null:")
        self.assertIn(b"-p \"resize=0x60,rotate=90,text='a,b'\" before", plan.stdout)

    def test_first_and_shared_stages_are_left_alone(self):
        source = "-i test:bars --in-size 320x240"
        self.assertEqual(self.hints(f"{source} --first rotate=90 -p resize=60x0 -o null:"), [])
        self.assertEqual(self.hints(f"{source} -p rotate=90,resize=60x0 -o a.raw "
                                    "-p rotate=90 -o b.raw"), [])
        self.assertEqual(self.hints(f"{source} --first flip=v -p rotate=90,resize=60x0 -o null:"),
                         [(0, "resize=0x60,rotate=90", True)])

"""Several inputs and outputs, the log, and the reports of plan, bench and info."""

import os

import numpy as np
from PIL import Image

from pictures import CommandTest, cut_short, jpeg, json_lines, noise, picture, pixels, size_of


class Outputs(CommandTest):
    def test_an_output_does_not_depend_on_the_others(self):
        self.write("in.jpg", jpeg(259, 131))
        outputs = ["-p resize=32x0 -o 0.ppm", "-o 1.jpg", "-p format=gray -o 2.pgm",
                   "-p resize=100x0 -o 3.jpg", "-p resize=30x0 -o 4.y4m", "-o 5.ppm",
                   "-p resize=32x0,sobel -o 6.pgm", "--quality 40 -o 7.jpg"]
        self.pixlane("run -i in.jpg " + " ".join(outputs))
        together = {name: self.read(name) for name in self.files()}
        for output in outputs:
            name = output.split()[-1]
            (self.folder / name).unlink()
            self.pixlane(f"run -i in.jpg {output}")
            self.assertEqual(self.read(name), together[name], name)
        self.assertEqual(together["1.jpg"], together["in.jpg"])
        self.assertNotEqual(together["7.jpg"], together["in.jpg"])

        plans = self.pixlane_json("plan --json -i in.jpg " + " ".join(outputs))["outputs"]
        self.assertEqual([plan["forwarded"] for plan in plans], [i == 1 for i in range(8)])
        decodes = [tuple(plan["decode"].values()) for plan in plans if not plan["forwarded"]]
        self.assertEqual(decodes, [(8, False), (1, True), (2, False), (8, False), (1, False),
                                   (8, True), (1, False)])
        full = self.pixlane_json(f"plan --json -i in.jpg --full-decode {outputs[0]}")
        self.assertEqual(full["outputs"][0]["decode"]["divisor"], 1)

    def test_exif_orientation(self):
        exif = Image.Exif()
        exif[0x0112] = 6
        self.write("in.jpg", jpeg(48, 32, exif=exif, subsampling=0))
        self.pixlane("run -i in.jpg -o upright.ppm -o upright.jpg")
        self.pixlane("run -i in.jpg --no-exif-rotate -o stored.ppm")
        turned = np.rot90(pixels(self.folder / "stored.ppm"), -1)
        np.testing.assert_array_equal(pixels(self.folder / "upright.ppm"), turned)
        self.assertEqual(size_of(self.folder / "upright.jpg"), (32, 48))

    def test_padded_raw_in_and_out(self):
        rows = np.frombuffer(noise(24 * 6), np.uint8).reshape(6, 24)
        output = self.pixlane("run -i - --in-format gray --in-size 20x4 --in-stride 24 --in-rows 6 "
                              "--in-offset 3 --out-stride 32 --out-rows 8 -o -",
                              stdin=b"abc" + rows.tobytes()).stdout
        padded = np.frombuffer(output, np.uint8).reshape(8, 32)
        np.testing.assert_array_equal(padded[:4, :20], rows[:4, :20])

    def test_tags_and_rate_reach_the_output(self):
        job = "run -i - --in-format yuyv --in-size 2x1"
        red = bytes([63, 102, 63, 240])
        rgb = self.pixlane(f"{job} --in-matrix 709 -p format=rgb24 -o -", stdin=red).stdout
        np.testing.assert_allclose(list(rgb[:3]), [255, 0, 0], atol=1)
        y4m = self.pixlane(f"{job} --in-range full --in-field bottom --fps 30000/1001 "
                           "--out-type y4m -o -", stdin=red).stdout
        for tag in (b" F30000:1001", b" Ib", b"XCOLORRANGE=FULL"):
            self.assertIn(tag, y4m)

    def test_a_quarter_turn_exchanges_the_pixel_aspect(self):
        self.write("in.y4m", b"YUV4MPEG2 W4 H2 F25:1 A10:11 Cmono\nFRAME\n" + bytes(8))
        for angle, aspect in ((90, b" A11:10 "), (180, b" A10:11 "), (270, b" A11:10 ")):
            self.pixlane(f"run -i in.y4m -p rotate={angle},resize=6x0 -o out.y4m")
            self.assertIn(aspect, self.read("out.y4m"))

    def test_numbering_and_every(self):
        job = "run -i test:scene --in-size 16x16 --fps 10"
        self.pixlane(f"{job} --frames 2 --start-number 0 -o f%02d.jpg")
        self.pixlane(f"{job} --frames 2 --start-number next -o f%02d.jpg")
        self.assertEqual(self.files(), ["f00.jpg", "f01.jpg", "f02.jpg", "f03.jpg"])
        log = self.pixlane("run -i - --in-format gray --in-size 1x1 --fps 10 --every 0.5 -o null: "
                           "--log -", stdin=bytes(12)).stdout
        self.assertEqual([line["timestamp"] for line in json_lines(log)], [0, 0.5, 1])

    def test_a_count_may_have_more_padding_than_any_number_has_digits(self):
        for _ in range(2):
            self.pixlane("run -i test:bars --in-size 16x16 --frames 2 --start-number next "
                         "-o {n:24}.pgm")
        self.assertEqual(self.files(), [f"{number:024}.pgm" for number in range(1, 5)])
        self.pixlane("run -i {n:24}.pgm -o all.raw")
        self.assertEqual((self.folder / "all.raw").stat().st_size, 4 * 16 * 16)


class Inputs(CommandTest):
    def test_a_bad_file_among_several_is_named_and_the_rest_are_done(self):
        for name, data in [("a", jpeg(40, 30)), ("b", cut_short(jpeg(40, 30))), ("c", jpeg(8, 8)),
                           ("d", b""), ("e", jpeg(24, 50))]:
            self.write(f"{name}.jpg", data)
        result = self.pixlane("run -i '*.jpg' --threads 3 -p crop=9x9+0+0 -o {name}.ppm", status=1)
        self.assertEqual([line.split()[1] for line in result.stderr.splitlines()],
                         ["b.jpg:", "c.jpg:", "d.jpg:"])
        self.assertEqual([name for name in self.files() if "ppm" in name], ["a.ppm", "e.ppm"])

    def test_an_earlier_stream_that_a_bad_file_keeps_is_named(self):
        self.write("good.jpg", jpeg(40, 30))
        self.write("cut.jpg", cut_short(jpeg(40, 30)))
        self.write("all.mjpg", b"earlier")
        self.write("last.jpg", b"earlier")
        said = self.pixlane("run -i good.jpg -i cut.jpg -o all.mjpg -o last.jpg -o new.mjpg",
                            status=1).stderr
        self.assertEqual([line.split()[1] for line in said.splitlines()], ["cut.jpg:", "all.mjpg"])
        self.assertEqual([self.read(name) for name in ("all.mjpg", "last.jpg", "new.mjpg")],
                         [b"earlier", jpeg(40, 30), jpeg(40, 30)])

    def test_each_raw_still_gets_its_own_white_balance(self):
        for name, red in (("a", 1), ("b", 3)):
            mosaic = picture(32, 32)[:, :, 1].copy()
            mosaic[::2, ::2] //= red
            self.write(f"{name}.raw", mosaic.tobytes())
        job = "--in-format rggb8 --in-size 32x32 -p isp"
        self.pixlane(f"run -i a.raw -i b.raw {job} -o {{name}}.ppm")
        self.pixlane(f"run -i b.raw {job} -o alone.ppm")
        self.assertEqual(self.read("b.ppm"), self.read("alone.ppm"))
        self.write("clip.raw", self.read("b.raw") + self.read("a.raw"))
        still, clip, both = (self.pixlane(f"run {inputs} {job} -o -").stdout
                             for inputs in ("-i a.raw", "-i clip.raw", "-i a.raw -i clip.raw"))
        self.assertEqual(both, still + clip)
        self.assertNotEqual(clip[len(still):], still, "within a file it is smoothed")
        log = self.pixlane(f"run -i a.raw -i b.raw {job} -o {{name}}.ppm "
                           "-p demosaic,motion=9 -o null: --log -").stdout
        self.assertEqual([line["motion"]["fired"] for line in json_lines(log)], [False, True])
        self.assertEqual(self.read("b.ppm"), self.read("alone.ppm"))

    def test_the_log_names_the_file_that_each_frame_went_to(self):
        log = self.pixlane("run -i - --in-format gray --in-size 1x1 -p motion=9 --when motion "
                           "-o f%02d.pgm -o all.y4m --log -", stdin=bytes([0, 99, 99, 0])).stdout
        paths = [[output.get("path") for output in line["outputs"]] for line in json_lines(log)]
        self.assertEqual(paths, [[name, "all.y4m"] for name in (None, "f01.pgm", None, "f02.pgm")])
        self.assertEqual(self.read("f01.pgm")[-1], 99)

    def test_tags_that_rgb_cannot_have_get_one_note(self):
        job = "run -i test:bars --in-size 8x8 --frames 3 -o null: --in-format"
        for options, notes in (("rgb24 --in-range limited", 1), ("rggb8 --in-matrix 709", 1),
                               ("rgb24 --in-range full", 0), ("gray --in-range limited", 0)):
            self.assertEqual(self.pixlane(f"{job} {options}").stderr.count("no effect"), notes)

    def test_an_input_is_not_replaced_if_it_holds_more_than_frames(self):
        plain = jpeg(8, 8)
        photo = plain[:2] + b"\xff\xe1\x00\x10Exif\0\0II*\0\x08\0\0\0" + plain[2:]
        for name, data, options in (("a.jpg", photo + b"\0\0\0\x18ftypmp42", ""),
                                    ("a.raw", b"headerab", "--in-format gray --in-size 2x1 "
                                                           "--in-offset 6")):
            self.write(name, data)
            self.refused(f"run -i {name} {options} -p flip=h -o {name}", 1, "also an input")
            self.assertEqual(self.read(name), data)
        self.write("padded.jpg", photo + bytes(999))
        self.pixlane("run -i padded.jpg -p flip=h -o padded.jpg")

    def test_a_name_of_dots_stays_in_its_folder(self):
        (self.folder / "out").mkdir()
        self.write("...pgm", b"P5 1 1 255 a")
        self.pixlane("run -i ...pgm -o out/{name}/a.pgm")
        self.assertTrue((self.folder / "out/...pgm/a.pgm").exists())

    def test_files_may_be_dated_after_2038(self):
        for name in ("in.pgm", "out.pgm"):
            self.write(name, b"P5 1 1 255 a")
            os.utime(self.folder / name, (2**31 + 99,) * 2)
        self.pixlane("run -i in.pgm -p gain=0 -o out.pgm")
        self.assertEqual(self.read("out.pgm")[-1], 0)

    def test_only_run_needs_the_output_folder(self):
        job = "-i test:bars --in-size 64x48 --frames 2 -p flip=h -o later/a.jpg --backend cpu"
        for command in ("plan", "bench", "tune --budget 0.1"):
            self.pixlane(f"{command} {job}")
        self.refused(f"run {job}", 1, "make the folder")

    def test_bad_input_leaves_the_output_and_the_log(self):
        self.write("cut.jpg", cut_short(jpeg(40, 30)))
        self.write("good.jpg", jpeg(40, 30))
        for name in ("out.jpg", "out.y4m", "log"):
            self.write(name, b"earlier")
        for source in ("none.jpg", "cut.jpg", "good.jpg --skip 1"):
            self.refused(f"run -i {source} -o out.jpg -o out.y4m --log log", 1, source.split()[0])
        self.refused("run -i cut.jpg -o out.jpg", 1, "cut.jpg")
        self.assertEqual({self.read(name) for name in ("out.jpg", "out.y4m", "log")}, {b"earlier"})

    def test_a_short_raw_file_gives_its_whole_frames(self):
        self.write("in.raw", noise(250))
        self.refused("run -i in.raw --in-format gray --in-size 10x10 -o out.raw", 1, "100", "50")
        self.assertEqual(self.read("out.raw"), noise(250)[:200])

    def test_they_replace_an_earlier_output_only_if_they_cannot_be_had_again(self):
        self.write("in.raw", noise(250))
        self.write("out.raw", b"earlier")
        job = "--in-format gray --in-size 10x10 -o out.raw"
        self.assertRegex(self.pixlane(f"run -i in.raw {job}", status=1).stderr,
                         r"\Apixlane: in.raw: .*\npixlane: out.raw is left as it was; .*\n\Z")
        self.assertEqual(self.read("out.raw"), b"earlier")
        self.refused(f"run -i - {job}", 1, stdin=noise(250))
        self.assertEqual(self.read("out.raw"), noise(250)[:200])

    def test_an_output_that_is_the_input_loses_nothing(self):
        self.write("a.raw", noise(300))
        job = "run -i a.raw --in-format gray --in-size 100x1"
        self.refused(f"{job} -o null: --log ./a.raw", 2, "a.raw")
        self.pixlane(f"{job} -p flip=h -o a.raw")
        self.pixlane(f"{job} -p flip=h -o a.raw")
        self.pixlane(f"{job} --frames 1 -o a.raw", status=None)
        self.assertEqual(self.read("a.raw"), noise(300))

    def test_the_log_is_no_input_however_it_is_spelled(self):
        self.write("a.jpg", jpeg(8, 8))
        self.write("b.jpg", jpeg(8, 8))
        self.refused("run -i '*.jpg' -o null: --log ./b.jpg", 2, "b.jpg")
        with open(self.folder / "b.jpg", "rb") as file:
            process = self.start("run -i - -o null: --log b.jpg", stdin=file)
            self.assertIn("overwrite an input", self.finish(process, 2))
        self.assertEqual(self.read("b.jpg"), jpeg(8, 8))

    def test_a_log_on_a_standard_stream_is_appended(self):
        self.write("log", b"{}\n")
        job = "run -q -i test:bars --in-size 8x8 --frames 1 -o null: --log"
        with open(self.folder / "log", "ab") as file:
            self.pixlane(f"{job} /dev/stdout --json", stdout=file)
            self.assertEqual(self.start(f"{job} /dev/stderr", stderr=file).wait(), 0)
        self.assertEqual([line.get("sequence") for line in json_lines(self.read("log"))],
                         [None, 0, 0])


class Reports(CommandTest):
    def test_the_log_maps_input_points_and_hashes_pixels(self):
        frame = np.zeros((40, 64), np.uint8)
        frame[12:16, 40:44] = 255
        result = self.pixlane(
            "run -i - --in-format gray --in-size 64x40 --log - "
            "-p crop=32x32+16+4,resize=8x8:filter=area,rotate=90 -o a.pgm -o null: -o b.pgm",
            stdin=frame.tobytes())
        small, same, saved = json_lines(result.stdout)[0]["outputs"]
        m = small["mapping"]
        y, x = np.argwhere(pixels(self.folder / "a.pgm") == 255)[0] + 0.5
        self.assertEqual(m["xx"] * 42 + m["xy"] * 14 + m["x0"], x)
        self.assertEqual(m["yx"] * 42 + m["yy"] * 14 + m["y0"], y)
        self.assertEqual(same["hash"], saved["hash"])
        self.assertNotEqual(same["hash"], small["hash"])

    def test_plan_and_bench_write_nothing(self):
        job = "-i test:scene --in-size 64x36 -p resize=32x0,format=rgb24 --json"
        plan = self.pixlane_json(f"plan {job} -o a.raw --log log")["outputs"][0]
        best = self.pixlane_json("--version --json")["cpu_backends"][-1]
        keys = ("backend", "chosen_by", "width", "height", "format")
        self.assertEqual([plan[key] for key in keys], [best, "default", 32, 18, "rgb24"])
        plan = self.pixlane_json(f"plan {job} --backend scalar")["outputs"][0]
        self.assertEqual((plan["chosen_by"], {step["backend"] for step in plan["steps"]}),
                         ("flag", {"scalar"}))
        bench = self.pixlane_json(f"bench {job} -o a.jpg --frames 10 --batch 4 --threads 2")
        self.assertEqual((bench["backend"], bench["threads"], bench["frames"]), (best, 2, 10))
        self.assertTrue(0 < bench["min_ms"] <= bench["median_ms"] <= bench["p99_ms"])
        self.assertGreater(bench["encode_ms"], 0)
        self.assertEqual(self.files(), [])

    def test_info(self):
        self.write("a.mjpg", jpeg(40, 30) * 2 + cut_short(jpeg(40, 30)) + jpeg(8, 8))
        self.write("b.pgm", b"P5 3 1 255\nabc")
        first, second = json_lines(self.pixlane("info -i a.mjpg -i b.pgm --json").stdout)
        keys = ("type", "width", "height", "format", "frames", "damaged", "varies")
        self.assertEqual([first[key] for key in keys], ["jpeg", 40, 30, "i420", 3, 1, True])
        self.assertEqual([second[key] for key in keys], ["pnm", 3, 1, "gray", 1, 0, False])
        self.assertEqual(self.pixlane("info b.pgm").stdout,
                         b"b.pgm: pnm, 3x1 gray, full range, 1 frame\n")

    def test_names_stay_text(self):
        stem = b"%n%s \"\\\n\x1b \xc3\xa9 \xff \xed\xa0\x80 \xc0\xaf \xf0\x9f"
        shown = "%n%s \"\\\n\x1b \xe9 ? ??? ?? ??.pgm".replace("?", "\ufffd")
        name = os.fsdecode(stem + b".pgm")
        self.refused(["run", "-i", name, "-o", "a.pgm"], 1, "%n%s")
        self.write(name, b"P5 3 1 255\nabc")
        self.assertEqual(self.pixlane_json("info", "-i", name, "--json")["input"], shown)
        self.assertEqual(self.pixlane_json("plan", "-i", name, "--json")["source"]["name"], shown)
        line = self.pixlane_json("run", "-i", name, "-o", "{name}.raw", "--log", "-")
        self.assertEqual(line["input"], shown)
        self.assertEqual(self.read(os.fsdecode(stem + b".raw")), b"abc")

    def test_reports_show_no_control_characters(self):
        name = "a\x1b[2J\n.pgm"
        self.write(name, b"P5 3 1 255\nabc")
        self.assertEqual(self.pixlane("info", "-i", name).stdout,
                         b"a?[2J?.pgm: pnm, 3x1 gray, full range, 1 frame\n")
        plan = self.pixlane("plan", "-i", name, "-p", "flip=h,\nflip=v", "-o", "b\r.pgm").stdout
        self.assertRegex(plan, rb"\AInput a\?\[2J\?.pgm: .*\nOutput b\?.pgm: .*\n"
                               rb"  stages   flip=h, flip=v\n  back end \w+, chosen by default: \w")

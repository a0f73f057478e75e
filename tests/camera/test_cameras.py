"""Capture: what cameras do in the field, and each driver's habits."""

import re
import signal
import time

from fakes import FakeDriverTest, noise, rows

FRAME = 64 * 48 * 2
WEBCAM = "YUYV:640x480@30,YUYV:320x240@30,YUYV:960x540@10,MJPG:640x480@30,MJPG:960x540@30," \
    "MJPG:1280x720@30,H264:1920x1080@30"
OV5640 = "UYVY:640x480@30,UYVY:320x240@30,UYVY:1280x720@30,UYVY:1920x1080@30,UYVY:2592x1944@15"


class Layouts(FakeDriverTest):
    def test_wide_rows_are_honoured_in_bytes(self):
        buffer = noise(150 * 48)
        self.device(stride=150, frame=buffer)
        self.capture()
        self.assertEqual(self.read("out.raw"), rows(buffer, 128, 150, 48))

    def test_a_stride_of_zero_or_in_pixels_means_no_padding(self):
        for stride in (0, 64):
            self.device(stride=stride, frame=noise(FRAME))
            self.capture()
            self.assertEqual(self.read("out.raw"), noise(FRAME))

    def test_chroma_planes_scale_with_the_stride(self):
        buffer = noise(80 * 72)
        self.device(modes="YU12:64x48@30", stride=80, frame=buffer)
        self.capture()
        self.assertEqual(self.read("out.raw"),
                         rows(buffer, 64, 80, 48) + rows(buffer, 32, 40, 48, 80 * 48))

    def test_multi_planar_only_with_a_data_offset(self):
        buffer = noise(80 * 72)
        self.device(driver="isi", modes="NV12:64x48@30", stride=80, offset=40, frame=buffer)
        self.capture()
        self.assertEqual(self.read("out.raw"), rows(buffer, 64, 80, 72))

    def test_allocated_rows_and_shifted_samples(self):
        buffer = noise(64 * 96)
        self.device(modes="NV12:64x48@30", stride=64, frame=buffer)
        self.capture("--in-rows 64")
        self.assertEqual(self.read("out.raw"), buffer[:64 * 48] + buffer[64 * 64:][:64 * 24])
        self.device(modes="Y10_:64x48@30", frame=b"\xc0\xff" * 64 * 48)
        self.capture("--in-shift 6", output="out.pgm")
        self.assertTrue(self.read("out.pgm").endswith(b"\x03\xff" * 64 * 48))

    def test_every_format_has_its_fourcc(self):
        bayer = {"8": "RGGB GRBG GBRG BA81", "10": "RG10 BA10 GB10 BG10",
                 "12": "RG12 BA12 GB12 BG12", "16": "RG16 GR16 GB16 BYR2",
                 "10p": "pRAA pgAA pGAA pBAA", "12p": "pRCC pgCC pGCC pBCC",
                 "14": "RG14 GR14 GB14 BG14"}
        names = dict(pair.split("=") for pair in """GREY=gray Y10_=gray10 Y12_=gray12 Y16_=gray16
            Y10P=gray10p Y12P=gray12p YUYV=yuyv UYVY=uyvy YVYU=yvyu VYUY=vyuy NV12=nv12 NV21=nv21
            NV16=nv16 YU12=i420 YV12=yv12 422P=i422 YM24=i444 RGB3=rgb24 BGR3=bgr24 AB24=rgba
            XR24=bgra RGBP=rgb565 JPEG=mjpeg MJPG=mjpeg Y14_=gray14 Y16_!=gray16be NV61=nv61
            NV24=nv24 NV42=nv42 YM61=yv16 YM42=yv24 BA24=argb BX24=argb RGB4=argb RA24=abgr
            RX24=abgr RGBR=rgb565be RGBO=rgb555 XR15=rgb555 RGBQ=rgb555be XR15!=rgb555be
            XB15=bgr555 P010=p010 P012=p012""".split())
        for depth, codes in bayer.items():
            for code, order in zip(codes.split(), ("rggb", "grbg", "gbrg", "bggr")):
                names[code] = order + depth
        formats = self.pixlane_json("list formats --json")["formats"]
        not_in_v4l2 = r".*1[024]be|[rgb]{4}16be|bgr565(be)?|bgr555be|p016|p210|i4..p1.|.*-n.*"
        self.assertEqual({f["name"] for f in formats if not re.fullmatch(not_in_v4l2, f["name"])},
                         set(names.values()) - {"mjpeg"})
        near_misses = ["Y444", "YUV3", "RX15", "AR12", "pREE", "Y10B", "Y10_!", "H264"]
        names.update(dict.fromkeys(near_misses))
        codes = list(names)
        for first in range(0, len(codes), 16):
            some = codes[first:first + 16]
            self.device(modes=",".join(f"{code}:64x48@30" for code in some))
            modes = self.pixlane_json("info -i /dev/video0 --json")["modes"]
            self.assertEqual([mode["format"] for mode in modes], [names[code] for code in some])

    def test_rare_formats_are_captured_and_chosen_last(self):
        buffer = noise(80 * 48 * 3)
        self.device(modes="NV24:64x48@30", stride=80, frame=buffer)
        self.capture()
        self.assertEqual(self.read("out.raw"),
                         rows(buffer, 64, 80, 48) + rows(buffer, 128, 160, 48, 80 * 48))
        self.device(modes="P010:64x48@30", frame=b"\x00\x40" * 64 * 72)
        self.assertIn("rounded to nv12", self.capture().stderr)
        self.assertEqual(self.read("out.raw"), b"\x40" * 64 * 72)
        self.device(modes="Y16_!:64x48@30", frame=noise(FRAME))
        self.capture(output="out.pgm")
        self.assertTrue(self.read("out.pgm").endswith(noise(FRAME)))
        self.device(modes="RGBR:64x48@30,RGBP:64x48@30")
        self.assertEqual(self.capture().first["format"], "rgb565")

    def test_a_stride_for_each_plane(self):
        buffer = noise(72 * 48 + 40 * 48)
        self.device(modes="YU12:64x48@30", stride=72, frame=buffer)
        self.capture("--in-stride 72/40/40")
        self.assertEqual(self.read("out.raw"),
                         rows(buffer, 64, 72, 48) + rows(buffer, 32, 40, 48, 72 * 48))

    def test_colour_tags(self):
        cases = {"0/0/0": "601 limited", "8/0/0": "601 limited", "3/0/0": "709 limited",
                 "7/0/0": "601 full", "7/0/2": "601 limited", "8/2/1": "709 full",
                 "3/1/0": "601 limited"}
        for driver in ("uvc", "isi"):
            for colour, expected in cases.items():
                self.device(driver=driver, colour=colour)
                first = self.capture().first
                self.assertEqual(f"{first['matrix']} {first['range']}", expected, (driver, colour))
        self.assertEqual(self.capture("--in-range full").first["range"], "full")
        self.device(colour="10/0/0")
        self.assertIn("taken as 709", self.capture().stderr)

    def test_a_buffer_too_small_for_its_format_is_refused(self):
        self.device(frame=noise(FRAME // 2))
        self.assertIn("bytes for a frame of 6144", self.capture(status=1).stderr)

    def test_fewer_buffers_where_memory_is_short(self):
        self.device(memory=2)
        self.assertEqual(self.capture(frames=10).report["frames_out"], 10)
        self.device(memory=1)
        self.assertIn("cma=", self.capture(status=1).stderr)

    def test_a_batch_larger_than_the_drivers_memory(self):
        for options in ("--batch 5", "--batch 3 --threads 4"):
            self.device(memory=2)
            self.assertEqual(self.capture(options, frames=20).report["dropped"], 0)
            self.assertEqual(self.read("out.raw"), b"".join(bytes([i]) * FRAME for i in range(20)))

    def test_no_more_buffers_are_taken_than_can_be_used(self):
        self.device()
        self.capture("--threads 16 --batch 4", frames=20)
        self.assertIn("streaming with 9 buffers", self.driver_log())


class Damage(FakeDriverTest):
    def numbers(self):
        """Without a frame of its own, the driver fills each with its number."""
        return list(self.read("out.raw")[::FRAME])

    def test_more_damaged_frames_than_buffers(self):
        for letter in "es10":
            self.device(script="g" + letter * 40)
            result = self.capture(frames=3)
            self.assertEqual(self.numbers(), [0, 41, 42])
            self.assertEqual([frame["sequence"] for frame in result.frames], [0, 41, 42])
            self.assertEqual((result.report["frames_in"], result.report["dropped"]), (43, 40))
            self.assertEqual(result.stderr.count("damaged" if letter == "e" else "cut short"), 1)

    def test_bytesused_larger_than_the_frame(self):
        self.device(script="lL")
        self.assertEqual(self.capture(frames=2).report["dropped"], 0)
        self.assertEqual(self.read("out.raw"), bytes([0] * FRAME + [1] * FRAME))

    def test_gaps_are_counted_across_the_wrap_of_the_sequence(self):
        self.device(script="gddgdg", sequence=2**32 - 2)
        result = self.capture(frames=3)
        self.assertEqual([frame["sequence"] for frame in result.frames], [0, 3, 5])
        self.assertEqual(result.report["dropped"], 3)

    def test_skipped_frames_are_not_drops(self):
        self.device()
        self.assertEqual(self.capture("--skip 25").report["dropped"], 0)
        self.assertEqual(self.numbers(), [25])

    def test_nothing_but_damage_ends_in_an_error(self):
        self.device(script="E")
        self.assertIn("only damaged frames", self.capture("--timeout 1", status=1).stderr)

    def test_so_does_damage_that_only_decoding_shows(self):
        picture = self.jpeg()
        self.device(modes="MJPG:64x48@30", frame=picture[:-200].rstrip(b"\xff") + b"\xff\xd9")
        for command in ("run", "plan"):
            result = self.pixlane(f"{command} -i /dev/video0 --timeout 1 --frames 1 -o a.jpg",
                                  status=1)
            self.assertIn("only damaged frames for 1 s", result.stderr)

    def test_mjpeg_is_trimmed_and_cut_frames_are_dropped(self):
        picture = self.jpeg()
        self.device(modes="MJPG:64x48@30", frame=picture, script="gs0lLe")
        self.assertEqual(self.capture(frames=4, output="out.mjpg").report["dropped"], 3)
        self.assertEqual(self.read("out.mjpg"), picture * 4)

    def test_mjpeg_without_huffman_tables_is_repaired(self):
        picture = bare = self.jpeg()
        while (at := bare.find(b"\xff\xc4", 0, bare.find(b"\xff\xda"))) >= 0:
            bare = bare[:at] + bare[at + 2 + int.from_bytes(bare[at + 2:at + 4], "big"):]
        self.assertLess(len(bare), len(picture) - 400)
        self.device(modes="MJPG:64x48@30", frame=bare + b"\0\xff\xd9stale")
        self.capture(output="out.jpg")
        self.assertIn(b"\xff\xc4", self.read("out.jpg"))
        self.assertEqual(self.pixlane("run -i out.jpg -o -").stdout,
                         self.pixlane("run -i - -o -", stdin=picture).stdout)

    def test_mjpeg_is_decoded_like_a_file(self):
        self.device(modes="MJPG:64x48@30", frame=self.jpeg())
        self.capture("-p rotate=90", output="camera.ppm")
        self.pixlane("run -i video0.frame -p rotate=90 -o file.ppm")
        self.assertEqual(self.read("camera.ppm"), self.read("file.ppm"))

    def test_latest(self):
        for script, options, number in (("b", "", 0), ("b", "--latest", 1),
                                        ("B", "", 0), ("B", "--latest", 20)):
            self.device(script=script)
            self.assertEqual(self.capture(options).report["dropped"], number)
            self.assertEqual(self.numbers(), [number])


class Outages(FakeDriverTest):
    def test_unplugged(self):
        self.device(script="ggu")
        result = self.capture(frames=9, status=1)
        self.assertIn("/dev/video0: the device is unplugged", result.stderr)
        self.assertEqual(len(self.read("out.raw")), 2 * FRAME)

    def test_silence_is_an_error_and_no_busy_loop(self):
        for driver, most_calls in (("uvc", 20), ("mxc", 300)):
            self.device(driver=driver, script="q")
            self.assertIn("no frame for 0.5 s", self.capture("--timeout 0.5", status=1).stderr)
            self.assertLess(int(self.driver_log()[-1].split()[2]), most_calls)

    def test_reconnects_at_another_size_with_its_controls(self):
        self.device(script="ggu", replug="YUYV:32x24@30")
        result = self.capture("--reconnect --set brightness=7", frames=4, output="f%d.ppm")
        self.assertEqual([(f["sequence"], f["outputs"][0]["width"]) for f in result.frames],
                         [(0, 64), (1, 64), (2, 32), (3, 32)])
        self.assertEqual(result.stderr.count("waiting for the camera"), 1)
        self.assertIn("capturing 32x24", result.stderr)
        self.assertEqual(self.driver_log().count("Brightness = 7"), 2)

    def test_recordings_outlive_the_failure_of_an_output(self):
        self.device(script="gggu", replug="YUYV:32x24@30")
        for name in ("out.mjpg", "out.y4m"):
            (self.folder / name).write_bytes(b"earlier")
        result = self.capture("--reconnect -o out.y4m", frames=9, output="out.mjpg", status=1)
        self.assertIn("cannot change size", result.stderr)
        self.assertEqual(result.report["frames_out"], 3)
        self.assertEqual(self.read("out.mjpg").count(b"\xff\xd9"), 3)
        self.assertEqual(self.read("out.y4m").count(b"FRAME\n"), 3)

    def test_reconnects_after_silence(self):
        self.device(script="gq")
        result = self.capture("--reconnect --timeout 0.2", frames=3)
        self.assertIn("the camera is back", result.stderr)
        self.assertEqual(result.report["frames_out"], 3)

    def test_waits_for_a_camera_that_is_not_there_yet(self):
        self.device(absent=3)
        self.assertEqual(self.capture("--reconnect").stderr.count("waiting for the camera"), 1)

    def test_a_signal_ends_each_kind_of_wait(self):
        for words in ({"script": "gq"}, {"script": "gq", "driver": "mxc"}, {"script": "guE"}):
            self.device(replug="YUYV:64x48@30", **words)
            process = self.start("run -i /dev/video0 --reconnect --timeout 3000 -o -")
            self.assertEqual(len(process.stdout.read(FRAME)), FRAME)
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(600), 0)

    def test_a_signal_before_the_first_frame_is_not_blamed_on_skip(self):
        self.device(script="q")
        process = self.start("run -i /dev/video0 --skip 5 --timeout 3000 -o a.jpg")
        while process.poll() is None and "stream" not in " ".join(self.driver_log()):
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(600), 1)
        self.assertIn(b"stopped before the first frame", process.stderr.read())

    def test_messages_say_what_the_node_is(self):
        self.assertIn("/dev/video0: no such device", self.capture(status=1).stderr)
        for driver, words in (("metadata", "a metadata node"), ("busy", "busy: another program"),
                              ("denied", "no permission"), ("output", "a video output")):
            self.device(driver=driver)
            for options in ("", "--reconnect"):
                message = self.capture(options, status=1).stderr
                self.assertIn(f"/dev/video0: {words}", message)
                self.assertEqual(message.count("\n"), 1)


class Negotiation(FakeDriverTest):
    def granted(self, options):
        self.device(modes=WEBCAM, frame=self.picture + bytes(960 * 540 * 2))
        self.capture(options, output="null:")
        return self.driver_log()[0]

    def test_choice_of_format(self):
        self.picture = self.jpeg()
        for options, expected in (("", "YUYV 640x480"), ("--in-size 320x240", "YUYV 320x240"),
                                  ("--in-size 1280x720", "MJPG 1280x720"),
                                  ("--in-size 1920x1080", "MJPG 1280x720"),
                                  ("--in-size 960x540", "YUYV 960x540"),
                                  ("--in-size 960x540 --fps 30", "MJPG 960x540"),
                                  ("--in-format mjpeg", "MJPG 640x480")):
            self.assertEqual(self.granted(options), f"format {expected}", options)

    def test_says_its_choice_but_not_what_was_asked(self):
        self.device()
        self.assertIn("capturing 64x48 yuyv at 30 fps", self.capture().stderr)
        self.assertEqual(self.capture("--in-format yuyv --in-size 64x48 --fps 15").stderr, "")
        self.assertIn("mode 0 at 15", self.driver_log())

    def test_720p_asked_and_vga_granted(self):
        self.device(modes="YUYV:640x480@30")
        result = self.capture("--in-format yuyv --in-size 1280x720 --fps 60", frames=3)
        self.assertEqual(result.stderr.count("640x480 yuyv at 30 fps; the camera did not grant "
                                             "1280x720, 60 fps"), 1)
        self.assertEqual(len(self.read("out.raw")), 3 * 640 * 480 * 2)

    def test_refusals(self):
        self.device(modes=WEBCAM)
        for options, status, words in (("--in-format nv12", 1, "it offers yuyv, mjpeg, H264"),
                                       ("--in-offset 3", 2, "no header"),
                                       ("--in-input 3", 2, "no input 3"),
                                       ("--in-standard pal", 2, "no video standard"),
                                       ("--max-pixels 1000", None, "past the limit")):
            self.assertIn(words, self.capture(options, status=status).stderr)
        self.assertFalse((self.folder / "out.raw").exists())


class NxpDriver(FakeDriverTest):
    """The stand-in aborts on a zero interval, and lists one format without end."""

    def test_the_size_is_a_capture_mode(self):
        for size, mode in (("", "0 at 30"), ("320x240", "1 at 30"), ("1280x720", "2 at 30"),
                           ("1920x1080", "3 at 30"), ("2592x1944", "4 at 15")):
            self.device(driver="mxc", modes=OV5640)
            first = self.capture(size and f"--in-size {size}", output="null:").first
            self.assertEqual(self.driver_log()[:3],
                             ["input 1", f"mode {mode}", f"format UYVY {size or '640x480'}"])
            self.assertEqual(f"{first['width']}x{first['height']}", size or "640x480")

    def test_a_rate_that_the_sensor_refuses(self):
        self.device(driver="mxc", modes=OV5640)
        self.assertIn("30 fps; the camera did not grant 0.2 fps", self.capture("--fps 0.2").stderr)
        self.assertIn("at 15 fps", self.capture("--fps 15").stderr)

    def test_unlisted_formats_and_no_stale_stride(self):
        self.device(driver="mxc", modes="UYVY:64x48@30", stride=64, frame=noise(64 * 72))
        self.assertEqual(self.capture("--in-format nv12").first["format"], "nv12")
        self.assertEqual(self.read("out.raw"), noise(64 * 72))

    def test_rgb_needs_the_converting_input(self):
        self.device(driver="mxc", modes=OV5640)
        self.capture("--in-format rgb565")
        self.assertNotIn("input 1", self.driver_log())
        self.assertIn("up to 1024",
                      self.capture("--in-format rgb565 --in-size 1280x720", status=1).stderr)

    def test_numbers_and_times_without_the_driver(self):
        self.device(driver="mxc", field=4)
        start, wall_start = time.monotonic(), time.time()
        result = self.capture("--in-input 0 --set horizontal_flip=on", frames=4)
        self.assertEqual([frame["sequence"] for frame in result.frames], [0, 1, 2, 3])
        for frame in result.frames:
            self.assertTrue(start - 1 < frame["timestamp"] < time.monotonic() + 1)
            self.assertTrue(wall_start - 1 < frame["wall_clock"] < time.time() + 1)
        self.assertEqual(result.first["field"], "top")
        self.assertIn("Horizontal Flip = 1", self.driver_log())

    def test_info_ends(self):
        self.device(driver="mxc", modes=OV5640)
        modes = self.pixlane_json("info -i /dev/video0 --json")["modes"]
        self.assertEqual([m["width"] for m in modes if m["format"] == "nv12"],
                         [640, 320, 1280, 1920, 2592])


class MainlineDriver(FakeDriverTest):
    def test_fixed_size_padded_rows_and_sequential_fields(self):
        buffer = noise(144 * 48)
        self.device(driver="imx-media", modes="UYVY:68x48@25", field=5, frame=buffer)
        result = self.capture("--in-size 640x480 --in-standard pal")
        self.assertIn("68x48 uyvy at 25 fps; the camera did not grant 640x480", result.stderr)
        self.assertEqual(self.read("out.raw"), rows(buffer, 136, 144, 48))
        self.assertEqual(result.first["field"], "seq-top")
        self.assertIn("standard ff", self.driver_log())

    def test_links_that_are_not_set(self):
        self.device(driver="imx-media", unlinked=1)
        self.assertIn("media-ctl", self.capture(status=1).stderr)


class Questions(FakeDriverTest):
    def test_list(self):
        for name, driver in (("video0", "uvc"), ("video1", "metadata"), ("video10", "denied")):
            self.device(name, driver=driver)
        cameras = self.pixlane_json("list cameras --json")["cameras"]
        self.assertEqual([(c["path"], (c["problem"] or "").split(";")[0]) for c in cameras],
                         [("/dev/video0", ""), ("/dev/video1", "a metadata node"),
                          ("/dev/video10", "no permission")])
        self.assertEqual(cameras[0]["name"], 'Fake "%s" camera?, and no end..')

    def test_info_works_on_a_busy_camera(self):
        self.device(driver="busy", modes=WEBCAM)
        info = self.pixlane_json("info -i /dev/video0 --json --set brightness=-5")
        self.assertEqual([(m["fourcc"], m["width"], m["fps"]) for m in info["modes"][2:4]],
                         [("YUYV", 960, [10, 5]), ("MJPG", 640, [30, 15])])
        self.assertEqual([(c["name"], c["value"], c["values"]) for c in info["controls"][:3]],
                         [("brightness", -5, "-64 to 64"), ("horizontal_flip", 0, "on or off"),
                          ("exposure_auto", 0, "0 (auto_mode), 2 (manual_mode)")])

    def test_info_switches_the_input(self):
        self.device(driver="mxc", modes="UYVY:64x48@30")
        info = self.pixlane("info -i /dev/video0 --in-input 1")
        self.assertIn("input 1", self.driver_log())
        self.assertIn(b"Modes", info.stdout)
        self.assertIn("no input 7", self.pixlane("info /dev/video0 --in-input 7", status=2).stderr)

    def test_plan_and_bench_take_a_camera(self):
        self.device()
        job = "-i /dev/video0 --timeout 300 -p resize=32x0 --json"
        self.assertEqual(self.pixlane_json(f"plan {job}")["outputs"][0]["height"], 24)
        self.assertEqual(self.pixlane_json(f"bench {job} --frames 5")["frames"], 5)

    def test_controls_are_set_in_order(self):
        self.device()
        self.capture("--set 'Exposure, Auto=Manual Mode' --set exposure_absolute=120 "
                     "--set horizontal_flip=ON --set auto_focus_start")
        self.assertEqual(self.driver_log()[1:5], ["Exposure, Auto = 2", "Exposure (Absolute) = 120",
                                                  "Horizontal Flip = 1", "Auto Focus, Start = 0"])

    def test_wrong_controls(self):
        self.device()
        for setting, words in (("brigtness=1", "did you mean 'brightness'"),
                               ("brightness=65", "takes -64 to 64, not '65'"),
                               ("brightness=4294967297", "takes -64 to 64"),
                               ("brightness=%n", "not '%n'"),
                               ("exposure_auto=1", "0 (auto_mode), 2 (manual_mode)"),
                               ("exposure_absolute=9", "automatic control off"),
                               ("temperature=3", "only be read")):
            self.assertIn(words, self.capture(f"--set {setting}", status=2).stderr)

"""H.264 from stand-in encoders. Theirs is lossless, so FFmpeg must give back the very bytes."""

import json

import harness
from encoders import KEY_FRAME, OTHER_FRAME, SCENE, SPS, EncoderTest, nal_types

LIMITED_I420 = "-p format=i420:range=limited -o expected.raw"


class Streams(EncoderTest):
    def check(self, job, options=""):
        self.pixlane(f"run {job} {options} -o out.h264 {LIMITED_I420}")
        self.assertEqual(self.decode("out.h264"), self.read("expected.raw"))

    def test_frames_overlap_keep_their_times_and_are_drained(self):
        self.check(f"{SCENE} --frames 20 --fps 25")
        frames = self.steps("frame")
        self.assertEqual([int(frame["time"]) for frame in frames], list(range(0, 800000, 40000)))
        self.assertEqual([frame["waiting"] for frame in frames], ["3"] * 18 + ["2", "1"])
        self.assertEqual(len(self.steps("stop")), 1)
        self.assertEqual(self.settings(), {"rate": "25/1"})

    def test_a_multi_planar_encoder_that_keeps_a_frame_back_and_sends_headers_once(self):
        self.encoder(driver="planes")
        self.check("-i test:scene --in-size 100x70 --in-format nv12 --frames 7", "--gop 3")
        self.assertEqual(nal_types(self.read("out.h264")),
                         ([SPS, 8, KEY_FRAME, OTHER_FRAME, OTHER_FRAME] * 3)[:-2])
        stream = self.probe("out.h264")
        self.assertEqual([stream[key] for key in ("profile", "color_range", "color_space")],
                         ["High", "tv", "smpte170m"])
        self.assertEqual(stream["r_frame_rate"], "30/1")
        self.assertNotEqual(stream.get("sample_aspect_ratio"), "7:3")

    @harness.unsanitised_only
    def test_1080_rows_stay_1080_whether_or_not_the_driver_crops(self):
        for nocrop, crop in ((0, "1920x1080"), (1, "1920x1088")):
            self.encoder(nocrop=nocrop)
            self.check("-i test:scene --in-size 1920x1080 --in-format nv12 --frames 2")
            start, = self.steps("start")
            self.assertEqual((start["size"], start["crop"]), ("1920x1088", crop))

    def test_formats_and_sizes_that_are_not_the_encoders(self):
        for name, size, fourcc in (("yuyv", "50x18", "NV12"), ("yv12", "74x30", "YV12"),
                                   ("i420", "48x16", "YU12"), ("gray", "90x34", "NV12")):
            with self.subTest(name):
                self.encoder()
                self.check(f"-i test:scene --in-format {name} --in-size {size} --frames 3")
                self.assertEqual(self.steps("start")[0]["format"], fourcc)

    def test_the_edges_are_repeated_into_the_padding(self):
        self.pixlane("run -i test:scene --in-size 50x18 --frames 3 -o out.h264")
        frames = self.tool("ffmpeg", "-v", "error", "-apply_cropping", "0", "-i", "out.h264",
                           "-f", "rawvideo", "-")
        for start, width, columns, rows, used_rows in (
                (0, 64, 50, 32, 18), (2048, 32, 25, 16, 9), (2560, 32, 25, 16, 9)):
            plane = [frames[2 * 3072 + start + y * width:][:width] for y in range(rows)]
            self.assertEqual(plane[used_rows:], [plane[used_rows - 1]] * (rows - used_rows))
            self.assertEqual({len(set(row[columns - 1:])) for row in plane}, {1})

    def test_a_player_gets_the_right_colours(self):
        for stages, space, colours in (("format=rgb24", "smpte170m", "1"),
                                       ("format=yuyv:matrix=709:range=full", "bt709", "3")):
            with self.subTest(stages):
                self.encoder()
                self.pixlane("run -i test:bars --in-size 128x32 --in-format rgb24 --frames 1 "
                             f"-o bars.raw -p {stages} -o out.h264")
                stream = self.probe("out.h264")
                self.assertEqual((stream["color_space"], stream["color_range"]), (space, "tv"))
                self.assertEqual(self.steps("start")[0]["colours"], colours)
                shown, bars = self.decode("out.h264", "-pix_fmt", "rgb24"), self.read("bars.raw")
                for at in (3 * (8 + 16 * bar) + part for bar in range(8) for part in range(3)):
                    self.assertAlmostEqual(shown[at], bars[at], delta=4)

    def test_an_interlaced_stream_keeps_its_rate_and_aspect(self):
        (self.folder / "in.y4m").write_bytes(b"YUV4MPEG2 W64 H32 F30000:1001 It A10:11 C420jpeg\n"
                                             + (b"FRAME\n" + bytes(range(192)) * 16) * 3)
        self.check("-i in.y4m")
        stream = self.probe("out.h264")
        self.assertEqual([stream[key] for key in ("r_frame_rate", "sample_aspect_ratio",
                                                  "chroma_location")],
                         ["30000/1001", "10:11", "center"])

    def test_bit_rate_and_key_frames_to_a_pipe(self):
        result = self.pixlane(f"run {SCENE} --frames 5 --bitrate 1.5M --gop 4 --out-type h264 -o -")
        self.assertEqual(self.settings(), {"rate": "25/1", "bitrate": "1500000", "gop": "4"})
        self.assertEqual(nal_types(result.stdout),
                         [SPS, 8, KEY_FRAME, *[OTHER_FRAME] * 3, SPS, 8, KEY_FRAME])

    def test_another_size_starts_another_stream_and_each_input_a_file(self):
        for name, size in (("a", "64x32"), ("b", "64x32"), ("c", "96x48")):
            self.pixlane(f"run -i test:scene --in-size {size} --frames 3 -o {name}.y4m")
        self.pixlane("run -i a.y4m -i b.y4m -i c.y4m -o all.h264 -o {name}.h264")
        three = [SPS, 8, KEY_FRAME, OTHER_FRAME, OTHER_FRAME]
        self.assertEqual(nal_types(self.read("all.h264")), three + [OTHER_FRAME] * 3 + three)
        self.assertEqual([nal_types(self.read(f"{name}.h264")) for name in "abc"], [three] * 3)


class Recordings(EncoderTest):
    def clips(self, moving, options):
        """Frame N is of level N but for a half that flashes as asked. Gives each file's frames."""
        frames, flash = [], 0
        for number in range(40):
            flash ^= 200 * (number in moving)
            frames.append(bytes([100 + number] * 512 + [flash] * 512 + [128] * 512))
        result = self.pixlane("run -i - --in-format i420 --in-size 64x16 --fps 10 --json "
                              f"-p motion=20 -o null: {options} -o clip%d.h264",
                              stdin=b"".join(frames))
        self.assertNotIn("copied", result.stderr)
        names = sorted(path.name for path in self.folder.glob("clip*"))
        for name in names:
            self.assertEqual(nal_types(self.read(name))[:3], [SPS, 8, KEY_FRAME])
        clips = [[level - 100 for level in self.decode(name)[::1536]] for name in names]
        self.assertEqual(json.loads(result.stdout)["outputs"][1]["frames"], sum(map(len, clips)))
        return clips

    def test_split_waits_for_a_key_frame(self):
        self.encoder(driver="planes")
        self.assertEqual(self.clips((), "--gop 8 --split 1.5"),
                         [list(range(16)), list(range(16, 32)), list(range(32, 40))])

    def test_each_event_starts_with_a_key_frame_and_is_whole(self):
        self.encoder(driver="planes")
        self.assertEqual(self.clips((5, 6, 7, 20, 21), "--when motion --split event"),
                         [[5, 6, 7], [20, 21]])

    def test_events_in_one_file_go_on_without_a_key_frame(self):
        clips = self.clips((5, 6, 20), "--when motion --split 60")
        self.assertEqual((clips, len(self.steps("start"))), ([[5, 6, 20]], 1))

    def test_a_lead_in_goes_back_to_a_key_frame(self):
        self.encoder(room=13)  # for one stream, although frames are on loan when the next starts
        clips = self.clips((16, 17, 35), "--gop 4 --when motion --before 0.5 --split event")
        self.assertEqual(clips, [list(range(8, 18)), list(range(26, 36))])

    @harness.native_only
    def test_a_camera_that_comes_back_is_recorded_from_its_first_frame(self):
        mode = "NV12:64x16@30"
        self.env["FAKE_video0"] = f"modes={mode} replug={mode} stride=0 script=gggggguq"
        self.pixlane("run -i /dev/video0 --reconnect --timeout 0.3 --frames 11 --split 600 "
                     "-o clip%d.h264 -p format=i420 -o all.raw")
        last = max(self.folder.glob("clip*")).name
        self.assertEqual(self.decode(last)[::1536][-5:], self.read("all.raw")[::1536][-5:])


class Failures(EncoderTest):
    def test_short_memory_costs_copies_before_it_fails_the_job(self):
        self.encoder(room=10)
        self.assertIn("frames are copied: cannot start the stream",
                      self.pixlane(f"run {SCENE} --frames 3 -o a.h264").stderr)
        self.assertEqual(nal_types(self.read("a.h264")), [SPS, 8, KEY_FRAME, *[OTHER_FRAME] * 2])
        self.encoder(room=6)
        self.env["FAKE_video0"] = "modes=NV12:64x16@30 stride=0"
        self.assertRegex(self.pixlane("run -i /dev/video0 -o b.h264", status=1).stderr,
                         "b.h264: encoder /dev/video9: .* larger cma=")

    @harness.native_only
    def test_frames_that_came_out_before_a_failure_are_counted(self):
        self.env["FAKE_video0"] = "modes=NV12:64x16@30 replug=NV12:32x16@30 stride=0 script=gggu"
        result = self.pixlane("run -i /dev/video0 --reconnect --timeout 300 -o a.h264", status=1)
        self.assertEqual(len(nal_types(self.read("a.h264"))), 2 + 3)
        self.assertIn(" 3 out", result.stderr)

    def test_finished_frames_are_kept(self):
        for fault, words in (("hang", "it hangs"), ("fail", "it failed on a frame"),
                             ("gone", "the device is unplugged or gone")):
            with self.subTest(fault):
                self.encoder(**{fault: 6})
                result = self.pixlane(f"run {SCENE} --frames 20 -o {fault}.h264", status=1)
                self.assertIn(f"{fault}.h264: encoder /dev/video9: {words}", result.stderr)
                self.assertEqual(nal_types(self.read(f"{fault}.h264")),
                                 [SPS, 8, KEY_FRAME, *[OTHER_FRAME] * 4])

    def test_a_hang_in_the_drain_fails_the_job(self):
        self.encoder(hang=3)
        result = self.pixlane(f"run {SCENE} --frames 3 -o a.h264", status=1)
        self.assertIn("it hangs", result.stderr)
        self.assertEqual(nal_types(self.read("a.h264")), [SPS, 8, KEY_FRAME, OTHER_FRAME])

    def test_an_optional_output_fails_alone(self):
        self.encoder(hang=1)
        result = self.pixlane(f"run {SCENE} --frames 9 --optional -o a.h264 -o b.y4m")
        self.assertIn("it hangs", result.stderr)
        self.assertEqual(self.read("b.y4m").count(b"FRAME\n"), 9)

    def test_without_an_encoder(self):
        del self.env["ENCODER_video9"]
        for options, words in (
                ("", "a.h264: this machine has no V4L2 encoder for h264; 'pixlane list"),
                ("--encoder /dev/video7", "there is no encoder for h264 at /dev/video7"),
                ("--encoder /dev/video8", "there is no encoder for h264 at /dev/video8"),
                ("--encoder /dev/video9", "there is no encoder for h264 at /dev/video9"),
                ("--encoder encoder.log", "there is no encoder for h264 at encoder.log")):
            self.assertIn(words, self.pixlane(f"run {SCENE} {options} -o a.h264", status=3).stderr)
        self.encoder(driver="denied")
        self.assertIn("/dev/video9: no permission",
                      self.pixlane(f"run {SCENE} -o a.h264", status=3).stderr)
        self.assertFalse((self.folder / "a.h264").exists())

    def test_wrong_requests(self):
        for options, words in (
                ("--gop 100 -o a.h264", "encoder /dev/video9: its --gop is at most 99"),
                ("--bitrate 40M -o a.h264", "its --bitrate is at most 32767000"),
                ("--bitrate 4 -o a.h264", "bits a second"),
                ("--bitrate fast -o a.h264", "bits a second"),
                ("--bitrate 5G -o a.h264", "bits a second"),
                ("--bitrate 4M -o a.jpg", "--bitrate and --gop are for H.264"),
                ("--quality 50 -o a.h264", "are for JPEG"),
                ("--encoder auto -o a.raw", "--encoder is for H.264 and JPEG"),
                ("-o a%d.h264", "add --split"),
                ("-p resize=95x64 -o a.h264", "even sizes from 48x16 to 1920x1088, not 95x64"),
                ("-p resize=32x32 -o a.h264", "not 32x32"),
                ("-p resize=1922x16 -o a.h264", "not 1922x16")):
            with self.subTest(options):
                result = self.pixlane(f"run {SCENE} --frames 1 {options}", status=2)
                self.assertIn(words, result.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["encoder.log"])


class Reports(EncoderTest):
    def test_list_and_info_leave_decoders_out(self):
        found = self.pixlane_json("list encoders --json")["encoders"]
        self.assertEqual([f"{encoder['path']} {encoder['codec']}" for encoder in found],
                         ["/dev/video8 jpeg", "/dev/video9 h264", "/dev/video9 mpg4"])
        self.assertEqual([found[1][key] for key in ("formats", "max_size", "max_gop")],
                         [["nv12", "i420", "yv12"], [1920, 1088], 99])
        self.assertEqual(self.pixlane_json("info -i /dev/video9 --json")["encoders"], found[1:])
        line = b"/dev/video9: h264 encoder CODA960 (coda, platform:coda), 48x16 to 1920x1088\n"
        self.assertIn(line, self.pixlane("list encoders").stdout)
        self.assertIn(line + b"  formats  nv12", self.pixlane("info -i /dev/video9").stdout)

    def test_another_usual_extension_is_said_to_be_raw(self):
        self.assertIn("raw pixels", self.pixlane(f"run {SCENE} --frames 1 -o a.264").stderr)

    def test_plan_names_the_encoder_and_encodes_nothing(self):
        self.assertIn(b"encoder  /dev/video9\n", self.pixlane(f"plan {SCENE} -o a.h264").stdout)
        plan = self.pixlane_json(f"plan {SCENE} --json --encoder auto -o a.jpg -o b.jpg")
        self.assertEqual([output["encoder"] for output in plan["outputs"]], ["/dev/video8", None])
        self.assertEqual(self.steps("start"), [])

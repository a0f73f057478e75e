"""Planning changes no result, and a value without effect is not passed over in silence."""

import harness

SCENE = "run -i test:scene --in-size 32x24 --frames 1"


class Requests(harness.ProgramTest):
    def test_gray_is_the_luma_of_the_colour_result_in_either_range(self):
        self.pixlane(f"{SCENE} -o a.jpg")
        for levels in ("limited", "full"):
            job = f"run -i a.jpg --in-range {levels} -o - -p gain=1.5"
            colour = self.pixlane(job).stdout
            self.assertEqual(self.pixlane(f"{job},format=gray").stdout, colour[:32 * 24])

    def test_keys_of_resize_without_effect_get_a_note(self):
        for keys, noted in (("16x16:fill=727272", True), ("16x16:fill=727272:fit=pad", False),
                            ("18x18:multiple=4", True), ("18x0:multiple=4", False),
                            ("18x18:multiple=4:fit=inside", False)):
            said = self.pixlane(f"{SCENE} -p resize={keys} -o null:").stderr
            self.assertEqual("has no effect" in said, noted, keys)

    def test_a_size_for_files_that_have_their_own_gets_one_note(self):
        self.pixlane(f"{SCENE} -o a.jpg -o b.ppm")
        said = self.pixlane("run -i a.jpg -i b.ppm --in-size 8x8 -o null:").stderr
        self.assertEqual(said.count("--in-size has no effect"), 1)

    def test_other_programs_format_names_are_known_or_explained(self):
        for name, status, words in (("Y10 ", 0, "gray10"), ("IYUV", 0, "i420"),
                                    ("bayer_bggr16", 0, "bggr16"), ("rgb", 0, "rgb24"),
                                    ("BGR", 0, "bgr24"), ("gray16be", 0, "gray16be")):
            result = self.pixlane("info", "-i", "test:bars", "--in-size", "8x8", "--in-format",
                                  name, status=status)
            self.assertIn(words, result.stdout.decode() + result.stderr)

    def test_notes_say_what_became_of_a_mosaic(self):
        job = f"{SCENE} --in-format rggb10 -o a.pgm -p"
        self.assertIn("read the output as grbg10", self.pixlane(f"{job} flip=h").stderr)
        self.assertNotIn("order", self.pixlane(f"{job} crop=8x8+2+2").stderr)
        said = self.pixlane(f"{job} stats").stderr
        self.assertIn("the mosaic passes unchanged", said)
        self.assertNotIn("needs colour", said)

    def test_a_shift_is_refused_where_no_bit_is_spare(self):
        job = "run -i - --in-format gray --in-size 1x1 --in-shift 2 -o null:"
        self.assertIn("gray has no spare bits", self.pixlane(job, status=2, stdin=b"a").stderr)

"""MJPEG whose frames are two pictures, a field each."""

import numpy as np

from pictures import FileTest, jpeg, picture, saved, with_segment


def field(data, mark):
    return with_segment(data, 0xE0, b"AVI1" + bytes([mark]) + bytes(9))


def fields(*marks):
    return [field(jpeg(seed), mark) for seed, mark in enumerate(marks)]


class Fields(FileTest):
    def test_fields_are_woven(self):
        for mode, options, marks in (("RGB", {"subsampling": 1}, (1, 2)), ("L", {}, (2, 1)),
                                     ("CMYK", {}, (1, 2)), ("RGB", {"subsampling": 2}, (2, 1))):
            halves = [saved(picture(20, 10, seed, mode), **options) for seed in (1, 2)]
            data = (field(halves[0], marks[0]) + b"\xff\xff" + field(halves[1], marks[1])) * 3
            found = self.info(data)
            self.assertEqual([found[key] for key in ("frames", "height", "field")],
                             [3, 20, "top" if marks[0] == 1 else "bottom"])
            # Rows take turns in every plane.
            row_bytes = {"L": [20] * 10, "CMYK": [60] * 10}.get(mode)
            row_bytes = row_bytes or [20] * 10 + [10] * (20 // options["subsampling"])
            rows = [np.split(np.frombuffer(self.output(half), np.uint8), np.cumsum(row_bytes)[:-1])
                    for half in halves[::marks[1] - marks[0]]]
            woven = b"".join(row.tobytes() for pair in zip(*rows) for row in pair)
            self.assertEqual(self.output(data), 3 * woven)

    def test_a_stream_is_forwarded_and_a_still_is_whole(self):
        data = b"".join(fields(1, 2, 1, 2))
        self.pixlane("run -i - -o a.mjpg -o a.jpg", stdin=data)
        self.assertEqual((self.folder / "a.mjpg").read_bytes(), data)
        self.assertEqual(self.open("a.jpg").size, (48, 64))
        self.assertEqual(self.output(b"".join(half[:-2] for half in fields(1, 2, 1, 2)),
                                     "--out-type jpeg"), data)
        self.assertEqual(self.output(data, "-p resize=12x0"),
                         self.output(data, "-p resize=12x0 --full-decode"))
        self.assert_refused(data, "two fields", "-p flip=h --lossless --out-type jpeg", status=2)

    def test_marks_that_do_not_take_turns_mean_nothing(self):
        for marks in (1,), (1, 1, 1), (0, 0):
            found = self.info(b"".join(fields(*marks)))
            self.assertEqual((found["frames"], found["height"]), (len(marks), 32))

    def test_a_lost_field_costs_one_frame(self):
        halves = fields(1, 2, 1, 2, 1, 2)
        for lost in range(6):
            others = halves[:lost & ~1] + halves[(lost | 1) + 1:]
            for rest in [halves[lost][:-60]] + [b""] * (lost > 1):
                result = self.pixlane("run -i - --out-type jpeg -o -",
                                      stdin=b"".join([*halves[:lost], rest, *halves[lost + 1:]]))
                self.assertEqual(result.stdout, b"".join(others), lost)
                self.assertIn(" 1 dropped", result.stderr)

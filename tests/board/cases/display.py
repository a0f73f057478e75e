"""KMS output on Linux's vkms driver."""

import re
import zlib

import results

WIDTH, HEIGHT = 640, 360


def crc(rows):
    """That of vkms, for rows of RGB in the middle of a black screen. It sums 16-bit ARGB."""
    margin = bytes(3 * (WIDTH - len(rows[0]) // 3) // 2)
    blank = [bytes(3 * WIDTH)] * ((HEIGHT - len(rows)) // 2)
    rgb = b"".join([*blank, *(margin + row + margin for row in rows), *blank])
    argb = bytearray(b"\xff" * 8 * WIDTH * HEIGHT)
    for byte in range(6):
        argb[2 + byte::8] = rgb[byte // 2::3]
    return zlib.crc32(argb, 0xffffffff) ^ 0xffffffff


def bars(width, height, colours=results.BARS):
    return [b"".join(bytes(colour) * (width // 8) for colour in colours)] * height


class Display(results.BoardTest):
    def shown(self, name):
        return int(self.text(f"{name}.crc").split()[1], 16)

    def test_refusals(self):
        self.assertIn("card1: this device only renders", self.ended("render", 1))
        self.assertIn("renderD128: this device only renders", self.ended("render-node", 1))
        self.assertIn("card0: another program holds this display", self.ended("held", 1))

    def test_a_screen_that_was_off(self):
        self.ended("off")

    def test_it_shows_what_was_sent(self):
        self.ended("copied")
        picture = (self.folder / "bars.rgb").read_bytes()
        self.assertEqual(self.shown("copied"),
                         crc([picture[y * 96 * 3:][:96 * 3] for y in range(54)]))

    def test_it_shows_what_a_stage_wrote_into_its_buffers(self):
        self.ended("lent")
        self.assertEqual(self.shown("lent"), crc(bars(320, 180, results.BARS[::-1])))

    def test_the_console_comes_back(self):
        console = crc([b"noc" b"elo" * (WIDTH // 2)] * HEIGHT)  # "console\n" as two BGRX pixels
        self.assertEqual([self.shown(name) for name in ("console", "restored", "finally")],
                         [console] * 3)

    def test_it_shows_a_cameras_own_buffers(self):
        for name, width, height, planes in (("320x180", 320, 180, 2), ("640x480", 640, 360, 1)):
            with self.subTest(name):
                self.assertIn("uncopied", self.ended(name))
                self.assertNotIn("are copied", self.ended(name))
                self.assertEqual(self.shown(name), crc(bars(width, height)))
                state = self.text(f"{name}.state")
                self.assertEqual(len(re.findall(r"\bfb=[1-9]", state)), planes)
                self.assertEqual(state.count("imported=yes"), 1)

    def test_the_camera_can_come_back(self):
        self.assertRegex(self.ended("replugged"), "(?s)uncopied.*waiting for the camera.*is back")
        self.assertNotIn("are copied", self.ended("replugged"))

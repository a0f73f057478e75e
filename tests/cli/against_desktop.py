"""The program for an ARM target, under QEMU, beside the desktop's."""

import io
import subprocess

from PIL import Image

import harness
from pictures import CommandTest, jpeg

DESKTOP = harness.BUILD_DIR.parent / "desktop/pixlane"
STAGES = "resize=400x0,sharpen=0.5"


class AgainstDesktop(CommandTest):
    def assert_same_bytes_on_neon(self, photo):
        if not DESKTOP.exists():
            self.missing("the desktop build")
        job = ["-i", photo, "-p", STAGES, "--out-type", "jpeg", "-o", "-"]
        desktop = subprocess.run([DESKTOP, "run", "-q", *job], cwd=self.folder, env=self.env,
                                 stdout=subprocess.PIPE, check=True).stdout
        self.assertTrue(self.pixlane("run", *job).stdout == desktop)
        plan = self.pixlane_json("plan", "--json", *job)["outputs"][0]
        self.assertEqual((plan["width"], plan["height"], plan["backend"]), (400, 600, "neon"))
        self.assertEqual({step["backend"] for step in plan["steps"]}, {"neon"})
        self.assertLessEqual({"resize", "sharpen"}, {step["stage"] for step in plan["steps"]})

    def test_a_turned_photograph(self):
        exif = Image.Exif()
        exif[0x0112] = 6
        self.write("photo.jpg", jpeg(1350, 900, exif=exif))
        self.assert_same_bytes_on_neon("photo.jpg")

    def test_every_kind_of_jpeg_needs_no_module_that_is_left_out(self):
        """The ARM programs have only a part of libjpeg-turbo: see jpeg_left_out.c."""
        if not DESKTOP.exists():
            self.missing("the desktop build")
        photo = Image.open(io.BytesIO(jpeg(72, 56)))
        photo.save(self.folder / "photo.ppm")
        photo.convert("CMYK").save(self.folder / "cmyk.jpg")
        ycck = bytearray((self.folder / "cmyk.jpg").read_bytes())
        ycck[ycck.index(b"Adobe") + 11] = 2
        self.write("ycck.jpg", ycck)
        for number, kind in enumerate(("-rgb", "-grayscale", "-progressive", "-arithmetic",
                                       "-sample 1x1", "-sample 2x1", "-sample 1x2", "-sample 4x1",
                                       "-sample 2x2,2x1,1x2", "-rgb -sample 2x2,1x1,1x1")):
            subprocess.run([self.need("cjpeg"), *kind.split(), "-outfile", f"{number}.jpg",
                            "photo.ppm"], cwd=self.folder, check=True)
        for options in ("--subsampling 420", "--subsampling 422", "--subsampling 444",
                        "-p format=gray", "-p resize=36x28", "-p resize=9x7"):
            job = ["-i", "*.jpg", *options.split(), "--out-type", "jpeg", "-o", "-"]
            desktop = subprocess.run([DESKTOP, "run", "-q", *job], cwd=self.folder, env=self.env,
                                     stdout=subprocess.PIPE, check=True).stdout
            self.assertEqual(desktop.count(b"\xff\xd8\xff"), 12)
            self.assertTrue(self.pixlane("run", *job).stdout == desktop, options)

    def test_the_real_one(self):
        self.assert_same_bytes_on_neon(self.sample("exif-orientation/Portrait_6.jpg"))

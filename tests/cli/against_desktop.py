"""The program for an ARM target, under QEMU, beside the desktop's."""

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

    def test_the_real_one(self):
        self.assert_same_bytes_on_neon(self.sample("exif-orientation/Portrait_6.jpg"))

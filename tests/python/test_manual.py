"""The examples of docs/python.md, and its claims about training."""

import re
import shlex
import subprocess

import numpy as np
from PIL import Image

import harness
from package import PackageTest, noise, pixlane

PAGE = (harness.SOURCE_DIR / "docs/python.md").read_text()
STAGES = re.search(r'^STAGES = "(.*)"', PAGE, re.MULTILINE)[1]
BOARD = re.search(r"^    pixlane (run -i /dev/video0 .*)", PAGE, re.MULTILINE)[1]


class Manual(PackageTest):
    def setUp(self):
        super().setUp()
        grain = noise(600, 800, 3) // 8
        smooth = Image.fromarray(noise(60, 80, 3) // 8 * 7).resize((800, 600), Image.BILINEAR)
        Image.fromarray(np.asarray(smooth) + grain).save("photo.jpg", quality=95)

    def test_the_examples_run(self):
        script = "".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))
        self.assertGreater(script.count("assert"), 8)
        self.python(script, env={**self.camera("modes=YUYV:640x480@30"),
                                 "PIXLANE_OPENCL_LIBRARY": "none"})

    def test_every_public_name_is_there(self):
        for name in pixlane.__all__:
            self.assertRegex(PAGE, rf"(`|pixlane\.){name}\b")

    def recipe(self):
        """The page's tensor, and the picture that a camera with the same view would give."""
        names = {"pixlane": pixlane}
        exec(re.search(r"```python\n(CAMERA = .*?)```", PAGE, re.DOTALL)[1], names)
        self.pixlane(f"run -i photo.jpg -p format=rgb24,{names['CAMERA']} -o camera.raw")
        return names

    def test_the_recipe_gives_a_cameras_tensor(self):
        names = self.recipe()
        self.assertIn(STAGES, BOARD)
        self.pixlane(BOARD, env=self.camera("modes=YUYV:640x480@30 frame=camera.raw"))
        self.assertEqual(np.load("input.npy").tobytes(), names["tensor"].tobytes())
        without = pixlane.apply(names["photo"], f"{names['CAMERA'].rpartition(',')[0]},{STAGES}")
        self.assertGreater((without != names["tensor"]).mean(), 0.5)

    def test_the_recipe_gives_the_tensor_of_a_cortex_a9(self):
        program = harness.BUILD_DIR.parent / "imx6/pixlane"
        if not program.exists():
            self.missing("the imx6 build")
        names = self.recipe()
        subprocess.run([self.need("qemu-arm"), "-cpu", "cortex-a9", "-L",
                        "/usr/arm-linux-gnueabihf", program, "-q", "--backend", "neon",
                        *shlex.split(BOARD.replace("/dev/video0", "camera.raw"))],
                       env=self.env, check=True)
        self.assertEqual(np.load("input.npy").tobytes(), names["tensor"].tobytes())

    def test_a_format_first_stands_for_a_frame_of_it(self):
        photo = pixlane.read("photo.jpg", "format=rgb24,crop=122x90+0+0")
        for camera in "yuyv", "uyvy:matrix=709", "nv12", "i420:range=full":
            frame = pixlane.Pipeline(f"format={camera}").run(photo)
            for stages in (STAGES, "tensor=u8", "crop=51x51+7+9,rotate=90,blur=3,tensor=i8",
                           "resize=64x64:fit=pad,flip=h,tensor=f32:order=gray"):
                self.assert_same(pixlane.apply(photo, f"format={camera},{stages}"),
                                 pixlane.apply(frame, stages))

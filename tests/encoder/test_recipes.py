"""Runs the scripts of docs/encoders.md as they are printed."""

import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import harness
from encoders import EncoderTest

FRAMES = 40


class Recipes(EncoderTest):
    def follow(self, word, result):
        manual = (harness.SOURCE_DIR / "docs/encoders.md").read_text()
        script, = (text for text in re.findall(r"```sh\n(.*?)```", manual, re.S) if word in text)
        self.need(word)
        self.env["FAKE_video0"] = "modes=YUYV:64x40@15"
        preload = shlex.quote(self.env.pop("LD_PRELOAD"))
        program = f'LD_PRELOAD={preload} {shlex.join(harness.COMMAND)} "$@" -q --frames {FRAMES}'
        subprocess.run(["bash", "-eo", "pipefail", "-c", f"pixlane() {{ {program}; }}\n{script}"],
                       cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, check=True)
        stream = self.probe(result)
        self.assertEqual(
            [stream[key] for key in ("codec_name", "height", "nb_read_frames", "color_space")],
            ["h264", 40, str(FRAMES), "smpte170m"])
        self.assertAlmostEqual(float(stream["duration"]), FRAMES / 15, delta=0.1)

    def test_into_an_mp4(self):
        self.follow("ffmpeg", "drive.mp4")

    def test_into_gstreamer(self):
        # Scanning every plugin would take seconds.
        installed = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "gstreamer-1.0")
        for name in ("coreelements", "videoparsersbad", "mpegtsmux"):
            (self.folder / f"libgst{name}.so").symlink_to(installed / f"libgst{name}.so")
        self.env["GST_PLUGIN_SYSTEM_PATH"] = str(self.folder)
        self.follow("gst-launch-1.0", "drive.ts")

"""Runs the scripts of docs/recipes.md as they are printed."""

import re
import shlex
import shutil
import subprocess

import numpy as np
from PIL import Image

import harness
from pictures import CommandTest, json_lines, size_of

FRAMES = 4
STAND_INS = {
    # A later --frames overrides this one.
    "pixlane": f"""for word; do
    shift
    case $word in
    /dev/video0) set -- "$@" test:scene --frames {FRAMES} ;;
    /dev/fb0) set -- "$@" screen%d.ppm ;;
    *) set -- "$@" "$word" ;;
    esac
done
exec {shlex.join(harness.COMMAND)} "$@"
""",
    "ssh": 'shift; exec sh -c "$*"\n',
    "ffplay": "exec ffmpeg -v error -f mjpeg -i - -f framecrc shown.txt\n",
}


def recipes():
    sections = (harness.SOURCE_DIR / "docs/recipes.md").read_text().split("\n## ")[1:]
    return {section.splitlines()[0]: re.findall(r"```sh\n(.*?)```", section, re.S)
            for section in sections}


class Recipes(CommandTest):
    def follow(self, title):
        self.need("ffmpeg")
        tools = self.folder.parent / "bin"
        tools.mkdir(exist_ok=True)
        for name, script in STAND_INS.items():
            (tools / name).write_text("#!/bin/sh\n" + script)
            (tools / name).chmod(0o755)
        env = dict(self.env, HOME=str(self.folder), PATH=f"{tools}:{self.env['PATH']}")
        return b"".join(
            subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder, env=env,
                           stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True).stdout
            for script in recipes()[title])

    def test_each_recipe_has_a_test(self):
        self.assertEqual(len(recipes()), sum(name.startswith("test_") for name in dir(self)) - 1)

    def test_desktop_view(self):
        self.follow("A live view on your desktop")
        shown = self.read("shown.txt").decode()
        self.assertIn("640x360", shown)
        self.assertEqual(len(set(re.findall(r"0x[0-9a-f]{8}", shown))), FRAMES)

    def test_browser_view(self):
        header, rest = self.follow("A live view in a browser").split(b"\r\n\r\n", 1)
        self.assertTrue(header.endswith(b"boundary=frame"))
        for _ in range(FRAMES):
            part = re.match(rb"\s*--frame\r\n.*?Content-Length: (\d+)\r\n.*?\r\n", rest, re.S)
            end = part.end() + int(part[1])
            self.write("part.jpg", rest[part.end():end])
            self.assertEqual(size_of(self.folder / "part.jpg"), (640, 360))
            rest = rest[end:]
        self.assertIn(rest.strip(), (b"", b"--frame", b"--frame--"))

    def test_snapshot(self):
        self.follow("A snapshot with a thumbnail, from cron")
        dated, latest = sorted((self.folder / "snapshots").iterdir())
        self.assertRegex(dated.name, r"^2\d{7}-\d{6}\.jpg$")
        self.assertEqual((size_of(dated), size_of(latest)), ((1280, 720), (320, 180)))

    def test_encoder(self):
        self.follow("Feeding an encoder")
        stream = subprocess.check_output(
            "ffprobe -v error -of csv=p=0 -show_entries stream=width,height,r_frame_rate,nb_frames "
            "clip.mp4".split(), cwd=self.folder, text=True)
        self.assertEqual(stream.strip(), f"640,360,30/1,{FRAMES}")
        self.assertEqual(len(self.read("padded.nv12")), 608 * 352 * 3 // 2 * FRAMES)

    def test_motion(self):
        fired = FRAMES - 3  # from the third frame that differs
        for runs in (1, 2):
            self.follow("Recording only what moves")
            events = json_lines(self.read("events/events.jsonl"))
            self.assertEqual([line["event"] for line in events],
                             ["started", "motion-start", *["file-closed"] * fired,
                              "motion-end", "stopped"] * runs)
            self.assertEqual(len(list(self.folder.glob("events/*.jpg"))), fired * runs)

    def test_rear_view(self):
        for name in ("guides.png", "rear.yaml"):
            shutil.copy(harness.SOURCE_DIR / "docs/examples" / name, self.folder)
        self.follow("A rear view with guide lines")
        self.pixlane("run -i test:scene --frames 1 -p resize=800x0,"
                     "undistort=500/500/399.5/224.5:k=-0.25/0.06 -o corrected.ppm")
        with Image.open(self.folder / "corrected.ppm") as corrected, \
                Image.open(self.folder / "guides.png") as guides, \
                Image.open(self.folder / "screen1.ppm") as screen, \
                Image.open(harness.SOURCE_DIR / "docs/pictures/rear-view.jpg") as printed:
            expected = corrected.transpose(Image.FLIP_LEFT_RIGHT)
            expected.paste(guides, (0, 450 - guides.height), guides)
            self.assertLess(abs(np.asarray(screen, float) - np.asarray(expected)).mean(), 0.5)
            apart = abs(np.asarray(screen.reduce(2), float) - np.asarray(printed))
            self.assertLess(apart.mean(), 6)

    def test_comparison(self):
        self.follow("Comparing a board with a desktop")
        hashes = {line["outputs"][0]["hash"] for line in json_lines(self.read("board.jsonl"))}
        self.assertEqual(len(hashes), 5)

"""--no-signal, with the stand-in drivers for a camera and displays."""

import io
import signal
import sys

from PIL import Image

import harness
from viewers import LiveTest, read_note, wait_until

sys.path.append(str(harness.SOURCE_DIR / "tests/camera"))
from fakes import FakeDriverTest  # noqa: E402

CAMERA = "-i /dev/video0 --timeout 3000"
GRAY = bytes([128]) * 160 * 90 * 2


class NoSignal(FakeDriverTest, LiveTest):
    def camera(self, **words):
        self.device(modes="YUYV:160x90@30", replug="YUYV:160x90@30", frame=GRAY, **words)

    def screen(self):
        (self.folder / "screen").write_bytes(b"\xaa" * 160 * 90)
        self.device("fb0", memory="screen", size="160x90", stride=160, bits=8, gray=1)

    def caption(self, stage, size=(160, 90), output="format=gray:range=full"):
        black = b"P6 %d %d 255 " % size + bytes(3 * size[0] * size[1])
        return self.pixlane("run", "-i", "-", "-p", f"{stage},{output}", "-o", "-",
                            stdin=black).stdout

    def test_a_framebuffer_shows_it_while_the_camera_is_lost(self):
        expected = self.caption("text=Gone:at=68/40:size=1")
        for optional in "", "--optional":
            self.screen()
            self.camera(script="gguE")
            process = self.start(f"run {CAMERA} --reconnect {optional} --no-signal Gone "
                                 "-o /dev/fb0")
            wait_until(lambda: self.read("screen") == expected)
            self.assertIsNone(process.poll())
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(600), 0)

    def test_frames_take_its_place_again(self):
        self.camera(script="guu")
        self.device("video1", driver="output", modes="YUYV:160x90@30", sink="shown.raw")
        said = self.pixlane(f"run {CAMERA} --reconnect --frames 3 --no-signal Gone "
                            "-o /dev/video1").stderr
        gone = self.caption("text=Gone:at=68/40:size=1", output="format=yuyv")
        shown = io.BytesIO(self.read("shown.raw"))
        kinds = [{GRAY: "f", gone: "-"}.get(frame, "?")
                 for frame in iter(lambda: shown.read(len(GRAY)), b"")]
        self.assertRegex("".join(kinds), r"\Af-+ff-\Z")
        self.assertLessEqual(said.count("copied"), 1, said)

    def test_it_is_left_at_any_exit_and_is_taken_literally(self):
        text = "%F 'é',\\\nb=1:c"
        expected = self.caption(r"text='%%F \'é\',\\%nb=1:c':at=56/35:size=1")
        for script, status in ("ggg", 0), ("ggu", 1):
            self.screen()
            self.camera(script=script)
            self.pixlane("run", *CAMERA.split(), "--frames", "3", "--no-signal", text, "-o",
                         "/dev/fb0", status=status)
            self.assertEqual(self.read("screen"), expected)
        self.pixlane("run", *CAMERA.split(), "--frames", "1", "--no-signal", " ", "-o", "/dev/fb0")
        self.assertEqual(set(self.read("screen")), {0})

    def test_a_job_that_never_ran_leaves_the_screen_alone(self):
        self.screen()
        self.camera()
        self.pixlane(f"plan {CAMERA} --no-signal Gone -o /dev/fb0")
        self.pixlane(f"run {CAMERA} --no-signal Gone -o /dev/fb0 -o a.gif", status=2)
        self.assertEqual(set(self.read("screen")), {0xaa})

    def test_a_video_output_keeps_its_format(self):
        self.camera()
        self.device("video1", driver="output", modes="RGB3:160x90@30,YUYV:160x90@30",
                    sink="shown.raw")
        self.pixlane(f"run {CAMERA} --frames 2 --no-signal Gone -o /dev/video1")
        expected = self.caption("text=Gone:at=68/40:size=1", output="format=yuyv")
        self.assertEqual(self.read("shown.raw"), GRAY * 2 + expected)

    def test_a_viewer_gets_it_however_late(self):
        self.camera(absent=1000000)
        view = self.serve(f"{CAMERA} --reconnect --no-signal 'No camera'")
        read_note(view.process, "waiting for the camera")
        view.await_status(camera_lost=True, frames=0)
        jpeg = view.ask("/snapshot").body
        self.assertEqual(self.watch(view).read().jpeg, jpeg)
        picture = Image.open(io.BytesIO(jpeg)).convert("L")
        expected = self.caption("text='No camera':at=212/160:size=4", (640, 360))
        self.assertEqual(picture.point(lambda level: 255 * (level > 127)).tobytes(), expected)

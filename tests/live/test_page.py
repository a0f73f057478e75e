"""The page, in headless Chromium. PIXLANE_SCREENSHOTS names a folder to keep its pictures in."""

import io
import os
from pathlib import Path

from PIL import Image

from browser import Browser
from viewers import LiveTest, wait_until

JOB = "-i - --in-format rgb24 --in-size 640x360"
RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)


class Page(LiveTest):
    def look(self, name):
        png = self.browser.screenshot()
        if "PIXLANE_SCREENSHOTS" in os.environ:
            Path(os.environ["PIXLANE_SCREENSHOTS"], f"{name}.png").write_bytes(png)
        return Image.open(io.BytesIO(png)).convert("RGB")

    def await_text(self, words):
        wait_until(lambda: words in (self.browser.value("document.body.innerText") or ""))

    def await_picture(self, name, colour):
        """Returns the bounds of the colour on the screen."""
        def find():
            near = [255 * (abs(level - wanted) < 8) for wanted in colour for level in range(256)]
            return self.look(name).point(near).convert("L").point(lambda v: v == 255).getbbox()
        return wait_until(find)

    def send(self, view, colour):
        view.await_status(viewers=1)
        view.process.stdin.write(bytes(colour) * 640 * 360)

    def test_it_shows_each_frame_fits_a_phone_and_recovers_from_a_restart(self):
        self.browser = browser = Browser(self.need("chromium"), self.folder)
        self.addCleanup(browser.close)
        view = self.serve(JOB)
        browser.resize(360, 640, mobile=True)
        browser.call("Page.navigate", url=view.url.replace("//", "//name:word@"))  # as for a proxy
        self.await_text("Waiting for a picture")

        self.send(view, RED)  # one frame is enough: it does not wait for the next
        self.await_text("640×360")
        left, top, right, bottom = self.await_picture("phone", RED)
        self.assertEqual((left, right), (0, 360))
        self.assertAlmostEqual(bottom - top, 360 * 9 / 16, delta=2)
        browser.resize(640, 300, mobile=True)
        self.send(view, GREEN)
        left, top, right, bottom = self.await_picture("phone-sideways", GREEN)
        self.assertAlmostEqual((right - left) / (bottom - top), 16 / 9, delta=0.03)
        self.assertEqual(browser.value("[document.documentElement.scrollWidth,"
                                       " document.documentElement.scrollHeight]"), [640, 300])

        view.process.kill()
        self.await_text("No connection")
        self.assertLess(self.look("no-connection").getpixel((320, 120))[1], 100)
        view = self.serve(JOB, output=view.url)
        self.send(view, BLUE)
        self.await_picture("restarted", BLUE)
        self.await_text("640×360")

        browser.value("Object.defineProperty(document, 'hidden', {value: true})")
        view.await_status(viewers=0)
        self.assertEqual(browser.exceptions, [])

"""One job file serves two viewers, records clips, masks a region and outlasts its camera."""

import itertools
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import results
from results import BARS, DESKTOP

MASK = (0x80, 0x40, 0x20)


def watch(port, path):
    """Saves the stream's JPEGs until the job ends."""
    connection = HTTPConnection("127.0.0.1", port, timeout=600)
    connection.request("GET", "/stream")
    with connection.getresponse() as stream, path.open("wb") as file:
        length = 0
        for line in stream:
            if line.lower().startswith(b"content-length:"):
                length = int(line.split(b":")[1])
            elif line == b"\r\n" and length:
                file.write(stream.read(length))
                length = 0


def meanwhile(port):
    folder = results.RESULTS / "alone"
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        list(pool.map(watch, [port] * 2, [folder / "viewer1.mjpg", folder / "viewer2.mjpg"]))


def describe(picture, width):
    """What a picture shows. Bars count only if the mask is on them, and nothing else."""
    def shows(colour, x, y):
        at = 3 * (y * width // 320 * width + x * width // 320)
        return max(abs(a - b) for a, b in zip(picture[at:at + 3], colour)) < 24

    blur = 4 * 320 // width  # of JPEG's chroma
    masked = all(shows(MASK, x, y) for x in range(120 + blur, 200 - blur, 4)
                 for y in range(64 + blur, 112 - blur, 4))
    places = [(bar, y) for bar in range(8) for y in (10, 56, 88, 120, 170)
              if y != 88 or bar not in (3, 4)]
    for name, bars in (("bars", BARS), ("mirrored", BARS[::-1])):
        if all(shows(bars[bar], 40 * bar + 20, y) for bar, y in places):
            return name if masked else "unmasked"
    caption = max(picture) > 200 and all(shows(BARS[-1], 40 * bar + 20, 10) for bar in range(8))
    return "caption" if caption else "unknown"


def runs(items):
    return [item for item, _ in itertools.groupby(items)]


class LeftAlone(results.BoardTest):
    def pictures(self, name, width=320):
        data = subprocess.check_output([DESKTOP, "run", "--quiet", "-i", self.folder / name,
                                        "-p", "format=rgb24", "-o", "-"])
        size = width * (width * 9 // 16) * 3
        return [describe(data[at:at + size], width) for at in range(0, len(data), size)]

    def events(self):
        return [json.loads(line) for line in self.text("events.jsonl").splitlines()]

    def test_the_job_outlasts_its_camera(self):
        self.ended("job")
        clip = ["motion-start", "file-closed"]
        self.assertEqual([event["event"] for event in self.events()
                          if event["event"] != "motion-end" and event.get("path") != "latest.jpg"],
                         ["started", *clip, "camera-lost", "camera-back", *clip, *clip, "stopped"])

    def test_both_viewers_see_it_all_on_one_connection(self):
        self.assertEqual(json.loads(self.text("status.json"))["viewers"], 2)
        for name in ("viewer1.mjpg", "viewer2.mjpg"):
            self.assertRegex(" ".join(runs(self.pictures(name))),
                             "^bars mirrored caption bars mirrored( caption)?$", name)

    def test_clips_begin_with_their_lead_in(self):
        """Each holds just the frames that the log puts within 2 s before its trigger, and 0.5 s
        after. The second's trigger is the camera's return, so it may have no lead-in."""
        frames = self.log("job")
        times = [frame["timestamp"] for frame in frames]
        triggers = [frame["timestamp"] for frame in frames if frame["motion"]["fired"]]
        self.assertEqual(len(triggers), 3)
        taken = 0
        for number, trigger, (old, new) in zip((3, 4, 5), triggers,
                                               itertools.cycle([("bars", "mirrored"),
                                                                ("mirrored", "bars")])):
            lead_in = [time for time in times if max(trigger - 2, taken) < time < trigger]
            event = [time for time in times if trigger <= time <= trigger + 0.5]
            taken = event[-1]
            self.assertEqual(self.pictures(f"clips/{number:03}.avi"),
                             [old] * len(lead_in) + [new] * len(event))
            self.assertTrue(lead_in or number == 4)

    def test_the_folder_is_bounded(self):
        sizes = {path.name: path.stat().st_size for path in (self.folder / "clips").iterdir()}
        self.assertEqual(sizes.pop("notes.txt"), 5)
        self.assertEqual(sorted(sizes)[-3:], ["003.avi", "004.avi", "005.avi"])
        self.assertNotIn("001.avi", sizes)
        self.assertLessEqual(sum(sizes.values()), 200 * 1024)

    def test_a_resized_output_is_masked_too(self):
        self.assertIn(self.pictures("latest.jpg", 160), (["bars"], ["mirrored"]))

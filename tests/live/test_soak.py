"""200,000 small frames, with viewers who come, stall and go."""

import os
import random
import re
import socket
import struct
import time
from pathlib import Path

from viewers import ANY_PORT, LiveTest, View, Viewer, receive_all

ROUNDS, WATCHED, UNWATCHED, BURST = 40, 4500, 500, 10
RUDE_BURSTS = 50  # of those that are watched
SETTLED = 8  # rounds, after which nothing may grow
JOB = "-i - --in-format gray --in-size 16x16"
FRAMES = [bytes([level]) + random.Random(level).randbytes(255) for level in range(251)]
RUDE_REQUESTS = [b"GET /stream HTTP/1.1\r\n\r\n", b"GET /stream HTTP/1.0\r\n\r\n", b"GET /str",
                 b"GET / HTTP/1.1\r\n\r\n", b"GET /snapshot HTTP/1.1\r\n\r\n"]


def footprint(process):
    """KiB of the heap, stacks and such, the open files, and the threads."""
    folder = Path(f"/proc/{process.pid}")
    kib = re.search(r"Anonymous: +(\d+)", (folder / "smaps_rollup").read_text())[1]
    return int(kib), len(os.listdir(folder / "fd")), len(os.listdir(folder / "task"))


class Soak(LiveTest):
    def begin_idling(self):
        """Clients that run into the idle time of another job, which passes during the soak."""
        view = self.serve("-i - --in-format gray --in-size 1024x512 --quality 100")
        began = time.monotonic()
        patient, stalled = self.watch(view), self.watch(view, receive_buffer=4096)
        view.process.stdin.write(random.Random(1).randbytes(1024 * 512))
        patient.read()
        clients = [self.enterContext(view.open_socket()) for _ in range(3)]
        clients[1].sendall(b"GET /status HTTP/1.1\r\nHost: loc")
        clients[2].sendall(b"GET /snapshot HTTP/1.0\r\n\r\n")

        def check():
            self.assertEqual([receive_all(client)[:12] for client in clients],
                             [b"", b"", b"HTTP/1.0 503"])
            self.assertGreater(time.monotonic() - began, 9.9)
            view.await_status(viewers=1)
            self.assertLess(len(receive_all(stalled.socket)), 1024 * 512)
            view.process.stdin.write(bytes(1024 * 512))
            self.assertEqual(patient.read().sequence, 1)  # a quiet camera is not its fault
        return check

    def feed(self, count):
        """The other output gets a byte of each frame, and must miss none."""
        for first in range(self.fed, self.fed + count, BURST):
            levels = bytes(number % len(FRAMES) for number in range(first, first + BURST))
            self.view.process.stdin.write(b"".join(FRAMES[level] for level in levels))
            self.assertEqual(self.recording.read(BURST), levels)
        self.fed += count

    def catch_up(self, viewer):
        """Returns how many frames it took to reach the newest."""
        sequences = [viewer.read().sequence]
        while sequences[-1] != self.fed - 1:
            sequences.append(viewer.read().sequence)
        self.assertEqual(sequences, sorted(set(sequences)))
        return len(sequences)

    def watch_for_a_while(self):
        view = self.view
        before = view.status()
        eager, stalled = Viewer(view), Viewer(view, receive_buffer=4096)
        taken = 0
        for _ in range(WATCHED // BURST - RUDE_BURSTS):
            self.feed(BURST)
            taken += self.catch_up(eager)
        late = self.catch_up(stalled)
        self.assertLess(late, taken)
        self.assertEqual(view.status()["sent"] - before["sent"], taken + late)

        # These leave rudely: in the middle of a stream, of a request, and of an answer.
        for burst in range(RUDE_BURSTS):
            with view.open_socket() as rude:
                rude.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                rude.sendall(RUDE_REQUESTS[burst % len(RUDE_REQUESTS)])
                view.status()
                self.feed(BURST)
                self.catch_up(eager)
        eager.close()
        stalled.close()
        view.await_status(viewers=0)

    def test_the_soak_and_the_idle_time(self):
        check_idle_clients = self.begin_idling()
        reader, writer = os.pipe()
        self.recording = self.enterContext(open(reader, "rb"))
        process = self.start(f"run --json {JOB} -p crop=1x1+0+0 -o /dev/fd/{writer} "
                             f"--quality 100 -o {ANY_PORT}", bufsize=0, pass_fds=[writer])
        os.close(writer)
        self.view, self.fed = View(process), 0
        footprints = []
        for _ in range(ROUNDS):
            self.watch_for_a_while()
            self.feed(UNWATCHED)
            footprints.append(footprint(process))

        status = self.view.status()
        report = self.view.finish()
        recorded, served = report["outputs"]
        self.assertEqual((report["frames_in"], report["dropped"]), (200_000, 0))
        self.assertEqual((recorded["frames"], recorded["dropped"]), (200_000, 0))
        self.assertEqual(served["frames"] + served["dropped"], ROUNDS * WATCHED)
        self.assertEqual((status["frames_in"], status["frames"]), (200_000, served["frames"]))

        # The kernel's last close can trail a moment, so the least of several rounds counts.
        early, last = (tuple(map(min, zip(*footprints[start:start + 4])))
                       for start in (SETTLED, ROUNDS - 4))
        print(f"{served['frames']} JPEGs, {status['sent']} sent and {status['skipped']} skipped; "
              f"KiB, files and threads went from {early} to {last}")
        self.assertEqual(last[1:], early[1:])
        # The heap may touch a few more pages. 32 bytes lost for each connection would be 90 KiB.
        self.assertLessEqual(last[0], early[0] + 32)
        check_idle_clients()

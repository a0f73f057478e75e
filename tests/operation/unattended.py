"""For tests of an unattended job: its events, a stand-in camera and a stand-in systemd."""

import json
import os
import socket
import time

import harness


class UnattendedTest(harness.ProgramTest):
    def write(self, name, text, mode=0o644):
        """In one step, since a running job may be reading it."""
        draft = self.folder / "draft"
        draft.write_bytes(text if isinstance(text, bytes) else text.encode())
        draft.chmod(mode)
        draft.rename(self.folder / name)

    def events(self, name="events"):
        path = self.folder / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def kinds(self, name="events"):
        return [event["event"] for event in self.events(name)]

    def camera(self, words=""):
        """tests/camera/fake/fake.h has the words."""
        if "PIXLANE_FAKE_DRIVERS" not in os.environ:
            self.skipTest("this build has no cameras")
        self.env["LD_PRELOAD"] = os.environ["PIXLANE_FAKE_DRIVERS"]
        self.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        self.env["FAKE_video0"] = words

    def systemd(self, name=None, **variables):
        """The socket on which the job's messages arrive."""
        name = name or str(self.folder / "notify")
        manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.addCleanup(manager.close)
        manager.bind(name.replace("@", "\0"))
        manager.settimeout(harness.HANG_SECONDS)
        self.env.update(NOTIFY_SOCKET=name, **variables)
        return manager

    def until(self, condition):
        deadline = time.monotonic() + harness.HANG_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def end(self, process):
        """Stops the job cleanly, and gives the rest of its output and of its messages."""
        process.terminate()
        output, messages = process.communicate(timeout=harness.HANG_SECONDS)
        self.assertEqual(process.returncode, 0, messages)
        return output, messages.decode()


def waiting(manager):
    """The messages that have arrived."""
    messages = []
    manager.setblocking(False)
    try:
        while True:
            messages.append(manager.recv(4096).decode())
    except BlockingIOError:
        manager.settimeout(harness.HANG_SECONDS)
        return messages

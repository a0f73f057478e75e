"""A job with a live view on a free loopback port, and the clients that watch it."""

import http.client
import io
import json
import re
import select
import socket
import time
from collections import namedtuple

import harness

ANY_PORT = "http://127.0.0.1:0"
Part = namedtuple("Part", "sequence jpeg")


def wait_until(condition):
    end = time.monotonic() + harness.HANG_SECONDS / 5
    while not (result := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.005)
    return result


def read_note(process, pattern):
    """Reads standard error up to the first line that matches. The pipe must be unbuffered."""
    said = ""
    while not (found := re.search(pattern, said)):
        assert select.select([process.stderr], [], [], harness.HANG_SECONDS / 5)[0], said
        line = process.stderr.readline().decode()
        assert line, f"it ended after: {said}"
        said += line
    return found


def receive_all(client):
    data = b""
    try:
        while more := client.recv(65536):
            data += more
    except ConnectionResetError:
        pass
    return data


class Body(io.RawIOBase):
    """Hands on what has arrived of an answer. Its own readline goes a byte at a time."""

    def __init__(self, answer):
        self.answer = answer

    def readable(self):
        return True

    def readinto(self, buffer):
        data = self.answer.read1(len(buffer))
        buffer[:len(data)] = data
        return len(data)


class Viewer:
    """A client of /stream."""

    def __init__(self, view, receive_buffer=None):
        self.connection = view.connect(receive_buffer)
        self.connection.request("GET", "/stream")
        self.socket = self.connection.sock.dup()
        self.head = self.connection.getresponse()
        self.answer = io.BufferedReader(Body(self.head))
        self.boundary = b""

    def read(self):
        """The next part, or None at the stream's proper end."""
        self.boundary = self.boundary or self.answer.read(7)
        assert self.boundary == b"--frame", self.boundary
        if self.answer.read(2) == b"--":
            assert self.answer.read() == b"\r\n"
            return None
        headers = dict(line.split() for line in iter(self.answer.readline, b"\r\n"))
        assert headers[b"Content-Type:"] == b"image/jpeg", headers
        jpeg = self.answer.read(int(headers[b"Content-Length:"]))
        assert self.answer.read(9) == b"\r\n--frame"
        return Part(int(headers[b"X-Sequence:"]), jpeg)

    def close(self):
        self.socket.close()
        self.head.close()
        self.connection.close()


class View:
    """The server of a process that has said where it listens."""

    def __init__(self, process):
        self.process = process
        self.url, host, port = read_note(process, r"watch at (http://\[?(.*?)\]?:(\d+)/)").groups()
        self.address = host, int(port)

    def open_socket(self, receive_buffer=None):
        client = socket.socket(socket.AF_INET6 if ":" in self.address[0] else socket.AF_INET)
        if receive_buffer:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        client.settimeout(harness.HANG_SECONDS / 5)
        client.connect(self.address)
        return client

    def connect(self, receive_buffer=None):
        connection = http.client.HTTPConnection(*self.address)
        connection.sock = self.open_socket(receive_buffer)
        return connection

    def ask(self, path, method="GET", **headers):
        """The answer, with its `body`."""
        connection = self.connect()
        connection.request(method, path, headers=headers)
        with connection.getresponse() as answer:
            answer.body = answer.read()
        connection.close()
        return answer

    def status(self):
        return json.loads(self.ask("/status").body)

    def await_status(self, **values):
        return wait_until(lambda: (now := self.status()).items() >= values.items() and now)

    def finish(self):
        """Ends the input, and returns the job's report."""
        out, errors = self.process.communicate(timeout=harness.HANG_SECONDS)
        assert self.process.returncode == 0, errors
        return json.loads(out)


class LiveTest(harness.ProgramTest):
    parts = None

    def setUp(self):
        super().setUp()
        LiveTest.parts = self.parts or self.pixlane_json("--version --json")["built_with"]
        if "http" not in self.parts:
            self.missing("libevent")

    def serve(self, job, output=ANY_PORT):
        return View(self.start(f"run --json {job} -o {output}", bufsize=0))

    def watch(self, view, **options):
        viewer = Viewer(view, **options)
        self.addCleanup(viewer.close)
        return viewer

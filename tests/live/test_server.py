"""The live view. Frames come through a pipe, one at a time, so that every count is exact."""

import os
import random
import select
import signal
import socket
import subprocess
from pathlib import Path

import harness
from viewers import ANY_PORT, LiveTest, View, read_note, receive_all, wait_until

PIPE = "-i - --in-format gray --in-size 32x16"


def flat(level):
    return bytes([level]) * 32 * 16


class Frames(LiveTest):
    def encoded(self, frame, job=PIPE):
        return self.pixlane(f"run {job} --out-type jpeg -o -", stdin=frame).stdout

    def feed(self, view, *frames):
        """Returns once the job has dealt with them: the log's lines come through standard error."""
        lines = []
        for frame in frames:
            view.process.stdin.write(frame)
            lines.append(read_note(view.process, r'\{.*"outputs".*')[0])
        return lines

    def test_a_frame_is_encoded_once_for_all_and_only_while_someone_watches(self):
        view = self.serve(f"{PIPE} --log /dev/stderr -p flip=h")
        first, second = self.feed(view, flat(1), flat(2))
        self.assertIn("hash", first)  # a fault in the stages would show now
        self.assertNotIn("hash", second)
        viewers = [self.watch(view) for _ in range(3)]
        for sequence in range(2, 6):
            self.feed(view, flat(40 * sequence))
            expected = self.encoded(flat(40 * sequence))
            for viewer in viewers:
                self.assertEqual(viewer.read(), (sequence, expected))
        view.await_status(viewers=3, frames_in=6, frames=4, sent=12, skipped=0, width=32, height=16)
        for viewer in viewers:
            viewer.close()
        view.await_status(viewers=0)
        self.assertNotIn("hash", self.feed(view, flat(3))[0])
        report = view.finish()
        self.assertEqual((report["frames_in"], report["outputs"]),
                         (7, [{"output": ANY_PORT, "frames": 4, "dropped": 0}]))

    def test_stages_that_remember_see_every_frame_unwatched(self):
        view = self.serve(f"{PIPE} -p motion=20 -o {ANY_PORT} --when motion", output="m%d.pgm")
        view.process.stdin.write(flat(0) * 3)
        view.await_status(frames_in=3, motion=False)
        view.process.stdin.write(flat(200) * 3)
        view.await_status(frames_in=6, motion=True, frames=0)
        self.assertEqual([output["frames"] for output in view.finish()["outputs"]], [0, 1])

    def test_a_reload_keeps_viewers_or_else_the_port(self):
        def reload(options):
            (self.folder / "job").write_text(f"-i test:bars --in-size 32x16 {options} -o {url}")
            view.process.send_signal(signal.SIGHUP)

        with socket.create_server(("127.0.0.1", 0)) as free:
            url = f"http://127.0.0.1:{free.getsockname()[1]}"
        (self.folder / "job").write_text(f"-i test:bars --in-size 32x16 -p resize=16x8 -o {url}")
        view = View(self.start("run --job job", bufsize=0))
        viewer = self.watch(view)
        viewer.read()
        reload("-p resize=8x8")
        view.await_status(width=8, viewers=1)
        reload("--quality 50")
        wait_until(lambda: viewer.read() is None)
        self.assertEqual(View(view.process).ask("/snapshot").status, 200)

    def test_a_snapshot_is_the_next_frame_and_a_stream_ends_with_the_job(self):
        view = self.serve(PIPE)
        viewer = self.watch(view)
        view.process.stdin.write(flat(10))
        self.assertEqual(viewer.read().sequence, 0)
        asking = view.connect()
        self.addCleanup(asking.close)
        asking.request("GET", "/snapshot?t=1")
        asking.sock.sendall(b"more, which is ignored")
        view.status()
        view.status()
        self.assertEqual(select.select([asking.sock], [], [], 0)[0], [])
        view.process.stdin.write(flat(99))
        answer = asking.getresponse()
        self.assertEqual((answer.headers["Content-Type"], answer.headers["X-Sequence"]),
                         ("image/jpeg", "1"))
        self.assertEqual(answer.read(), self.encoded(flat(99)))
        self.assertEqual(viewer.read().sequence, 1)
        view.finish()
        self.assertIsNone(viewer.read())

    def test_jpeg_is_forwarded_unless_it_must_be_masked(self):
        jpeg = self.encoded(b"", "-i test:scene --in-size 64x48 --frames 1 --quality 33")
        masked = self.encoded(jpeg, "-i - -p box=32x32+0+0")
        for job, expected in ("-i -", jpeg), ("-i - --first box=32x32+0+0", masked):
            view = self.serve(job)
            viewer = self.watch(view)
            view.process.stdin.write(jpeg * 2)
            self.assertEqual(viewer.read().jpeg, expected)

    def test_a_stalled_viewer_skips_to_the_newest_and_costs_the_others_nothing(self):
        noise = random.Random(1).randbytes(256 * 256)
        view = self.serve("-i - --in-format gray --in-size 256x256 --quality 100")
        stalled, eager = self.watch(view, receive_buffer=4096), self.watch(view)
        for sequence in range(20):
            view.process.stdin.write(noise)
            self.assertEqual(eager.read().sequence, sequence)
        got = [stalled.read().sequence]
        while got[-1] != 19:
            got.append(stalled.read().sequence)
        self.assertEqual(got[:-1], list(range(len(got) - 1)))
        self.assertLess(len(got), 8)
        view.await_status(frames=20, sent=20 + len(got), skipped=20 - len(got))

    def test_a_rate_holds_and_a_viewer_need_not_wait_for_it(self):
        view = self.serve(f"{PIPE} --fps 10 --log /dev/stderr --out-fps 2")
        self.feed(view, *[flat(0)] * 12)
        viewer = self.watch(view)
        for count, sequence in (1, 12), (5, 17):
            self.feed(view, *[flat(0)] * count)
            self.assertEqual(viewer.read().sequence, sequence)
        view.await_status(frames_in=18, frames=2)

    def test_a_test_source_plays_in_time_if_it_is_only_watched(self):
        job = "-i test:bars --in-size 32x16 --fps 20 --frames 5"
        self.assertLess(self.serve(job).finish()["fps"], 30)  # five frames span four periods


class Requests(LiveTest):
    def test_what_is_answered_and_what_is_refused(self):
        (self.folder / "secret.txt").write_text("secret")
        view = self.serve(PIPE, output="http://:0")
        self.assertEqual(view.address[0], "127.0.0.1")
        for path, kind in (("/", "text/html; charset=utf-8"), ("/status", "application/json"),
                           ("/stream", "multipart/x-mixed-replace; boundary=frame")):
            answer = view.ask(path, "HEAD", Origin="http://elsewhere.example")
            self.assertEqual((answer.status, answer.headers["Content-Type"]), (200, kind))
            self.assertNotIn("access-control", str(answer.headers).lower())
        for path in "/secret.txt", "/../secret.txt", "/stream/", "/%3Cscript%3E":
            answer = view.ask(path)
            self.assertEqual((answer.status, answer.body),
                             (404, b"The paths are /, /stream, /snapshot and /status.\n"))
        for method in "POST", "PUT", "DELETE", "OPTIONS", "TRACE", "PATCH":
            answer = view.ask("/status", method)
            self.assertEqual((answer.status, answer.headers["Allow"]), (405, "GET, HEAD"))
        for host in "localhost", "LocalHost:9", "127.0.0.1:80", "127.8.9.1", "[::1]:8080", "[::1]":
            self.assertEqual(view.ask("/status", Host=host).status, 200, host)
        for host in ("camera.example", "localhost.example", "127.0.0.1.example:8080", "192.0.2.1",
                     "0.0.0.0", "[::]", "[", "localhost@camera.example"):
            for path in "/", "/stream", "/snapshot", "/status":
                self.assertEqual(view.ask(path, Host=host).status, 403, host)

        for request, expected in (
                (b"GET /status HTTP/1.0\r\n\r\n", rb"HTTP/1.0 200 .*\}\n"),
                (b"HEAD / HTTP/1.0\r\n\r\n", rb"HTTP/1.0 200 .*\r\n\r\n"),
                (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 8000 + b"\r\n\r\n", rb"HTTP/1.1 200 .*"),
                (b"GET / HTTP/1.1\r\nCookie: " + b"x" * 8200 + b"\r\n\r\n", rb"HTTP/1.1 400 .*"),
                (b"POST / HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", rb"HTTP/1.1 413 .*"),
                (b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", rb"HTTP/1.1 405 .*"),
                (b"GET localhost:1 HTTP/1.1\r\n\r\n", rb"HTTP/1.1 404 .*"),
                (b"\x16\x03\x01 no HTTP\r\n\r\n", rb"HTTP/1.1 400 .*"),
                (b"GET /stream HTTP/1.1\r\n\r\n" + b"x" * 20000, rb"HTTP/1.1 200 .*|")):
            with view.open_socket() as client:
                client.sendall(request)
                self.assertRegex(receive_all(client), rb"(?s)\A(%s)\Z" % expected, request[:40])
        view.await_status(viewers=0)
        view.process.stdin.write(flat(0))
        view.finish()

    def test_the_limits_on_viewers_and_connections(self):
        view = self.serve(PIPE)
        viewers = [self.watch(view) for _ in range(16)]
        self.assertEqual(view.ask("/stream").status, 503)
        silent = [self.enterContext(view.open_socket()) for _ in range(16)]
        with view.open_socket() as waiting:
            waiting.sendall(b"GET /status HTTP/1.0\r\n\r\n")
            view.process.stdin.write(flat(0))
            self.assertEqual({viewer.read().sequence for viewer in viewers}, {0})
            self.assertEqual(select.select([waiting], [], [], 0.1)[0], [])
            silent[0].close()
            self.assertIn(b'"viewers": 16', receive_all(waiting))
        view.finish()

    def test_snapshots_that_get_no_frame_leave_room_for_the_status(self):
        view = self.serve(PIPE)
        asking = [self.enterContext(view.open_socket()) for _ in range(32)]
        for client in asking:
            client.sendall(b"GET /snapshot HTTP/1.0\r\n\r\n")
        view.status()
        self.assertLessEqual(len(select.select(asking, [], [], 0)[0]), 8)
        view.process.stdin.write(flat(0))
        self.assertGreaterEqual(sum(b" 200 " in receive_all(each)[:16] for each in asking), 24)

    def test_ipv6(self):
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6")
        view = self.serve(PIPE, output="http://[::1]:0/")
        self.assertEqual(view.ask("/").status, 200)
        self.assertEqual(view.ask("/", Host="camera.example").status, 403)

    def test_no_descriptor_reaches_a_child(self):
        view = self.serve(PIPE)
        self.watch(view)
        ours = [path for path in Path(f"/proc/{view.process.pid}/fd").iterdir()
                if int(path.name) > 2 and not os.readlink(path).startswith("/")]
        self.assertGreaterEqual(len(ours), 5)
        for path in ours:
            flags = (path.parents[1] / "fdinfo" / path.name).read_text().split()[3]
            self.assertTrue(int(flags, 8) & os.O_CLOEXEC, os.readlink(path))


class Addresses(LiveTest):
    def test_a_port_in_use_fails_a_lone_view_and_is_retried_beside_other_outputs(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            url = f"http://127.0.0.1:{taken.getsockname()[1]}"
            job = f"-i test:bars --in-size 32x16 -o {url}"
            self.assertIn(f"{url}: the port is in use", self.pixlane(f"run {job}", status=1).stderr)
            self.pixlane(f"plan {job}")
            self.pixlane(f"tune {job} --backend cpu --threads 1 --budget 0.1")
            process = self.start(f"run --json {PIPE} -o out.raw -o {url}", bufsize=0)
            process.stdin.write(flat(0))
            read_note(process, "the port is in use.*does not fail the job")
        wait_until(lambda: process.stdin.write(flat(0))
                   and select.select([process.stderr], [], [], 0.05)[0])
        view = View(process)
        self.assertEqual(view.ask("/").status, 200)
        process.send_signal(signal.SIGTERM)
        view.finish()

    def test_other_addresses_get_a_note(self):
        """Through plan, which does not listen."""
        for host, public in (("0.0.0.0", True), ("[::]", True), ("192.0.2.1", True), ("", False),
                             ("localhost", False), ("127.0.0.2", False), ("[::1]", False)):
            said = self.pixlane(f"plan -i test:bars --in-size 32x16 -o http://{host}:8080").stderr
            self.assertEqual("anyone who can reach this address can watch" in said, public, host)

    def test_mistakes_are_named(self):
        for output, reason in (("-o http://camera:8080", "'camera' is no IP address"),
                               ("-o http://8080", "'8080' is no IP address"),
                               ("-o http://:65536", "up to 65535"),
                               ("-o http://::1:8080", "[::1]"),
                               ("-o http://:8080/stream", "end it after the port"),
                               ("-o http://me:word@:8080", "no log-in"),
                               ("-o https://:8080", "only URL"),
                               ("--out-type png -o http://:8080", "is JPEG"),
                               ("--no-signal Gone -o a.mjpg", "for a display"),
                               (f"--no-signal {'x' * 201} -o http://:8080", "200 bytes")):
            self.assertIn(reason, self.pixlane(f"plan -i test:bars {output}", status=2).stderr)

    def test_a_fault_in_the_stages_shows_before_anyone_watches(self):
        for others, status in ("", 2), ("--optional", 0), ("-o null:", 0):
            done = self.pixlane(f"run {PIPE} {others} -p crop=64x64+0+0 -o {ANY_PORT}",
                                stdin=flat(0), status=status)
            self.assertIn("reaches outside", str(done.stderr))

    @harness.unsanitised_only
    def test_a_build_without_libevent_says_so(self):
        command = [*harness.EMULATOR, harness.BUILD_DIR / "pixlane-without-http", "run", "-i",
                   "test:bars", "-o", ANY_PORT]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("-DPIXLANE_HTTP=ON", done.stderr)

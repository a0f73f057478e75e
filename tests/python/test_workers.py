"""Threads, and the processes of a data loader."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from package import PackageTest, noise, pixlane

STAGES = "blur=5,resize=200x0,sobel"
LOADER = """
    import multiprocessing, sys, threading, warnings
    import numpy as np, pixlane

    STAGES, BACKEND = "format=gray,blur=3", sys.argv[1]

    def photo(index):
        return np.random.default_rng(index).integers(0, 256, (240, 320, 3), np.uint8)

    def work(pipeline, results):
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            made = [pipeline(photo(1)), pixlane.apply(photo(1), STAGES, backend=BACKEND, threads=2)]
        results.send((made, pipeline.plan.backend, [str(note.message) for note in notes]))

    def keep_busy():
        while not done:
            pipeline(photo(0)), pixlane.apply(photo(0), STAGES, backend=BACKEND, threads=2)

    if __name__ == "__main__":
        pipeline = pixlane.Pipeline(STAGES, backend=BACKEND, threads=2)
        expected, done = pipeline(photo(1)), False
        print("parent", pipeline.plan.backend, pipeline.plan.threads)
        busy = threading.Thread(target=keep_busy, daemon=True)
        busy.start()
        for method in ["fork"] * 5 + ["spawn"]:
            ours, theirs = multiprocessing.Pipe()
            context = multiprocessing.get_context(method)
            worker = context.Process(target=work, args=(pipeline, theirs))
            worker.start()
            theirs.close()
            made, backend, notes = ours.recv()
            worker.join()
            assert worker.exitcode == 0 and all((each == expected).all() for each in made)
            print(method, backend, *notes)
        done = True
        busy.join()
        assert (pipeline(photo(1)) == expected).all()
    """


class Threads(PackageTest):
    def test_the_gil_is_released(self):
        """With no switch forced, another thread can run only while a call has let go."""
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        pipeline, photo = pixlane.Pipeline("median=5", backend="scalar", threads=1), noise(300, 300)
        out, go, ran = pipeline(photo), threading.Event(), []
        self.assertNotEqual(out[-1, -1], 0)
        sys.setswitchinterval(1000)
        for _ in range(200):
            other = threading.Thread(target=lambda: go.wait() and ran.append(out[-1, -1]))
            out[:] = 0
            go.clear()
            other.start()
            go.set()
            pipeline(photo, out=out)
            other.join()
            if not ran[-1]:
                return
        self.fail("no other thread ran before the result was complete")

    def test_threads_share_a_pipeline_and_apply(self):
        photos = [noise(100 + index % 3, 160, 3, seed=index) for index in range(12)]
        expected = [pixlane.Pipeline(STAGES)(photo) for photo in photos]
        shared = pixlane.Pipeline(STAGES, threads=2)

        def work(index):
            photo = photos[index % 12]
            if index % 7 == 0:
                shared.update(STAGES)
            if index % 11 == 0:
                shared.close()
            with self.assertRaisesRegex(pixlane.UsageError, f"'stage{index}'"):
                pixlane.apply(photo, f"stage{index}")
            for got in shared(photo), pixlane.apply(photo, STAGES):
                self.assert_same(got, expected[index % 12])

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(work, range(240)))

    def test_plans_do_not_pile_up(self):
        def threads():
            return len(os.listdir("/proc/self/task"))

        before = threads()
        for width in range(100, 200):
            pixlane.apply(noise(200, width), "blur=3", threads=2)
            pixlane.Pipeline("blur=3", threads=2)(noise(200, width))
        self.assertLessEqual(threads(), before + 8 + 2)  # a joined thread may linger a moment


class Processes(PackageTest):
    def test_workers_of_a_parent_that_is_running_threads(self):
        lines = self.python(LOADER, "cpu").splitlines()
        backend = lines[0].split()[1]
        self.assertEqual(lines,
                         [f"parent {backend} 2", *[f"fork {backend}"] * 5, f"spawn {backend}"])

    def test_workers_of_a_parent_that_is_running_opencl(self):
        parent, *forked, spawned = self.python(LOADER, "opencl", env=self.pocl()).splitlines()
        self.assertEqual((parent.split()[1], spawned), ("opencl", "spawn opencl"))
        for line in forked:
            self.assertRegex(line, "^fork (sse|avx2|neon) .*forked.*The CPU takes over")

    def test_a_child_leaves_its_parents_objects_alone(self):
        self.python("""
            import os, numpy as np, pixlane
            np.arange(64, dtype=np.uint8).tofile("a.raw")
            source = pixlane.Source("a.raw", pixlane.Pipeline("blur=3", threads=2), format="gray",
                                    size=(4, 4))
            next(source)
            if os.fork() == 0:
                try:
                    next(source)
                except pixlane.UsageError:
                    source.close()
                    raise SystemExit(0)
                raise SystemExit(1)
            assert os.wait()[1] == 0 and len(list(source)) == 3
            """)

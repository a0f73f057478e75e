"""Arrays as NumPy saves them."""

import io

import numpy as np

from pictures import FileTest


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def noise(*shape, kind=np.uint8):
    return np.random.default_rng(sum(shape)).integers(0, np.iinfo(kind).max + 1, shape, kind)


class Npy(FileTest):
    def check(self, array, name, frames, expected=None):
        expected = array if expected is None else expected
        self.assertEqual(self.output(npy(array)), expected.tobytes())
        found = self.info(npy(array))
        self.assertEqual([found[key] for key in ("type", "format", "frames", "width", "height")],
                         ["npy", name, frames, 7, 5])

    def test_every_shape(self):
        for shape, name, frames in (((5, 7), "gray", 1), ((5, 7, 1), "gray", 1),
                                    ((5, 7, 3), "rgb24", 1), ((5, 7, 4), "rgba", 1),
                                    ((3, 5, 7), "gray", 3), ((2, 5, 7, 3), "rgb24", 2),
                                    ((2, 1, 5, 7), "gray", 2)):
            self.check(noise(*shape), name, frames)
        planar = noise(2, 3, 5, 7)
        self.check(planar, "rgb24", 2, planar.transpose(0, 2, 3, 1))

    def test_types_and_orders(self):
        deep, colour = noise(5, 7, kind=np.uint16), noise(5, 7, 3, kind=np.uint16)
        self.check(deep, "gray16", 1)
        self.check(deep.astype(">u2"), "gray16", 1, deep)
        self.check(colour, "rgb24", 1, np.rint(colour / 257).astype(np.uint8))
        self.check(deep > 30000, "gray", 1, (deep > 30000) * np.uint8(255))
        self.check(noise(3, 7, 5).T, "rgb24", 1)
        self.check(noise(7, 5, kind=np.uint16).T, "gray16", 1)
        self.assertEqual(self.output(npy(deep, (2, 0)) + npy(deep, (3, 0))), 2 * deep.tobytes())

    def test_a_mosaic(self):
        words = noise(6, 8, kind=np.uint16) >> 4
        job = "--in-format grbg12 -p demosaic"
        self.assertEqual(self.output(npy(words), job),
                         self.output(words.tobytes(), f"{job} --in-size 8x6"))

    def test_what_pixlane_writes_comes_back(self):
        job = "run -i test:scene --in-size 18x10 --frames 3 -p format=rgb24 -o a.npy"
        piped = self.pixlane(f"{job} -p format=rgb24 --out-type npy -o - -p tensor=f32 -o t.npy")
        pixels = np.load(self.folder / "a.npy").tobytes()
        self.assertEqual(self.output(piped.stdout), pixels)
        self.assertEqual(self.pixlane("run -i a.npy -o -").stdout, pixels)
        found = self.pixlane_json("info -i t.npy --json")
        self.assertEqual((found["format"], found["frames"]), ("f32-nchw", 3))
        self.assertIn("tensor", self.pixlane("run -i t.npy -o a.ppm", status=2).stderr)

    def test_a_tensor_from_python_compares_with_a_boards(self):
        for kind in ("f32", "i8", "f32:order=gray"):
            self.pixlane(f"run -i test:scene --in-size 18x10 --frames 1 -p tensor={kind} -o t.npy")
            tensor = np.load(self.folder / "t.npy")[0]
            self.write("same.npy", npy(tensor))
            self.write("other.npy", npy(tensor[:, ::-1]))
            self.pixlane("compare t.npy same.npy")
            report = self.pixlane("compare t.npy other.npy", status=1).stdout
            self.assertIn(b"samples differ", report)
        for shape in (5, 7, 3), (2, 5, 7), (4, 5, 7):
            self.assert_refused(npy(np.zeros(shape, np.float32)), "four axes")

    def test_refusals_name_the_cause(self):
        huge = npy(noise(5, 7)).replace(b"(5, 7), }        ", b"(16000, 16000), }")
        archive = io.BytesIO()
        np.savez(archive, noise(5, 7))
        for data, words in (
                (npy(np.zeros((5, 7))), "astype('uint8')"), (npy(noise(5)), "(5,)"),
                (npy(noise(2, 2, 5, 7)), "(2, 2, 5, 7)"), (npy(noise(0, 5, 7)), "no frame"),
                (npy(noise(7, 5, 2).T), "Fortran"), (npy(noise(5, 7))[:-1], "cut short"),
                (npy(noise(7, 5).T)[:-1], "cut short"), (npy(noise(5, 7))[:40], "header"),
                (huge.replace(b"16000", b"99999"), "32768"), (archive.getvalue(), ".npz")):
            self.assert_refused(data, words)
        self.write("a.npy", huge)
        self.assertIn("found 35", self.pixlane("run -i a.npy -o null:", status=1).stderr)

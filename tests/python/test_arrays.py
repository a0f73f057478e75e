"""Shapes, types and strides, against the command line and OpenCV."""

import ctypes
import itertools
import pickle
import re
import tracemalloc
import warnings

import cv2
import numpy as np
from PIL import Image

from package import PackageTest, noise, pixlane

PIXEL_FORMATS = [name for name in pixlane.formats() if "-n" not in name]


def bytes_taken(call):
    """By NumPy, beyond what stays."""
    call()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def raw_frame(name, width, height):
    layout = pixlane._formats.layout_of_size(pixlane._formats.parse_format(name)[0].code, width,
                                             height)
    return pixlane.Frame(noise(layout.bytes).tobytes(), name, width=width, height=height)


class Shapes(PackageTest):
    def test_every_format_gives_the_command_lines_bytes(self):
        warnings.simplefilter("ignore", pixlane.Note)
        listed = [entry["name"] for entry in self.pixlane_json("list formats --json")["formats"]]
        self.assertEqual(pixlane.formats(), listed)
        for name, (width, height) in itertools.product(PIXEL_FORMATS, [(24, 6), (7, 5)]):
            with self.subTest(f"{width}x{height} {name}"):
                frame = raw_frame(name, width, height)
                self.pixlane(f"run -i - --in-format {name} --in-size {width}x{height} -o same.raw "
                             "-p format=rgb24,flip=h -o rgb.raw", stdin=frame.array.tobytes())
                given = [(frame, None)] + [(frame.array, name)] * (width == 24)
                given += [(frame.planes, name)] * (len(frame.planes) > 1)
                for pixels, format in given:
                    for stages, file in ("", "same.raw"), ("format=rgb24,flip=h", "rgb.raw"):
                        self.assertEqual(pixlane.apply(pixels, stages, format).tobytes(),
                                         (self.folder / file).read_bytes())

    def test_defaults(self):
        for array, name in [(noise(4, 6), "gray"), (noise(4, 6, 1), "gray"),
                            (noise(4, 6, 3), "rgb24"), (noise(4, 6, 4), "rgba"),
                            (noise(4, 6, dtype=np.uint16), "gray16")]:
            frame = pixlane.Pipeline("flip=h").run(array)
            self.assertEqual((frame.format, frame.width, frame.height), (name, 6, 4))
            self.assert_same(np.asarray(frame), array[:, ::-1].squeeze())

    def test_opencv_reads_our_shapes(self):
        rgb = cv2.GaussianBlur(noise(18, 32, 3), (0, 0), 3)
        for name, shape, code in [
                ("nv12", (27, 32), cv2.COLOR_YUV2RGB_NV12),
                ("nv21", (27, 32), cv2.COLOR_YUV2RGB_NV21),
                ("i420", (27, 32), cv2.COLOR_YUV2RGB_I420),
                ("yv12", (27, 32), cv2.COLOR_YUV2RGB_YV12),
                ("yuyv", (18, 32, 2), cv2.COLOR_YUV2RGB_YUYV),
                ("uyvy", (18, 32, 2), cv2.COLOR_YUV2RGB_UYVY),
                ("rgb565", (18, 32, 2), cv2.COLOR_BGR5652RGB),
                ("bgra", (18, 32, 4), cv2.COLOR_BGRA2RGB)]:
            ours = pixlane.apply(rgb, f"format={name}")
            self.assertEqual(ours.shape, shape)
            back = pixlane.apply(ours, "format=rgb24", name).astype(int)
            self.assertLessEqual(abs(cv2.cvtColor(ours, code) - back).max(),
                                 7 if name == "rgb565" else 2, name)

    def test_other_shapes(self):
        for name, size, shape, dtype, planes in [
                ("i422", (8, 3), (6, 8), "u1", [(3, 8), (3, 4), (3, 4)]),
                ("i444", (5, 3), (9, 5), "u1", [(3, 5)] * 3),
                ("nv12", (5, 3), (27,), "u1", [(3, 5), (2, 3, 2)]),
                ("i420", (4, 2), (3, 4), "u1", [(2, 4), (1, 2), (1, 2)]),
                ("yuyv", (5, 3), (3, 6, 2), "u1", [(3, 6, 2)]),
                ("rggb12", (8, 4), (4, 8), "u2", [(4, 8)]),
                ("rggb10p", (8, 4), (4, 10), "u1", [(4, 10)])]:
            frame = raw_frame(name, *size)
            self.assertEqual((frame.array.shape, frame.array.dtype), (shape, dtype))
            self.assertEqual([plane.shape for plane in frame.planes], planes)
            self.assertEqual(b"".join(map(np.ndarray.tobytes, frame.planes)), frame.array.tobytes())

    def test_tensors_are_those_of_npy_files(self):
        photo = noise(5, 7, 3)
        for kind, layout, order in itertools.product(["u8", "i8", "f32"], ["nchw", "nhwc"],
                                                     ["bgr", "gray"]):
            stages = f"tensor={kind}:layout={layout}:order={order}"
            self.pixlane(f"run -i - --in-format rgb24 --in-size 7x5 -p {stages} -o t.npy",
                         stdin=photo.tobytes())
            self.assert_same(pixlane.apply(photo, stages), np.load("t.npy")[0])

    def test_tags_travel_with_a_frame(self):
        yuv = noise(6, 4)
        job = "run -i - --in-format i420 --in-size 4x4 -p format=rgb24 -o -"
        for frame, options in [(pixlane.Frame(yuv, "i420", matrix="709"), "--in-matrix 709"),
                               (pixlane.Frame(yuv, "yuvj420p"), "--in-range full")]:
            passed_on = pickle.loads(pickle.dumps(pixlane.Pipeline().run(frame)))
            self.assertEqual(pixlane.apply(passed_on, "format=rgb24").tobytes(),
                             self.pixlane(f"{job} {options}", stdin=yuv.tobytes()).stdout)
        self.assert_same(pixlane.apply(yuv, "format=rgb24", "yuvj420p"),
                         pixlane.apply(frame, "format=rgb24"))
        deep = pixlane.Frame(np.full((2, 2), 1023 << 6, np.uint16), "gray10", shift=6)
        self.assertEqual(pixlane.apply(deep, "format=gray").min(), 255)

    def test_what_numpy_can_view(self):
        photo, deep = noise(5, 7, 3), noise(5, 7, dtype=np.uint16)
        for same in Image.fromarray(photo), memoryview(photo), np.ma.array(photo):
            self.assert_same(pixlane.apply(same, ""), photo)
        self.assert_same(pixlane.apply(deep.astype(">u2"), ""), deep)


class Strides(PackageTest):
    def test_crops_flipped_rows_and_read_only_arrays_are_not_copied(self):
        big = noise(700, 600, 3)
        big.flags.writeable = False
        nv12 = noise(600, 700)[:, 50:650]
        luma, chroma = noise(500, 600), noise(250, 300, 2)
        for pixels, name in [(big, None), (big[3:-5, 7:-9], None), (big[::-1], None),
                             (big[::-3, 1:], None), (nv12, "nv12"),
                             ((luma[2:, 2:], chroma[1:, 1:]), "nv12")]:
            plain = tuple(map(np.array, pixels)) if isinstance(pixels, tuple) else pixels.copy()
            self.assert_same(pixlane.apply(pixels, "blur=3", name),
                             pixlane.apply(plain, "blur=3", name))
            self.assertLess(bytes_taken(lambda: pixlane.apply(pixels, "resize=8x8", name)), 20000)
        self.assertGreater(bytes_taken(lambda: pixlane.apply(big[:, ::2], "resize=8x8")), 500000)

    def test_any_view_gives_the_bytes_of_its_copy(self):
        random = np.random.default_rng(5)
        warnings.simplefilter("ignore", pixlane.Note)
        for name in PIXEL_FORMATS * 4:
            wanted = raw_frame(name, 8, random.choice([2, 4, 6])).array
            steps = random.choice([1, 1, 1, -1, 2, -2], wanted.ndim)
            room = np.zeros(np.array(wanted.shape) * 2 + 1, wanted.dtype, random.choice(["C", "F"]))
            view = room[tuple(slice(None, None, step) for step in steps)]
            view = view[tuple(slice(size) for size in wanted.shape)]
            view[...] = wanted
            self.assert_same(pixlane.apply(view, "", name), pixlane.apply(wanted, "", name))

    def test_odd_views(self):
        row = noise(1, 9, 3)
        unaligned = np.frombuffer(noise(41), np.uint16, 20, 1).reshape(4, 5)
        for view in (np.broadcast_to(row, (5, 9, 3)), row[0][None], row[:, :1], unaligned,
                     np.lib.stride_tricks.sliding_window_view(noise(12), 5)):
            self.assert_same(pixlane.apply(view, ""), view.copy())

    def test_out_is_filled_in_place(self):
        photo = noise(6, 8, 3)
        for stages, shape, part in [
                ("flip=h", (10, 12, 3), np.s_[7:1:-1, 3:11]),
                ("format=nv12", (9, 12), np.s_[:, 2:10]),
                ("tensor=u8", (2, 3, 8, 9), np.s_[1, :, 1:7, :8])]:
            canvas, expected = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
            out = canvas[part]
            self.assertIs(pixlane.apply(photo, stages, out=out), out)
            expected[part] = pixlane.apply(photo, stages)
            self.assert_same(canvas, expected)


class Mistakes(PackageTest):
    def refused(self, kind, words, *arguments, **options):
        with self.subTest(words), self.assertRaisesRegex(kind, re.escape(words)):
            pixlane.apply(*arguments, **options)

    def test_wrong_arrays(self):
        huge = np.broadcast_to(np.uint8(0), (1 << 32 | 4, 4))
        for kind, words, array, name in [
                (TypeError, "float32", np.zeros((4, 4), np.float32), None),
                (TypeError, "bool", np.zeros((4, 4), bool), None),
                (TypeError, "uint16", noise(4, 4), "gray12"),
                (TypeError, "object", np.zeros((4, 4), object), "gray"),
                (TypeError, "NoneType", None, None), (TypeError, "pixlane.read", "a.jpg", None),
                (TypeError, "one frame", [[1, 2], [3, 4]], None),
                (ValueError, "2 planes", (), "nv12"),
                (ValueError, "(2, 4, 4, 3)", noise(2, 4, 4, 3), None),
                (ValueError, "(3, 8, 8)", noise(3, 8, 8), None),
                (ValueError, "no default", noise(4, 4, 2), None),
                (ValueError, "(H, W, 2)", noise(4, 8), "yuyv"),
                (ValueError, "(H * 1.5, W)", noise(7, 4), "nv12"),
                (ValueError, "(H, W * 10 / 8)", noise(4, 7), "gray10p"),
                (ValueError, "width and height", bytes(16), "gray"),
                (ValueError, "no pixels", noise(0, 4), None),
                (ValueError, "2x2", noise(1, 1), "rggb8"),
                (ValueError, "plane 1", (noise(4, 4), noise(1, 2, 2)), "nv12"),
                (ValueError, "3 planes", (noise(4, 4), noise(2, 2)), "i420"),
                (ValueError, "did you mean", noise(4, 4), "grey16"),
                (ValueError, "not bgr24", pixlane.Frame(noise(4, 4, 3)), "bgr24"),
                (ValueError, "cannot be", huge, None),
                (pixlane.LimitError, "32768", huge[:40000], None),
                (pixlane.LimitError, "limit", np.broadcast_to(np.uint8(0), (32768, 32768)), None)]:
            self.refused(kind, words, array, "", name)

    def test_a_wrong_type_says_what_to_do(self):
        for words, kind, name in [("(array * 255).round()", np.float64, None),
                                  ("(array * 255).round()", np.float32, "gray"),
                                  ("array.astype('uint8')", np.int64, None),
                                  ("array.astype('uint16')", np.int64, "gray12"),
                                  ("array.astype('uint8') * 255", bool, None)]:
            self.refused(TypeError, words, np.zeros((4, 4), kind), "", name)
        with self.assertRaisesRegex(ValueError, "is 48 bytes, not 24"):
            pixlane.Frame(bytes(24), "p010", width=4, height=4)

    def test_pillow_images_are_not_misread(self):
        try:
            from PIL import Image
        except ImportError:
            self.missing("Pillow")
        photo = noise(4, 4, 3)
        self.assert_same(pixlane.apply(Image.fromarray(photo), ""), photo)
        for mode in ("P", "CMYK", "YCbCr", "HSV"):
            self.refused(TypeError, "convert('RGB')", Image.fromarray(photo).convert(mode), "")

    def test_only_an_input_is_advised_to_be_raw(self):
        with self.assertRaisesRegex(pixlane.DataError, "AVI or NumPy; for raw frames"):
            pixlane.read(__file__)
        with self.assertRaisesRegex(pixlane.DataError, "AVI or NumPy$"):
            pixlane.apply(noise(4, 4), f"overlay='{__file__}'")

    def test_wrong_requests_have_the_librarys_reason(self):
        photo = noise(4, 4, 3)
        self.refused(pixlane.UsageError, "did you mean 'resize'", photo, "rezise=2x2")
        self.refused(pixlane.UsageError, "crop", photo, "crop=8x8+0+0")
        self.refused(pixlane.UsageError, "NUL", photo, "blur=3\0,sobel")
        self.refused(TypeError, "str", photo, ["blur=3"])
        self.refused(OSError, "none.png", photo, "overlay=none.png")
        self.refused(pixlane.UnavailableError, "cannot run", photo, "", backend=(
            "sse" if "neon" in self.pixlane_json("--version --json")["cpu_backends"] else "neon"))
        self.refused(ValueError, "threads", photo, "", threads=1 << 32)
        self.refused(ValueError, "256", photo, "", threads=257)

    def test_wrong_outs(self):
        photo = noise(4, 4, 3)
        for kind, words, out in [
                (ValueError, "overlaps", photo), (ValueError, "(4, 4, 3)", noise(4, 3, 3)),
                (TypeError, "uint8", np.zeros((4, 4, 3))), (TypeError, "bytearray", bytearray(48)),
                (ValueError, "read-only", np.broadcast_to(photo[0], (4, 4, 3))),
                (ValueError, "one piece", noise(4, 4, 3)[..., ::-1])]:
            self.refused(kind, words, photo, "flip=h", out=out)
        self.refused(ValueError, "one piece", noise(8, 4, 3), "format=i420",
                     out=noise(12, 8)[:, :4])

    def test_wrong_frames(self):
        for options in [dict(width=5, height=4), dict(width=4), dict(width=-4, height=-4),
                        dict(width=4.0, height=4), dict(matrix="2020"), dict(shift=1 << 32)]:
            with self.assertRaises((ValueError, TypeError)):
                pixlane.Frame(noise(4, 4), **options)
        frame = pixlane.Frame(noise(4, 4))
        frame.array.shape = (2, 8)
        self.refused(ValueError, "(4, 4)", frame, "")

    def test_any_shape_is_an_exception_or_stays_within_its_array(self):
        """The array ends at a page that faults."""
        libc, page = ctypes.CDLL(None), 65536
        memory = np.zeros(3 * page, np.uint8)
        end = 2 * page - memory.ctypes.data % page
        guard = ctypes.c_void_p(memory.ctypes.data + end), ctypes.c_size_t(page)
        self.assertEqual(libc.mprotect(*guard, 0), 0)
        self.addCleanup(lambda: libc.mprotect(*guard, 3) or memory)
        warnings.simplefilter("ignore", pixlane.Note)
        random, taken = np.random.default_rng(7), 0
        for name in [None, *pixlane.formats()] * 40:
            shape = random.choice([0, 1, 2, 3, 4, 5, 6, 10, 12], random.choice([1, 2, 2, 2, 3, 3]))
            dtype = np.dtype(random.choice(["u1", "u1", "<u2", ">u2", "i1", "f4"]))
            array = memory[end - shape.prod() * dtype.itemsize:end].view(dtype).reshape(shape)
            try:
                pixlane.apply(array, "", name)
                taken += 1
            except (pixlane.Error, TypeError):
                pass
        self.assertGreater(taken, 100)

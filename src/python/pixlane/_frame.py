"""Arrays with their meaning, and how the library is pointed at them."""

from __future__ import annotations

import ctypes
from functools import lru_cache
from typing import Any, NamedTuple, Optional, Sequence, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _c
from ._errors import UsageError
from ._formats import (Array, Format, Layout, Shape, guess_format, how_to_convert, layout_of_shape,
                       layout_of_size, parse_format)
from ._results import Mapping, Measures

Pixels = Union[ArrayLike, bytes, bytearray, memoryview, Sequence[Array]]

# Pillow's, whose arrays have the shape of gray, RGB or RGBA but mean something else.
_MISLEADING_MODES = ("P", "CMYK", "YCbCr", "HSV", "LAB")


class Tags(NamedTuple):
    """pxl_desc's, in its order."""

    matrix: int = 0
    range: int = 0
    siting_x: int = 0
    siting_y: int = 0
    chroma: int = 0
    field: int = 0
    shift: int = 0
    max_value: int = 0

    @staticmethod
    def of(desc: _c.pxl_desc) -> Tags:
        return Tags(*(getattr(desc, name) for name in Tags._fields))


def _with_type(array: Array, format: Format) -> Array:
    if array.dtype == format.dtype:
        return array
    if array.dtype == ">u2" and format.dtype == "<u2":
        return array.astype(format.dtype)
    raise TypeError(f"{format.name} is an array of {format.dtype}, not of {array.dtype}"
                    + how_to_convert(array.dtype, str(format.dtype)))


def _take_planes(planes: Sequence[Array], format: Format) -> tuple[Layout, list[Array]]:
    if len(planes) != format.planes or planes[0].ndim != 2:
        raise UsageError(f"{format.name} has {format.planes} planes, and the first is (H, W)")
    layout = layout_of_size(format.code, planes[0].shape[1], planes[0].shape[0])
    for index, (array, plane) in enumerate(zip(planes, layout.planes)):
        if array.shape not in (plane.shape, (plane.shape[0], int(np.prod(plane.shape[1:])))):
            raise UsageError(f"plane {index} of {layout} is {plane.shape}, not {array.shape}")
    return layout, [_with_type(array, format).reshape(plane.shape)
                    for array, plane in zip(planes, layout.planes)]


def _take_sized(array: Array, layout: Layout) -> Array:
    if array.ndim == 1 and array.dtype == np.uint8:
        if array.size != layout.bytes:
            raise UsageError(f"{layout} is {layout.bytes} bytes, not {array.size}")
        array = np.ascontiguousarray(array).view(layout.format.dtype)
    array = _with_type(array, layout.format)
    if array.shape != layout.shape and (array.ndim != 1 or array.nbytes != layout.bytes):
        raise UsageError(f"{layout} is {layout.bytes} bytes in a row, or an array of shape "
                         f"{layout.shape}, not {array.shape}")
    return array.reshape(layout.shape)


class Frame:
    """Pixels with their format and tags. It shares the memory that it is given.

    `pixels` is an array, or a tuple of planes. With `width` and `height` it may be a flat buffer.
    A tag that is None has the format's default. Times are in nanoseconds, 0 if unknown.
    """

    name: Optional[str] = None
    """The file or camera that it came from."""
    measures = Measures()
    """What the stages that made it found."""
    mapping: Optional[Mapping] = None
    """From the input of those stages to this frame; None after a warp that is not affine."""

    def __init__(self, pixels: Pixels, format: Optional[str] = None, *,
                 width: Optional[int] = None, height: Optional[int] = None,
                 matrix: Optional[str] = None, range: Optional[str] = None,
                 siting: tuple[Optional[str], Optional[str]] = (None, None),
                 chroma: Optional[str] = None, field: Optional[str] = None, shift: int = 0,
                 max_value: int = 0, sequence: int = 0, timestamp_ns: int = 0,
                 wall_clock_ns: int = 0) -> None:
        self.sequence, self.timestamp_ns, self.wall_clock_ns = sequence, timestamp_ns, wall_clock_ns
        implied = self._take(pixels, format, width, height)
        self._tags = Tags(
            _c.code_of(matrix, _c.MATRICES, "matrix"),
            _c.code_of(range or implied, _c.RANGES, "range"),
            _c.code_of(siting[0], _c.SITINGS, "siting"),
            _c.code_of(siting[1], _c.SITINGS, "siting"),
            _c.code_of(chroma, _c.CHROMAS, "chroma"), _c.code_of(field, _c.FIELDS, "field"),
            _c.whole(shift, "shift"), _c.whole(max_value, "max_value"))

    def _take(self, pixels: Pixels, name: Optional[str], width: Optional[int],
              height: Optional[int]) -> Optional[str]:
        """Gives the range that the format's name implies."""
        if isinstance(pixels, (tuple, list)):
            if not name or parse_format(name)[0].planes == 1 or not all(
                    isinstance(plane, np.ndarray) for plane in pixels):
                raise TypeError("give one frame as an array, or a tuple of its planes with a "
                                "format that has several")
            format, implied = parse_format(name)
            self._layout, self._arrays = _take_planes(pixels, format)
            if (width or self.width, height or self.height) != (self.width, self.height):
                raise UsageError(f"the planes are {self._layout}, not {width}x{height}")
            return implied
        mode = getattr(pixels, "mode", None)
        if name is None and mode in _MISLEADING_MODES:
            raise TypeError(f"a Pillow image of mode {mode} needs .convert('RGB') first")
        is_buffer = isinstance(pixels, (bytes, bytearray))
        array = np.asarray(memoryview(pixels) if is_buffer else pixels)  # type: ignore[arg-type]
        if array.ndim == 0:
            raise TypeError(f"pixels are an array, not {type(pixels).__name__}; pixlane.read "
                            "gives those of a file")
        format, implied = parse_format(guess_format(array.shape, array.dtype)
                                       if name is None else name)
        if width is None and height is None:
            self._layout = layout_of_shape(format.code, array.shape)
            self._arrays = [_with_type(array, format).reshape(self._layout.shape)]
        elif width is None or height is None:
            raise TypeError("give both width and height, or neither")
        else:
            self._layout = layout_of_size(format.code, width, height)
            self._arrays = [_take_sized(array, self._layout)]
        return implied

    @classmethod
    def _made(cls, array: Array, layout: Layout, tags: Tags, times: _c.pxl_frame) -> Frame:
        frame = cls.__new__(cls)
        frame._arrays, frame._layout, frame._tags = [array], layout, tags
        frame.sequence, frame.timestamp_ns = times.sequence, times.timestamp_ns
        frame.wall_clock_ns = times.wall_clock_ns
        return frame

    @property
    def array(self) -> Array:
        """All the pixels. Planes that were given apart are joined in a copy."""
        if len(self._arrays) == 1:
            return self._arrays[0]
        joined: Array = np.concatenate(self._arrays, axis=None)
        return joined.reshape(self._layout.shape)

    @property
    def planes(self) -> tuple[Array, ...]:
        """Each plane as an array of its own, in the format's order."""
        return tuple(self._layout.split(self.array) if len(self._arrays) == 1 else self._arrays)

    @property
    def format(self) -> str:
        return self._layout.format.name

    @property
    def width(self) -> int:
        return self._layout.width

    @property
    def height(self) -> int:
        return self._layout.height

    @property
    def matrix(self) -> Optional[str]:
        return _c.MATRICES[self._tags.matrix]

    @property
    def range(self) -> Optional[str]:
        return _c.RANGES[self._tags.range]

    @property
    def field(self) -> Optional[str]:
        return _c.FIELDS[self._tags.field]

    @property
    def max_value(self) -> int:
        """The white of deep samples; 0 for the default."""
        return self._tags.max_value

    def __array__(self, dtype: DTypeLike = None, copy: Optional[bool] = None) -> Array:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    def __repr__(self) -> str:
        return f"<pixlane.Frame {self._layout}>"


Picture = Union[Frame, Pixels]


class Template:
    """A layout and tags, as the library takes them."""

    def __init__(self, layout: Layout, tags: Tags) -> None:
        self.layout, self.tags = layout, tags
        desc = _c.pxl_desc(layout.format.code, layout.width, layout.height, *tags)
        self.frame, self.desc = _c.pxl_frame(desc), bytes(desc)
        for index, plane in enumerate(layout.planes):
            self.frame.stride[index] = plane.row_bytes

    def point_at(self, arrays: list[Array], writing: bool = False) -> _c.pxl_frame:
        """A frame over one whole array or over planes, which it keeps alive."""
        layout, whole = self.layout, arrays[0]
        frame = _c.pxl_frame.from_buffer_copy(self.frame)
        shapes = [layout.shape] if len(arrays) == 1 else [plane.shape for plane in layout.planes]
        for array, shape in zip(arrays, shapes):
            if array.dtype != layout.format.dtype:
                raise TypeError(f"{layout} needs {layout.format.dtype}, not {array.dtype}")
            if array.shape != shape:
                raise UsageError(f"{layout} needs an array of shape {shape}, not {array.shape}")
        if len(arrays) == 1 and whole.flags.c_contiguous:
            start, data = whole.ctypes.data, frame.data
            for index, plane in enumerate(layout.planes):
                data[index] = start + plane.offset
        else:
            arrays = layout.split(whole) if len(arrays) == 1 else list(arrays)
            for index, (array, plane) in enumerate(zip(arrays, layout.planes)):
                fits = array[0].flags.c_contiguous and (
                    len(array) == 1 or abs(array.strides[0]) >= plane.row_bytes)
                if writing and not (fits and np.may_share_memory(array, whole)):
                    raise UsageError("out must hold each row of each plane in one piece")
                if not fits:
                    arrays[index] = array = np.ascontiguousarray(array)
                frame.data[index] = array.ctypes.data
                frame.stride[index] = array.strides[0] if len(array) > 1 else plane.row_bytes
        frame.arrays = arrays
        return frame


template_of = lru_cache(maxsize=256)(Template)


@lru_cache(maxsize=256)
def _template_of_array(name: Optional[str], shape: Shape,
                       dtype: np.dtype[Any]) -> Optional[Template]:
    """None unless such an array can be taken as it is."""
    if not shape:
        return None
    format, implied = parse_format(guess_format(shape, dtype) if name is None else name)
    layout = layout_of_shape(format.code, shape)
    if shape != layout.shape or dtype != format.dtype:
        return None
    return template_of(layout, Tags(range=_c.RANGES.index(implied)))


class Input(NamedTuple):
    """A caller's picture. Nothing is copied until the library has accepted its size."""

    template: Template
    arrays: list[Array]
    times: Optional[Frame] = None

    def frame(self) -> _c.pxl_frame:
        frame = self.template.point_at(self.arrays)
        if self.times is not None:
            frame.sequence = _c.whole(self.times.sequence, "sequence", 64)
            frame.timestamp_ns = _nanoseconds(self.times.timestamp_ns)
            frame.wall_clock_ns = _nanoseconds(self.times.wall_clock_ns)
        return frame


def _nanoseconds(time: int) -> int:
    if ctypes.c_int64(time).value != time:
        raise UsageError(f"a time of {time} ns does not fit 64 bits")
    return time


def input_of(picture: Picture, format: Optional[str]) -> Input:
    if type(picture) is np.ndarray:
        template = _template_of_array(format, picture.shape, picture.dtype)
        if template:
            return Input(template, [picture])
    if not isinstance(picture, Frame):
        picture = Frame(picture, format)
    elif format is not None and parse_format(format)[0].name != picture.format:
        raise UsageError(f"the frame is {picture.format}, not {format}")
    return Input(template_of(picture._layout, picture._tags), picture._arrays, picture)

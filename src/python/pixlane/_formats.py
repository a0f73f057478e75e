"""Which array holds a frame of each format. The facts come from the library, not from a table."""

from __future__ import annotations

import ctypes
import itertools
from functools import lru_cache
from typing import Any, NamedTuple, Optional

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._errors import UsageError

Array = NDArray[Any]
Shape = tuple[int, ...]

_SOME_WIDTH = 48  # a whole number of every format's packed groups
_TENSOR_TYPES = {"u8": "u1", "i8": "i1", "f32": "<f4"}


class Format(NamedTuple):
    code: int
    name: str
    dtype: np.dtype[Any]
    planes: int
    cell: tuple[int, int]  # the pixels that share chroma, across and down
    bits: int  # that a pixel takes in the first plane
    channels: int  # elements of a pixel in the first plane; 0 if pixels share bytes
    is_tensor: bool

    @property
    def channels_first(self) -> bool:
        return self.is_tensor and "nchw" in self.name

    def shape(self, width: Any, rows: Any) -> tuple[Any, ...]:
        """Of the first plane, or of a whole tensor."""
        if self.channels_first:
            return self.planes, rows, width
        if self.channels > 1 or self.is_tensor:
            return rows, width, self.channels
        return rows, width


def formats() -> list[str]:
    """The names of all pixel formats."""
    codes = itertools.takewhile(_c.lib.pxl_format_get, itertools.count(1))
    return [format_of_code(code).name for code in codes]


@lru_cache(maxsize=None)
def format_of_code(code: int) -> Format:
    info = _c.lib.pxl_format_get(code).contents
    name = _c.text(info.name)
    is_tensor = _c.FAMILIES[info.family] == "tensor"
    bits = _c.lib.pxl_plane_row_bytes(_c.pxl_desc(code, _SOME_WIDTH, 1), 0) * 8 // _SOME_WIDTH
    if is_tensor:
        dtype = _TENSOR_TYPES[name.partition("-")[0]]
    elif info.depth > 8 and bits % 16 == 0:
        dtype = ">u2" if name.endswith("be") else "<u2"
    else:
        dtype = "u1"
    channels, rest = divmod(bits, 8 * np.dtype(dtype).itemsize)
    return Format(code, name, np.dtype(dtype), info.planes,
                  (1 << info.chroma_shift_x, 1 << info.chroma_shift_y), bits,
                  0 if rest else channels, is_tensor)


@lru_cache(maxsize=256)
def parse_format(name: str) -> tuple[Format, Optional[str]]:
    """The format, and the range if the name implies one."""
    code, implied = _c.c_enum(), _c.c_enum()
    _c.check(_c.lib.pxl_format_parse(_c.encoded(name, "format"), code, implied))
    return format_of_code(code.value), _c.RANGES[implied.value]


class Plane(NamedTuple):
    offset: int  # in bytes, where the planes follow each other
    row_bytes: int
    shape: Shape


class Layout:
    """A frame of one format and size as an array, in OpenCV's shapes."""

    def __init__(self, format: Format, width: int, height: int) -> None:
        self.format, self.width, self.height = format, width, height
        desc, size = _c.pxl_desc(format.code, width, height), ctypes.c_size_t()
        _c.check(_c.lib.pxl_frame_wrap(None, desc, None, 0, 0, size))
        self.bytes = size.value
        self.planes: list[Plane] = []
        offset = 0
        for index in range(format.planes):
            row_bytes = _c.lib.pxl_plane_row_bytes(desc, index)
            rows = _c.lib.pxl_plane_rows(desc, index)
            self.planes.append(Plane(offset, row_bytes, self._plane_shape(index, rows, row_bytes)))
            offset += rows * row_bytes
        self.shape = self._whole_shape()

    def _plane_shape(self, index: int, rows: int, row_bytes: int) -> Shape:
        elements = row_bytes // self.format.dtype.itemsize
        channels = self.format.channels
        if index > 0:
            channels = elements // -(-self.width // self.format.cell[0])
        return (rows, elements // channels, channels) if channels > 1 else (rows, elements)

    def _whole_shape(self) -> Shape:
        format, first = self.format, self.planes[0]
        if format.is_tensor:
            return format.shape(self.width, self.height)
        if format.planes == 1:
            return first.shape
        if self.width % format.cell[0] or self.height % format.cell[1]:
            return (self.bytes // format.dtype.itemsize,)
        return self.bytes // first.row_bytes, self.width

    def split(self, array: Array) -> list[Array]:
        """The planes of an array of `shape`: views, unless its strides rule that out."""
        if self.format.channels_first:
            return list(array)
        if len(self.planes) == 1:
            return [array.reshape(self.planes[0].shape)]
        lines = array if array.ndim == 2 else array[:, None]
        line_bytes = lines.shape[1] * array.itemsize
        planes = []
        for offset, row_bytes, shape in self.planes:
            first, skipped = divmod(offset, line_bytes)
            end = offset + shape[0] * row_bytes
            part = lines[first:-(-end // line_bytes)]
            if skipped or end % line_bytes:  # chroma that begins or ends in the middle of a line
                part = part.reshape(-1)[skipped // array.itemsize:][:int(np.prod(shape))]
            planes.append(part.reshape(shape))
        return planes

    def __reduce__(self) -> tuple[Any, ...]:
        return layout_of_size, (self.format.code, self.width, self.height)

    def __str__(self) -> str:
        return f"{self.width}x{self.height} {self.format.name}"


@lru_cache(maxsize=256, typed=True)
def layout_of_size(code: int, width: int, height: int) -> Layout:
    return Layout(format_of_code(code), _c.whole(width, "width"), _c.whole(height, "height"))


def how_to_convert(dtype: np.dtype[Any], wanted: str = "uint8") -> str:
    """The end of a message about a wrong type. Only the caller knows which value is white."""
    if dtype.kind == "b":
        return f"; give array.astype('{wanted}') * 255"
    if dtype.kind == "f":
        return ("; scale it to the format's levels, as (array * 255).round().clip(0, 255)"
                f".astype('{wanted}') does from 0..1 to 8 bits")
    if dtype.kind in "iu":
        return f"; if its values are the format's levels, give array.astype('{wanted}')"
    return ""


def guess_format(shape: Shape, dtype: np.dtype[Any]) -> str:
    channels = shape[2] if len(shape) == 3 else 1 if len(shape) == 2 else 0
    if dtype.kind != "u" or dtype.itemsize > 2:
        raise TypeError(f"pixels are uint8, or uint16 for deep gray and Bayer, not {dtype}"
                        + how_to_convert(dtype))
    names = {1: "gray", 3: "rgb24", 4: "rgba"} if dtype.itemsize == 1 else {1: "gray16"}
    if channels not in names:
        raise UsageError(f"a {dtype} array of shape {shape} has no default format; give one frame "
                         "as (H, W), or of uint8 as (H, W, 3) or (H, W, 4), or name its format")
    return names[channels]


def _shape_for_people(format: Format) -> str:
    width, rows = "W" if format.channels else f"W * {format.bits} / 8", "H"
    if format.planes > 1 and not format.is_tensor:
        rows = f"H * {1 + 2 / (format.cell[0] * format.cell[1]):g}"
    return "(" + ", ".join(map(str, format.shape(width, rows))) + ")"


@lru_cache(maxsize=256)
def layout_of_shape(code: int, shape: Shape) -> Layout:
    """The layout whose array has this shape, apart from a last axis of 1."""
    format = format_of_code(code)
    wanted = shape[:2] if shape[2:] == (1,) and not format.is_tensor else shape
    if len(wanted) == len(format.shape(0, 0)):
        rows, width = wanted[1:] if format.channels_first else wanted[:2]
        cell = format.cell[0] * format.cell[1]
        if format.planes > 1 and not format.is_tensor:
            rows = rows * cell // (cell + 2)
        layout = layout_of_size(code, width if format.channels else width * 8 // format.bits, rows)
        if layout.shape == wanted:
            return layout
    raise UsageError(f"{format.name} is an array of shape {_shape_for_people(format)}, not {shape};"
                     " for a flat buffer or an odd size, give a Frame its width and height")

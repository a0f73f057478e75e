"""Frames from files, pipes and cameras."""

from __future__ import annotations

import ctypes
import math
import os
import threading
from fractions import Fraction
from typing import Any, Mapping, Optional, Sequence, Union

from . import _c
from ._errors import UsageError
from ._formats import Array, parse_format
from ._frame import Frame
from ._pipeline import Pipeline, pipeline_of
from ._planned import say
from ._waiting import interruptibly

ControlValue = Union[int, str]


def _nanoseconds(seconds: float, what: str) -> int:
    if not 0 <= seconds < 1e9:
        raise UsageError(f"{what} cannot be {seconds} seconds")
    return math.ceil(seconds * 1e9)


def _ratio(fps: float) -> _c.pxl_ratio:
    if not 0 <= fps <= 100000:
        raise UsageError(f"fps is from 0 to 100000, not {fps}")
    rate = Fraction(float(fps)).limit_denominator(10000)
    return _c.pxl_ratio(rate.numerator, rate.denominator) if rate else _c.pxl_ratio()


def _setting(control: str, value: Optional[ControlValue]) -> bytes:
    value = int(value) if isinstance(value, bool) else value
    return _c.encoded(control if value is None else f"{control}={value}", "a control")


def _may_block(name: bytes) -> bool:
    return name == b"-" or name.startswith(b"/dev/") or (
        os.path.exists(name) and not os.path.isfile(name))


class Source:
    """An iterator over the frames of files, a pipe or a camera, each through `stages`.

    `name` is what the command line's -i takes, or a list of those. The keywords are its input and
    camera options, without "in-"; `size` is (width, height). Each frame is upright, owns its
    memory, and has the bytes that `pixlane run` writes. After an exception about one of several
    files, the next frame comes from the next file.
    """

    pipeline: Pipeline
    """The stages, for `update` and for moving points."""

    def __init__(self, name: Union[_c.PathLike, Sequence[_c.PathLike]],
                 stages: Union[str, Pipeline] = "", *, format: Optional[str] = None,
                 size: tuple[int, int] = (0, 0), fps: float = 0, frames: Optional[int] = None,
                 skip: int = 0, every: float = 0, stride: Union[int, Sequence[int]] = 0,
                 rows: int = 0, offset: int = 0,
                 shift: int = 0, matrix: Optional[str] = None, range: Optional[str] = None,
                 field: Optional[str] = None, exif_rotate: bool = True, full_decode: bool = False,
                 input: Optional[int] = None, standard: Optional[str] = None,
                 controls: Optional[Mapping[str, ControlValue]] = None, latest: bool = False,
                 timeout: float = 0, reconnect: bool = False, auto_exposure: float = 0,
                 black_level: int = 0) -> None:
        self.pipeline = pipeline_of(stages)
        listed = [name] if isinstance(name, (str, bytes, os.PathLike)) else name
        names = [_c.encoded_path(each, "the name") for each in listed]
        settings = [_setting(*pair) for pair in (controls or {}).items()]
        notes: list[bytes] = []
        self._notes = notes
        self._wanted = None if frames is None else _c.whole(frames, "frames", 63)
        width, height = size
        given = stride if isinstance(stride, Sequence) else [stride]
        strides = [_c.whole(each, "stride") for each in given]
        if not 1 <= len(strides) <= 3:
            raise UsageError("stride is a number, or one for each of up to three planes")
        options = _c.pxl_source_options(
            width=_c.whole(width, "the width"), height=_c.whole(height, "the height"),
            rate=_ratio(fps), stride=strides[0], chroma_stride=tuple(strides[1:]),
            rows=_c.whole(rows, "rows"),
            offset=_c.whole(offset, "offset", 63), shift=_c.whole(shift, "shift"),
            matrix=_c.code_of(matrix, _c.MATRICES, "matrix"),
            range=_c.code_of(range, _c.RANGES, "range"),
            field=_c.code_of(field, _c.FIELDS, "field"),
            no_exif_rotate=not exif_rotate, skip=_c.whole(skip, "skip", 63),
            every_ns=_nanoseconds(every, "every"), timeout_ns=_nanoseconds(timeout, "timeout"),
            test_frames=self._wanted or 0, max_pixels=self.pipeline._options.max_pixels, max_held=1,
            note=_c.NoteHandler(lambda _, note: notes.append(note)),
            camera=_c.pxl_camera_options(
                select_input=input is not None, input=_c.whole(input or 0, "input"),
                standard=_c.code_of(standard, _c.STANDARDS, "standard"),
                controls=(ctypes.c_char_p * len(settings))(*settings), control_count=len(settings),
                latest=latest, reconnect=reconnect, auto_exposure=auto_exposure,
                black_level=_c.whole(black_level, "black_level")))
        options.mjpeg = str(format).lower() in ("mjpeg", "mjpg", "jpeg")
        if format is not None and not options.mjpeg:
            parsed, implied = parse_format(format)
            options.format, options.range = parsed.code, _c.RANGES.index(range or implied)

        self._full_decode, self._may_block = full_decode, any(map(_may_block, names))
        self._lock = threading.RLock()
        self._given = self._dropped = 0
        self._failed = self._closing = False
        self._latest_name: Optional[bytes] = None
        self._request: tuple[object, _c.pxl_decode_request] = None, _c.pxl_decode_request()
        self._decoder = _c.Owned(_c.lib.pxl_decoder_destroy)
        self._source = _c.Owned(_c.lib.pxl_source_close, needs=options)
        _c.check(_c.lib.pxl_source_open_list((ctypes.c_char_p * len(names))(*names), len(names),
                                             options, self._source.handle))
        self._say_notes()

    def _cancel(self) -> None:
        source, self._closing = self._source, True
        _c.lib.pxl_source_cancel(source.handle)

    def _say_notes(self) -> None:
        while self._notes:
            say(_c.text(self._notes.pop(0)))

    def _refuse_child(self) -> None:
        if self._source.inherited:
            raise UsageError("this source was opened before the process forked; open it in the "
                             "worker that reads it")

    def _decode_request(self, stored: _c.pxl_desc) -> _c.pxl_decode_request:
        key = (self.pipeline.stages, bytes(stored))
        if self._request[0] != key:
            request = _c.pxl_decode_request()
            _c.check(_c.lib.pxl_plan_decode(_c.encoded(key[0], "stages"), stored,
                                            self.pipeline._options.for_library(), request))
            request.divisor = 0 if self._full_decode else request.divisor
            self._request = key, request
        return self._request[1]

    def _decode(self, packet: _c.pxl_packet) -> Optional[_c.pxl_frame]:
        """None for a damaged frame of a stream, which is dropped."""
        if not self._decoder.handle:
            _c.check(_c.lib.pxl_decoder_create(self._decoder.handle))
        request, pixels = self._decode_request(packet.frame.desc), _c.pxl_frame()
        status = _c.lib.pxl_decoder_run(self._decoder.handle, packet, request, pixels)
        _c.check(_c.lib.pxl_source_reject(self._source.handle, packet)
                 if status == _c.DATA else status)
        return None if status else pixels

    def _process(self, packet: _c.pxl_packet) -> Optional[Frame]:
        with self.pipeline._lock:
            pixels = self._decode(packet) if packet.jpeg else packet.frame
            if pixels is None:
                return None
            planned = self.pipeline._planned_for(bytes(pixels.desc))
            # As in a job, each file gets its own white balance, but motion compares across files.
            if packet.name != self._latest_name and not planned.measures().motion:
                planned.reset()
            self._latest_name = packet.name
            frame = planned.run_to_frame(pixels, None)
        frame.name = _c.text(packet.name)
        return frame

    def _next(self) -> Optional[Frame]:
        """None at the end."""
        source, packet = self._source.handle, _c.pxl_packet()
        frame = None
        while frame is None and not self._closing:
            status = _c.lib.pxl_source_next(source, packet)
            if status == _c.END and self._given == 0 and not self._failed:
                _c.check(_c.lib.pxl_source_why_empty(source))
            if status == _c.END or (status and self._closing):
                break
            _c.check(status)
            try:
                frame = self._process(packet)
            finally:
                _c.lib.pxl_source_release(source, packet)
        return frame

    def __iter__(self) -> Source:
        return self

    def __next__(self) -> Frame:
        self._refuse_child()
        with self._lock:
            if self._given == self._wanted:
                raise StopIteration
            try:
                frame = interruptibly(self._next, self._cancel) if self._may_block else self._next()
            except Exception:
                self._failed = True
                raise
            finally:
                self._say_notes()
            if frame is None:
                raise StopIteration
            self._given += 1
            return frame

    @property
    def dropped(self) -> int:
        """How many frames were damaged, or lost because nobody read them in time."""
        source, info = self._source, _c.pxl_source_info()
        if source.handle and not source.inherited:
            _c.lib.pxl_source_get_info(source.handle, info)
            self._dropped = info.dropped
        return self._dropped

    def set(self, control: str, value: Optional[ControlValue] = None) -> None:
        """Sets a camera's control between frames. A button takes no value."""
        self._refuse_child()
        with self._lock:
            camera = _c.lib.pxl_source_camera(self._source.handle)
            if not camera:
                raise UsageError("only an open camera has controls")
            _c.check(_c.lib.pxl_camera_set(camera, _setting(control, value)))

    def close(self) -> None:
        """Ends the frames and frees the camera or file. It ends another thread's wait too."""
        if self._source.inherited:
            return
        self._cancel()
        with self._lock:
            self._dropped = self.dropped
            self._source = _c.Owned(_c.lib.pxl_source_close)
            self._decoder = _c.Owned(_c.lib.pxl_decoder_destroy)

    def __enter__(self) -> Source:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a Source cannot be pickled; open it in the worker that reads it")


def read(name: _c.PathLike, stages: Union[str, Pipeline] = "format=rgb24", **options: Any) -> Array:
    """The first frame of a file or camera through `stages`. The options are those of a Source."""
    with Source(name, stages, **options) as source:
        return next(source).array

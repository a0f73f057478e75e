"""One pxl_pipeline: stages that are planned for one kind of frame. One thread uses it at a time."""

from __future__ import annotations

import ctypes
import inspect
import itertools
import math
import os
import warnings
from typing import Any, NamedTuple, Optional

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._errors import Note, UnavailableError, UsageError
from ._formats import Array, layout_of_size
from ._frame import Frame, Tags, template_of
from ._results import Box, Mapping, Measures, Motion, Plan, Stats

_opencl_user: Optional[int] = None  # the first process of this family that ran on a device
_lost_to_driver: list[_c.pxl_frame] = []  # a hung driver may yet wake and touch these


class Options(NamedTuple):
    backend: str = "auto"
    threads: int = 0
    device: Optional[int] = None
    profile: Optional[_c.PathLike] = None
    max_pixels: int = 0
    no_files: bool = False

    def for_library(self) -> _c.pxl_pipeline_options:
        backend = _c.c_enum()
        _c.check(_c.lib.pxl_backend_parse(_c.encoded(self.backend, "backend"), backend))
        return _c.pxl_pipeline_options(
            backend=backend, threads=_c.whole(self.threads, "threads"),
            cl_device=_c.whole(self.device or 0, "device"),
            profile=None if self.profile is None else _c.encoded_path(self.profile, "profile"),
            max_pixels=_c.whole(self.max_pixels, "max_pixels", 64), no_files=self.no_files)


def say(note: str) -> None:
    """Warns, from the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note, Note, stacklevel=level)


class Planned(_c.Owned):
    def __init__(self, stages: str, desc: bytes, options: Options) -> None:
        """`desc` is the bytes of the input's pxl_desc."""
        global _opencl_user
        super().__init__(_c.lib.pxl_pipeline_destroy)
        self.desc = desc
        try:
            self._create(stages, options)
        except UnavailableError as error:
            if options.backend != "opencl" or _opencl_user in (None, os.getpid()):
                raise
            say(f"{error}. The CPU takes over, with the same bytes")
            self._create(stages, options._replace(backend="cpu"))
        self._measures = _c.lib.pxl_pipeline_measures(self.handle).contents
        self._said: set[str] = set()
        self._take_plan()
        self._on_device = self.plan().device is not None
        if self._on_device:
            _opencl_user = os.getpid()

    def _create(self, stages: str, options: Options) -> None:
        _c.check(_c.lib.pxl_pipeline_create(
            _c.encoded(stages, "stages"), _c.pxl_desc.from_buffer_copy(self.desc),
            options.for_library(), self.handle))

    def _take_plan(self) -> None:
        desc = _c.lib.pxl_pipeline_output(self.handle).contents
        self.output = template_of(layout_of_size(desc.format, desc.width, desc.height),
                                  Tags.of(desc))
        found = _c.lib.pxl_pipeline_mapping(self.handle)
        self.mapping = None if math.isnan(found.xx) else Mapping(
            found.xx, found.xy, found.x0, found.yx, found.yy, found.y0)

    def _notes(self) -> tuple[str, ...]:
        notes = (_c.lib.pxl_pipeline_note(self.handle, index) for index in itertools.count())
        return tuple(map(_c.text, itertools.takewhile(bool, notes)))

    def say_new_notes(self) -> None:
        said, self._said = self._said, set(self._notes())
        for note in sorted(self._said - said):
            say(note)

    def update(self, stages: str) -> None:
        _c.check(_c.lib.pxl_pipeline_update(self.handle, _c.encoded(stages, "stages")))
        self._take_plan()

    def reset(self) -> None:
        _c.check(_c.lib.pxl_pipeline_reset(self.handle))

    def run(self, frame: _c.pxl_frame, out: Optional[Array]) -> Array:
        if out is None:
            out = np.empty(self.output.layout.shape, self.output.layout.format.dtype)
        elif not isinstance(out, np.ndarray):
            raise TypeError(f"out must be an array, not {type(out).__name__}")
        elif not out.flags.writeable:
            raise UsageError("out is read-only")
        result = self.output.point_at([np.asarray(out)], writing=True)
        status = _c.lib.pxl_pipeline_run(self.handle, frame, result)
        if status and _c.lib.pxl_opencl_has_hung():
            _lost_to_driver.extend((frame, result))
        _c.check(status)
        if self._on_device:
            self.say_new_notes()
        return out

    def run_to_frame(self, frame: _c.pxl_frame, out: Optional[Array]) -> Frame:
        made = Frame._made(self.run(frame, out), self.output.layout, self.output.tags, frame)
        made.measures, made.mapping = self.measures(), self.mapping
        return made

    def measures(self) -> Measures:
        found = self._measures
        stats = Stats(found.mean, found.min, found.max, np.frombuffer(
            found.histogram, np.int64).copy()) if found.has_stats else None
        wb = tuple(found.balance) if found.balance[0] else None
        if not found.has_motion:
            return Measures(stats, wb=wb)
        box = Box(found.box.x, found.box.y, found.box.width, found.box.height)
        return Measures(stats, Motion(found.changed, found.motion, box if box.width else None), wb)

    def plan(self) -> Plan:
        plan, layout = _c.pxl_plan(), self.output.layout
        _c.lib.pxl_pipeline_plan(self.handle, plan)
        return Plan(_c.text(_c.lib.pxl_backend_name(plan.backend)), _c.text(plan.device) or None,
                    plan.threads, _c.CHOSEN_BY[plan.chosen_by], _c.text(plan.evidence),
                    layout.format.name, layout.width, layout.height, self._notes())

    def move(self, points: ArrayLike, move_one: Any) -> NDArray[np.float64]:
        moved = np.array(points, np.float64, order="C")
        if moved.size and moved.shape[-1:] != (2,):
            raise UsageError(f"points have x and y on their last axis, not shape {moved.shape}")
        x, y = ctypes.c_double(), ctypes.c_double()
        for point in moved.reshape(-1, 2):
            x.value, y.value = point
            found = math.isfinite(x.value + y.value) and move_one(self.handle, x, y)
            point[:] = (x.value, y.value) if found else math.nan
        return moved

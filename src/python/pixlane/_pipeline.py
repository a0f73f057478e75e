"""Stages for a run of frames."""

from __future__ import annotations

import os
import threading
import weakref
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _c
from ._errors import UsageError
from ._formats import Array, parse_format
from ._frame import Frame, Picture, input_of
from ._planned import Options, Planned
from ._results import Mapping, Measures, Plan


class Pipeline:
    """Stages that are planned on the first frame, and again whenever the size or format changes.

    Stages such as `motion` remember the frames before. Threads that share a pipeline take turns.
    A pickled or forked copy has the same stages and options, and has seen no frame.

    `format` is that of the arrays to come. `backend`, `threads`, `device`, `profile` and
    `max_pixels` are as on the command line. With `no_files`, the stages may name no file.
    """

    def __init__(self, stages: str = "", format: Optional[str] = None, *, backend: str = "auto",
                 threads: int = 0, device: Optional[int] = None,
                 profile: Optional[_c.PathLike] = None, max_pixels: int = 0,
                 no_files: bool = False) -> None:
        options = Options(backend, threads, device, profile, max_pixels, no_files)
        options.for_library()
        _c.check(_c.lib.pxl_stages_check(_c.encoded(stages, "stages")))
        if format is not None:
            parse_format(format)
        self.__setstate__((stages, format, options))

    def __getstate__(self) -> tuple[str, Optional[str], Options]:
        return self._stages, self._format, self._options

    def __setstate__(self, state: tuple[str, Optional[str], Options]) -> None:
        self._stages, self._format, self._options = state
        self._start_afresh()
        _alive.add(self)

    def _start_afresh(self) -> None:
        self._lock = threading.RLock()
        self._planned: Optional[Planned] = None

    def _planned_for(self, desc: bytes) -> Planned:
        planned = self._planned
        if planned is None or planned.desc != desc:
            self._planned = planned = Planned(self._stages, desc, self._options)
            planned.say_new_notes()
        return planned

    def _latest(self) -> Planned:
        if self._planned is None:
            raise UsageError("the pipeline has seen no frame yet; run it on one first")
        return self._planned

    def __call__(self, array: Picture, format: Optional[str] = None, *,
                 out: Optional[Array] = None) -> Array:
        """The result as a new array, or in `out`."""
        given = input_of(array, self._format if format is None else format)
        with self._lock:
            return self._planned_for(given.template.desc).run(given.frame(), out)

    def run(self, array: Picture, format: Optional[str] = None, *,
            out: Optional[Array] = None) -> Frame:
        """The result with its format, tags, measures and mapping."""
        given = input_of(array, self._format if format is None else format)
        with self._lock:
            return self._planned_for(given.template.desc).run_to_frame(given.frame(), out)

    def update(self, stages: str) -> None:
        """Other stages for the next frames. After an exception the pipeline is as it was.

        New values for the same stages are quick, and the stages keep what they remember. Other
        stages, or another size or format of output, are planned afresh.
        """
        with self._lock:
            if self._planned is None:
                _c.check(_c.lib.pxl_stages_check(_c.encoded(stages, "stages")))
                self._stages = stages
                return
            try:
                self._planned.update(stages)
                in_place = True
            except UsageError:
                in_place = False
            if not in_place:
                self._planned = Planned(stages, self._planned.desc, self._options)
            self._stages = stages
            self._planned.say_new_notes()

    def reset(self) -> None:
        """Makes the stages forget the frames so far."""
        with self._lock:
            if self._planned is not None:
                self._planned.reset()

    def close(self) -> None:
        """Gives back the memory and threads now. Another frame would take them again."""
        with self._lock:
            self._planned = None

    @property
    def stages(self) -> str:
        return self._stages

    @property
    def plan(self) -> Plan:
        """How the latest frame ran."""
        with self._lock:
            return self._latest().plan()

    @property
    def measures(self) -> Measures:
        """What `stats` and `motion` found in the latest frame."""
        with self._lock:
            return self._latest().measures()

    @property
    def mapping(self) -> Optional[Mapping]:
        """From input to output; None after a lens, a perspective or a map."""
        with self._lock:
            return self._latest().mapping

    def to_input(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the output, of shape (..., 2), lie in the input; NaN if nowhere."""
        with self._lock:
            return self._latest().move(points, _c.lib.pxl_pipeline_to_input)

    def to_output(self, points: ArrayLike) -> NDArray[np.float64]:
        """Where points of the input, of shape (..., 2), lie in the output; NaN if nowhere."""
        with self._lock:
            return self._latest().move(points, _c.lib.pxl_pipeline_to_output)

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"pixlane.Pipeline({self._stages!r})"


def pipeline_of(stages: str | Pipeline) -> Pipeline:
    return stages if isinstance(stages, Pipeline) else Pipeline(stages)


_alive: weakref.WeakSet[Pipeline] = weakref.WeakSet()


def _after_fork() -> None:
    """The plans' threads stayed in the parent, and so may a thread that held a lock."""
    for pipeline in _alive:
        pipeline._start_afresh()


os.register_at_fork(after_in_child=_after_fork)

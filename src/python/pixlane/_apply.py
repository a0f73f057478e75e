"""Stages for one frame. Planning costs more than a small frame does, so recent plans are kept."""

from __future__ import annotations

import os
import threading
from typing import Optional

from ._errors import Error
from ._formats import Array
from ._frame import Picture, input_of
from ._planned import Options, Planned

_MOST_IDLE = 8
_Key = tuple[str, bytes, str, int]

_lock = threading.Lock()
_idle: list[tuple[_Key, Planned]] = []  # the latest first; one that is running is not here


def _borrow(key: _Key) -> Optional[Planned]:
    with _lock:
        for index, (other, _) in enumerate(_idle):
            if other == key:
                return _idle.pop(index)[1]
    return None


def _give_back(key: _Key, planned: Planned) -> None:
    with _lock:
        _idle.insert(0, (key, planned))
        oldest = _idle[_MOST_IDLE:]
        del _idle[_MOST_IDLE:]
    del oldest  # outside the lock, as it waits for the plan's threads


def forget_plans() -> None:
    with _lock:
        _idle.clear()


def apply(array: Picture, stages: str, format: Optional[str] = None, *,
          out: Optional[Array] = None, backend: str = "auto", threads: int = 0) -> Array:
    """One frame through `stages`, as a new array or in `out`. No earlier call affects the result.

    Without a `format`, (H, W) is gray or gray16, (H, W, 3) is rgb24 and (H, W, 4) is rgba.
    """
    given = input_of(array, format)
    desc = given.template.desc
    key = (stages, desc, backend, threads)
    planned, keep = _borrow(key), True
    if planned is not None:
        planned.reset()
    else:
        try:
            planned = Planned(stages, desc, Options(backend, threads, no_files=True))
        except Error:
            keep = False  # the stages may name a file, which may have changed by the next call
        planned = planned or Planned(stages, desc, Options(backend, threads))
        planned.say_new_notes()
    result = planned.run(given.frame(), out)
    if keep:
        _give_back(key, planned)
    return result


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()
    _idle.clear()


os.register_at_fork(after_in_child=_after_fork)

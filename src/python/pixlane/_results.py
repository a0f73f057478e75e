"""What a pipeline says about itself and about a frame."""

from __future__ import annotations

from typing import NamedTuple, Optional

import numpy as np
from numpy.typing import NDArray


class Mapping(NamedTuple):
    """From the upright input to the output: x' = xx x + xy y + x0 and y' = yx x + yy y + y0.

    The first pixel's centre is (0.5, 0.5).
    """

    xx: float
    xy: float
    x0: float
    yx: float
    yy: float
    y0: float


class Stats(NamedTuple):
    """What a `stats` stage found in the luma. The histogram has 256 counts."""

    mean: float
    min: int
    max: int
    histogram: NDArray[np.int64]


class Box(NamedTuple):
    """A rectangle of pixels, by its top left one."""

    x: int
    y: int
    width: int
    height: int


class Motion(NamedTuple):
    """The fraction of pixels that changed, the stage's verdict, and the bounds of any changes."""

    changed: float
    fired: bool
    box: Optional[Box] = None


class Measures(NamedTuple):
    """Each is None without its stage."""

    stats: Optional[Stats] = None
    motion: Optional[Motion] = None
    wb: Optional[tuple[float, ...]] = None  # the gains of red, green and blue, with wb=auto


class Plan(NamedTuple):
    """How a pipeline runs, and the frames that it makes."""

    backend: str
    device: Optional[str]
    threads: int
    chosen_by: str  # "default", "flag" or "tuning"
    evidence: str
    format: str
    width: int
    height: int
    notes: tuple[str, ...]

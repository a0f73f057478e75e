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


class Motion(NamedTuple):
    """The fraction of pixels that changed, and whether that reached the stage's minimum."""

    changed: float
    fired: bool


class Measures(NamedTuple):
    """Each is None without its stage."""

    stats: Optional[Stats] = None
    motion: Optional[Motion] = None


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

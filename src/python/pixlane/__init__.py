"""Camera frames through a chain of stages, NumPy in and out, with the bytes that a board gives.

    small = pixlane.apply(photo, "resize=640x0,sharpen=0.5")

The stages are those of the command line; `pixlane list stages` describes them.
"""

from . import _c
from ._apply import apply
from ._errors import (DataError, DeviceError, Error, FileError, LimitError, Note, OutOfMemory,
                      Timeout, UnavailableError, UsageError)
from ._formats import formats
from ._frame import Frame
from ._pipeline import Pipeline
from ._results import Box, Mapping, Measures, Motion, Plan, Stats
from ._source import Source, read
from ._tuning import Candidate, Device, Probe, SizeTiming, Sweep, Tuning, probe, tune

__version__: str = _c.text(_c.lib.pxl_version())

__all__ = [
    "apply", "formats", "probe", "read", "tune", "Frame", "Pipeline", "Source",
    "Box", "Mapping", "Measures", "Motion", "Plan", "Stats",
    "Candidate", "Device", "Probe", "SizeTiming", "Sweep", "Tuning",
    "Error", "DataError", "DeviceError", "FileError", "LimitError", "OutOfMemory", "Timeout",
    "UnavailableError", "UsageError", "Note",
]

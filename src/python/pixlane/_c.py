"""The parts of pixlane.h that the package uses. A test compiles them against the header.

ctypes releases the GIL for each call. It also cuts numbers and text short without a word, so what
comes from a caller goes through `whole`, `encoded` or `code_of`.
"""

from __future__ import annotations

import ctypes
import operator
import os
import types
from ctypes import (POINTER, Structure, c_bool, c_char_p, c_double, c_int64, c_size_t, c_ssize_t,
                    c_uint8, c_uint32, c_uint64, c_void_p)
from pathlib import Path
from typing import Any, Optional, Sequence, Union

from . import _errors

c_enum = c_uint32
PathLike = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

# Enums, as words in the order of their values. None is the default.
STATUSES = ("ok", "end", "error-usage", "error-data", "error-io", "error-limit", "error-memory",
            "error-unavailable", "error-device", "error-timeout", "error-closed", "interrupted")
FAMILIES = (None, "gray", "yuv", "rgb", "bayer", "tensor")
MATRICES = (None, "601", "709")
RANGES = (None, "limited", "full")
SITINGS = (None, "start", "centre", "end")
CHROMAS = (None, "nearest", "linear")
FIELDS = (None, "top", "bottom", "seq-top", "seq-bottom")
STANDARDS = (None, "pal", "ntsc")
CHOSEN_BY = ("default", "flag", "tuning")
AIMS = ("time", "cpu")
FLAT_CAUSES = (None, "memory-bound", "launch-bound", "size-ignored")

END, DATA = STATUSES.index("end"), STATUSES.index("error-data")
EXCEPTIONS = {
    "error-usage": _errors.UsageError, "error-data": _errors.DataError,
    "error-io": _errors.FileError, "error-limit": _errors.LimitError,
    "error-memory": _errors.OutOfMemory, "error-unavailable": _errors.UnavailableError,
    "error-device": _errors.DeviceError, "error-timeout": _errors.Timeout,
}


def _fields(*groups: tuple[str, Any]) -> list[tuple[str, Any]]:
    """Each group is names with spaces between them, and their type."""
    return [(name, kind) for names, kind in groups for name in names.split()]


class pxl_format_info(Structure):
    _fields_ = _fields(("name aliases", c_char_p), ("family", c_enum),
                       ("planes depth chroma_shift_x chroma_shift_y", c_uint8))


class pxl_desc(Structure):
    _fields_ = _fields(("format", c_enum), ("width height", c_uint32),
                       ("matrix range siting_x siting_y chroma field", c_enum),
                       ("shift max_value orientation", c_uint32), ("reduced_from", c_uint32 * 4),
                       ("reserved", c_uint32 * 8))


class pxl_frame(Structure):
    _fields_ = _fields(("desc", pxl_desc), ("data", c_void_p * 4), ("stride", c_ssize_t * 4),
                       ("timestamp_ns", c_int64), ("sequence", c_uint64),
                       ("wall_clock_ns", c_int64), ("owner", c_void_p), ("reserved", c_uint64 * 8))


class pxl_accept(Structure):
    _fields_ = _fields(("formats", c_enum * 64), ("matrix range siting", c_enum),
                       ("reserved", c_uint32 * 5))


class pxl_pipeline_options(Structure):
    _fields_ = _fields(("backend", c_enum), ("threads strip_rows", c_uint32),
                       ("copy_input no_fusion", c_bool), ("max_pixels", c_uint64),
                       ("accept", pxl_accept), ("batch", c_uint32), ("overlap tune", c_bool),
                       ("profile", c_char_p), ("cl_device", c_uint32), ("local_size", c_uint32 * 2),
                       ("transfer", c_enum), ("driver_timeout_s", c_double),
                       ("notes_crashes", c_bool), ("room_for_supplied", c_uint64),
                       ("supplied_count", c_uint32), ("no_files", c_bool),
                       ("reserved", c_uint64 * 12))


class pxl_mapping(Structure):
    _fields_ = _fields(("xx xy x0 yx yy y0", c_double))


class pxl_box(Structure):
    _fields_ = _fields(("x y width height", c_uint32))


class pxl_measures(Structure):
    _fields_ = _fields(("has_stats has_motion motion", c_bool), ("changed mean", c_double),
                       ("min max", c_uint32), ("histogram", c_uint64 * 256), ("box", pxl_box),
                       ("balance", c_double * 3), ("reserved", c_uint64 * 11))


class pxl_decode_request(Structure):
    _fields_ = _fields(("divisor", c_uint32), ("luma_only", c_bool), ("reserved", c_uint32 * 6))


class pxl_plan(Structure):
    _fields_ = _fields(("backend chosen_by", c_enum), ("threads strip_rows passes", c_uint32),
                       ("ring_bytes frame_bytes", c_uint64), ("evidence", c_char_p),
                       ("device_failed", c_bool), ("device", c_char_p), ("transfer", c_enum),
                       ("batch", c_uint32), ("upload_bytes readback_bytes device_bytes", c_uint64),
                       ("reserved", c_uint64 * 16))


class pxl_ratio(Structure):
    _fields_ = _fields(("numerator denominator", c_uint32))


class pxl_exposure(Structure):
    _fields_ = _fields(("level", c_double), ("exposure gain", ctypes.c_int32),
                       ("has_level has_exposure has_gain", c_bool),
                       ("reserved", ctypes.c_uint8 * 5))


class pxl_packet(Structure):
    _fields_ = _fields(("frame", pxl_frame), ("jpeg", c_void_p), ("jpeg_bytes", c_size_t),
                       ("name", c_char_p), ("rate aspect", pxl_ratio), ("lone", c_bool),
                       ("loan", c_uint64), ("exposure", pxl_exposure), ("reserved", c_uint64 * 4))


NoteHandler = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
Progress = ctypes.CFUNCTYPE(c_bool, c_void_p, c_char_p)


class pxl_camera_options(Structure):
    _fields_ = _fields(("select_input", c_bool), ("input", c_uint32), ("standard", c_enum),
                       ("controls", POINTER(c_char_p)), ("control_count", c_uint32),
                       ("latest reconnect", c_bool), ("auto_exposure", c_double),
                       ("black_level", c_uint64), ("reserved", c_uint64 * 6))


class pxl_source_options(Structure):
    _fields_ = _fields(("format", c_enum), ("mjpeg", c_bool), ("width height", c_uint32),
                       ("rate", pxl_ratio), ("stride", c_size_t), ("rows", c_uint32),
                       ("offset", c_uint64), ("shift", c_uint32), ("matrix range field", c_enum),
                       ("no_exif_rotate", c_bool), ("skip", c_uint64),
                       ("every_ns timeout_ns", c_int64), ("test_frames max_pixels", c_uint64),
                       ("max_held", c_uint32), ("camera", pxl_camera_options),
                       ("note", NoteHandler), ("note_context", c_void_p),
                       ("chroma_stride", c_uint64 * 2), ("reserved", c_uint64 * 14))


class pxl_source_info(Structure):
    _fields_ = _fields(("kind", c_char_p), ("live", c_bool),
                       ("inputs expected frames dropped", c_uint64), ("reserved", c_uint64 * 8))


class pxl_tune_options(Structure):
    _fields_ = _fields(("budget_s", c_double), ("optimize", c_enum),
                       ("one_device fast_output ordinary_input if_missing isolate", c_bool),
                       ("timeout_s", c_double), ("context", c_void_p), ("progress", Progress),
                       ("consume clock", c_void_p), ("reserved", c_uint64 * 16))


class pxl_size_timing(Structure):
    _fields_ = _fields(("asked got", c_uint32 * 2), ("median_us", c_double), ("failure", c_char_p),
                       ("reserved", c_uint64 * 4))


class pxl_sweep(Structure):
    _fields_ = _fields(("kernel stage", c_char_p), ("global_size", c_uint32 * 2),
                       ("group_limit preferred_multiple", c_uint32), ("verdict cause", c_enum),
                       ("best", c_uint32 * 2), ("slowest_over_fastest noise", c_double),
                       ("rounds", c_uint32), ("wall_clock", c_bool), ("size_count", c_uint32),
                       ("sizes", POINTER(pxl_size_timing)), ("reserved", c_uint64 * 8))


class pxl_probed_device(Structure):
    _fields_ = _fields(("index", c_uint32), ("name driver failure", c_char_p),
                       ("verdict cause", c_enum), ("best", c_uint32 * 2),
                       ("slowest_over_fastest launch_us", c_double), ("job_failure", c_char_p),
                       ("sweep_count", c_uint32), ("sweeps", POINTER(pxl_sweep)),
                       ("reserved", c_uint64 * 8))


class pxl_probe_report(Structure):
    _fields_ = _fields(("cpu", c_char_p), ("cores", c_uint32), ("simulated", c_bool),
                       ("failure", c_char_p), ("device_count", c_uint32),
                       ("devices", POINTER(pxl_probed_device)), ("reserved", c_uint64 * 8))


class pxl_candidate(Structure):
    _fields_ = _fields(("backend", c_enum), ("settings", c_char_p), ("is_default", c_bool),
                       ("median_ms cpu_ms", c_double), ("rejected", c_char_p),
                       ("reserved", c_uint64 * 8))


class pxl_tune_report(Structure):
    _fields_ = _fields(("job evidence profile", c_char_p), ("simulated", c_bool),
                       ("seconds", c_double), ("candidate_count", c_uint32),
                       ("candidates", POINTER(pxl_candidate)), ("note_count", c_uint32),
                       ("notes", POINTER(c_char_p)), ("reserved", c_uint64 * 8))


_handle, _new_handle = c_void_p, POINTER(c_void_p)
_desc, _frame, _packet = POINTER(pxl_desc), POINTER(pxl_frame), POINTER(pxl_packet)
_options, _request = POINTER(pxl_pipeline_options), POINTER(pxl_decode_request)
_measuring = (c_char_p, _frame, _options, POINTER(pxl_tune_options))

# The result, then the arguments.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "pxl_version": (c_char_p,),
    "pxl_reason": (c_char_p,),
    "pxl_format_get": (POINTER(pxl_format_info), c_enum),
    "pxl_format_parse": (c_enum, c_char_p, POINTER(c_enum), POINTER(c_enum)),
    "pxl_plane_row_bytes": (c_size_t, _desc, c_uint32),
    "pxl_plane_rows": (c_uint32, _desc, c_uint32),
    "pxl_frame_wrap": (c_enum, _frame, _desc, c_void_p, c_size_t, c_uint32, POINTER(c_size_t)),
    "pxl_stages_check": (c_enum, c_char_p),
    "pxl_backend_name": (c_char_p, c_enum),
    "pxl_backend_parse": (c_enum, c_char_p, POINTER(c_enum)),
    "pxl_opencl_has_hung": (c_bool,),
    "pxl_pipeline_create": (c_enum, c_char_p, _desc, _options, _new_handle),
    "pxl_pipeline_destroy": (None, _handle),
    "pxl_pipeline_output": (_desc, _handle),
    "pxl_pipeline_run": (c_enum, _handle, _frame, _frame),
    "pxl_pipeline_update": (c_enum, _handle, c_char_p),
    "pxl_pipeline_reset": (c_enum, _handle),
    "pxl_pipeline_mapping": (pxl_mapping, _handle),
    "pxl_pipeline_to_input": (c_bool, _handle, POINTER(c_double), POINTER(c_double)),
    "pxl_pipeline_to_output": (c_bool, _handle, POINTER(c_double), POINTER(c_double)),
    "pxl_pipeline_measures": (POINTER(pxl_measures), _handle),
    "pxl_pipeline_plan": (None, _handle, POINTER(pxl_plan)),
    "pxl_pipeline_note": (c_char_p, _handle, c_uint32),
    "pxl_plan_decode": (c_enum, c_char_p, _desc, _options, _request),
    "pxl_source_open_list": (c_enum, POINTER(c_char_p), c_size_t, POINTER(pxl_source_options),
                             _new_handle),
    "pxl_source_close": (None, _handle),
    "pxl_source_next": (c_enum, _handle, _packet),
    "pxl_source_release": (None, _handle, _packet),
    "pxl_source_reject": (c_enum, _handle, _packet),
    "pxl_source_why_empty": (c_enum, _handle),
    "pxl_source_cancel": (None, _handle),
    "pxl_source_get_info": (None, _handle, POINTER(pxl_source_info)),
    "pxl_source_camera": (_handle, _handle),
    "pxl_camera_set": (c_enum, _handle, c_char_p),
    "pxl_decoder_create": (c_enum, _new_handle),
    "pxl_decoder_destroy": (None, _handle),
    "pxl_decoder_run": (c_enum, _handle, _packet, _request, _frame),
    "pxl_verdict_name": (c_char_p, c_enum),
    "pxl_probe": (c_enum, *_measuring, POINTER(POINTER(pxl_probe_report))),
    "pxl_probe_report_free": (None, POINTER(pxl_probe_report)),
    "pxl_tune": (c_enum, *_measuring, POINTER(POINTER(pxl_tune_report))),
    "pxl_tune_report_free": (None, POINTER(pxl_tune_report)),
}


def _load() -> types.SimpleNamespace:
    path = Path(__file__).with_name("libpixlane.so")
    if not path.exists():
        raise ImportError(f"{path} is missing; in a checkout, run 'pip install .', or build and "
                          "put build/desktop/python on PYTHONPATH")
    library = ctypes.CDLL(str(path))
    functions = {name: library[name] for name in FUNCTIONS}
    for name, (result, *arguments) in FUNCTIONS.items():
        functions[name].restype, functions[name].argtypes = result, arguments
    return types.SimpleNamespace(**functions)


lib = _load()


def text(string: Optional[bytes]) -> str:
    return os.fsdecode(string or b"")


def check(status: int) -> None:
    """Call it on the thread that got the status, since the reason is the thread's own."""
    if status:
        name = STATUSES[status] if status < len(STATUSES) else ""
        raise EXCEPTIONS.get(name, _errors.Error)(text(lib.pxl_reason()))


def encoded(value: object, what: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}")
    return encoded_path(value, what)


def encoded_path(value: PathLike, what: str) -> bytes:
    string = os.fsencode(value)
    if b"\0" in string:
        raise _errors.UsageError(f"{what} must not hold a NUL character")
    return string


def whole(value: int, what: str, bits: int = 32) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be a whole number, not {value!r}") from None
    if not 0 <= number < 1 << bits:
        raise _errors.UsageError(f"{what} cannot be {number}")
    return number


def code_of(word: Optional[str], words: Sequence[Optional[str]], what: str) -> int:
    if word not in words:
        raise _errors.UsageError(
            f"{what} takes {' or '.join(repr(each) for each in words if each)}, not {word!r}")
    return words.index(word)


class Owned:
    """An object of the library, which ends with its last reference.

    A forked child has the memory of its parent's objects but not their threads, and leaves them be.
    """

    def __init__(self, destroy: Any, needs: object = None) -> None:
        """`needs` is kept alive for as long, as a callback must be."""
        self.handle, self._needs = c_void_p(), needs
        self._destroy, self._getpid, self._pid = destroy, os.getpid, os.getpid()

    @property
    def inherited(self) -> bool:
        return self._getpid() != self._pid

    def __del__(self) -> None:
        if not self.inherited:
            self._destroy(self.handle)

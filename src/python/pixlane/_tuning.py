"""The probe and the tuner."""

from __future__ import annotations

import ctypes
import threading
from typing import Any, NamedTuple, Optional, Union

from . import _c
from ._apply import forget_plans
from ._errors import UsageError
from ._frame import Picture, input_of
from ._pipeline import Pipeline, pipeline_of
from ._waiting import interruptibly

Size = tuple[int, int]


class SizeTiming(NamedTuple):
    """One local size; None leaves the choice to the driver. The time is 0 if it was not timed."""

    asked: Optional[Size]
    median_us: float
    failure: Optional[str]


class Sweep(NamedTuple):
    """One kernel at many local sizes. `stage` is None for the probe's own kernels."""

    kernel: str
    stage: Optional[str]
    verdict: str
    best: Optional[Size]
    slowest_over_fastest: float
    sizes: tuple[SizeTiming, ...]


class Device(NamedTuple):
    """`verdict` says whether local size matters: "matters", "no-effect" or "inconclusive"."""

    number: int
    name: str
    driver: str
    failure: Optional[str]
    verdict: str
    cause: Optional[str]  # why it has no effect
    best: Optional[Size]
    slowest_over_fastest: float
    launch_us: float
    job_failure: Optional[str]
    sweeps: tuple[Sweep, ...]


class Probe(NamedTuple):
    """`failure` says why there is no device."""

    cpu: str
    cores: int
    failure: Optional[str]
    devices: tuple[Device, ...]


class Candidate(NamedTuple):
    """One way to run the stages. The times are for a frame, and 0 if it was not timed."""

    backend: str
    settings: str
    is_default: bool
    median_ms: float
    cpu_ms: float
    rejected: Optional[str]


class Tuning(NamedTuple):
    """The chosen candidate comes first. `profile` is the file that has it, if any."""

    job: str
    evidence: str
    profile: Optional[str]
    seconds: float
    candidates: tuple[Candidate, ...]
    notes: tuple[str, ...]


def _size(pair: Any) -> Optional[Size]:
    return (pair[0], pair[1]) if pair[0] else None


def _verdict(code: int) -> str:
    return _c.text(_c.lib.pxl_verdict_name(code))


def _sweep(sweep: _c.pxl_sweep) -> Sweep:
    sizes = tuple(SizeTiming(_size(size.asked), size.median_us, _c.text(size.failure) or None)
                  for size in sweep.sizes[:sweep.size_count])
    return Sweep(_c.text(sweep.kernel), _c.text(sweep.stage) or None, _verdict(sweep.verdict),
                 _size(sweep.best), sweep.slowest_over_fastest, sizes)


def _device(device: _c.pxl_probed_device) -> Device:
    return Device(device.index, _c.text(device.name), _c.text(device.driver),
                  _c.text(device.failure) or None, _verdict(device.verdict),
                  _c.FLAT_CAUSES[device.cause], _size(device.best), device.slowest_over_fastest,
                  device.launch_us, _c.text(device.job_failure) or None,
                  tuple(map(_sweep, device.sweeps[:device.sweep_count])))


def _candidate(candidate: _c.pxl_candidate) -> Candidate:
    return Candidate(_c.text(_c.lib.pxl_backend_name(candidate.backend)),
                     _c.text(candidate.settings), candidate.is_default, candidate.median_ms,
                     candidate.cpu_ms, _c.text(candidate.rejected) or None)


def _measure(function: Any, report: Any, array: Optional[Picture], pipeline: Pipeline,
             format: Optional[str], budget: float, optimize: str = "time") -> None:
    """It measures in a child process where it can, so that no driver is left in this one."""
    if not 0 < budget <= 24 * 3600:
        raise UsageError(f"the budget is above 0 and up to a day, not {budget} seconds")
    sample = None if array is None else input_of(array, format or pipeline._format).frame()
    cancelled = threading.Event()
    options = _c.pxl_tune_options(
        budget_s=budget, optimize=_c.code_of(optimize, _c.AIMS, "optimize"),
        one_device=pipeline._options.device is not None, ordinary_input=True, isolate=True,
        progress=_c.Progress(lambda context, doing: not cancelled.is_set()))
    arguments = _c.encoded(pipeline.stages, "stages"), sample, pipeline._options.for_library()
    interruptibly(lambda: _c.check(function(*arguments, options, report)), cancelled.set)


def probe(array: Optional[Picture] = None, stages: Union[str, Pipeline] = "",
          format: Optional[str] = None, *, budget: float = 10) -> Probe:
    """Whether local size matters on each OpenCL device, in `budget` seconds for each.

    With a frame, the kernels of `stages` are swept too. A machine without OpenCL is no exception.
    """
    pipeline, report = pipeline_of(stages), ctypes.POINTER(_c.pxl_probe_report)()
    if pipeline.stages and array is None:
        raise UsageError("probing stages needs a frame like those that they will get")
    try:
        _measure(_c.lib.pxl_probe, report, array, pipeline, format, budget)
        found = report.contents
        return Probe(_c.text(found.cpu), found.cores, _c.text(found.failure) or None,
                     tuple(map(_device, found.devices[:found.device_count])))
    finally:
        _c.lib.pxl_probe_report_free(report)


def tune(array: Picture, stages: Union[str, Pipeline], format: Optional[str] = None, *,
         budget: float = 30, optimize: str = "time") -> Tuning:
    """Times the ways to run `stages` on frames like this one, and saves the best in the profile.

    Plans follow it from now on. Of a Pipeline, the options hold, and the next frame plans afresh.
    """
    pipeline, report = pipeline_of(stages), ctypes.POINTER(_c.pxl_tune_report)()
    try:
        _measure(_c.lib.pxl_tune, report, array, pipeline, format, budget, optimize)
        forget_plans()
        pipeline.close()
        found = report.contents
        candidates = found.candidates[:found.candidate_count]
        return Tuning(_c.text(found.job), _c.text(found.evidence), _c.text(found.profile) or None,
                      found.seconds, tuple(map(_candidate, candidates)),
                      tuple(map(_c.text, found.notes[:found.note_count])))
    finally:
        _c.lib.pxl_tune_report_free(report)

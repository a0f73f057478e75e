"""The library's statuses as exceptions. Each one's text is the library's reason."""


class Error(Exception):
    """Any failure of pixlane."""


class UsageError(Error, ValueError):
    """Wrong stage text, option or shape."""


class DataError(Error, ValueError):
    """Damaged or unsupported input."""


class FileError(Error, OSError):
    """A file, pipe or camera failed."""


class LimitError(Error, ValueError):
    """Past a documented limit."""


class OutOfMemory(Error, MemoryError):
    """Out of memory or threads."""


class UnavailableError(Error):
    """The back end is not in this build or on this machine."""


class DeviceError(Error):
    """The OpenCL device failed."""


class Timeout(Error, TimeoutError):
    """No frame arrived in time."""


class Note(UserWarning):
    """Something that is no failure, but that a person should hear of."""

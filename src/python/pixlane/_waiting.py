"""Long calls of the library that Ctrl-C can end."""

from __future__ import annotations

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, TypeVar

T = TypeVar("T")


def interruptibly(call: Callable[[], T], cancel: Callable[[], object]) -> T:
    """Python hears signals only on its main thread, and only outside C: so the call runs on
    another. If a signal's handler raises, `cancel` must make the call return."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    with ThreadPoolExecutor(1) as helper:
        try:
            future = helper.submit(call)
            future.exception()
        except BaseException:
            cancel()
            raise
    return future.result()

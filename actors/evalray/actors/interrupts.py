"""Ctrl-C at a moment of our choosing, so that it cannot fall between a report and its commit."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """Yields a function that raises KeyboardInterrupt if one is waiting. A second one is raised at once."""
    waiting = False

    def defer(*_: object) -> None:
        nonlocal waiting
        check()
        waiting = True

    def check() -> None:
        if waiting:
            raise KeyboardInterrupt

    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    taken = [number for number in signals if signal.getsignal(number) is signal.default_int_handler]
    for number in taken:
        signal.signal(number, defer)
    try:
        yield check
    finally:
        for number in taken:
            signal.signal(number, signal.default_int_handler)
    check()

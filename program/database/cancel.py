"""Stop a running statement when its question is cancelled or its time is up."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context

from sorgu.errors import CancelledError
from sorgu.progress import checkpoint

_POLL_SECONDS = 0.05


def is_cancelled() -> bool:
    try:
        checkpoint()
    except CancelledError:
        return True
    return False


@contextmanager
def on_timeout(seconds: float, interrupt: Callable[[], object]) -> Iterator[None]:
    """Call `interrupt` from another thread if this block takes longer than `seconds`."""
    timer = threading.Timer(seconds, interrupt)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


@contextmanager
def on_cancel(interrupt: Callable[[], object]) -> Iterator[None]:
    """Call `interrupt` from another thread if the question is cancelled inside this block."""
    finished = threading.Event()

    def watch() -> None:
        # Called again and again, since it is lost if it comes between two statements.
        while not finished.wait(_POLL_SECONDS):
            if is_cancelled():
                with suppress(Exception):  # the time limit will stop the statement instead
                    interrupt()

    watcher = threading.Thread(target=copy_context().run, args=(watch,), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()  # or it might interrupt the connection's next user

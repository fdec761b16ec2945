"""The test's contact with its user: what it prints, and the signals that stop it."""

import contextlib
import signal
import threading

stop = threading.Event()


class Failed(Exception):
    """The test cannot pass. The text says why."""


class Interrupted(Exception):
    """A signal has asked the test to stop."""


def say(text: str) -> None:
    # The cleanup must go on when the terminal or the pipe has closed.
    with contextlib.suppress(OSError):
        print(text, flush=True)


def defer_signals() -> None:
    """From now on a signal only sets `stop`, so that none falls between making a resource and noting its ID."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())


def check_stop() -> None:
    if stop.is_set():
        raise Interrupted

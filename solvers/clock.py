"""When a solver must stop and give the best roster that it has."""

import math
import time

from engine.errors import InputError


class Clock:
    """Runs out after ``seconds``, or when stopped. A solver still goes on until it has one legal roster."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not seconds >= 0:
            raise InputError(f"The time limit is {seconds}. Give a number of seconds, 0 or more.")
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds

    def stop(self) -> None:
        self._deadline = -math.inf

    @property
    def has_run_out(self) -> bool:
        return time.monotonic() >= self._deadline

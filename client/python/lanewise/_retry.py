"""Deadlines, and the waits between attempts."""

import numbers
import random
import time
from typing import Any

from ._errors import DeadlineExceeded, Unavailable, option_error

_FIRST_WAIT = 0.05
_LONGEST_WAIT = 1.0
# Clocks overflow on far deadlines, so anything beyond a year is none.
_FOREVER = 365 * 86400

# Not the module's own generator: that would disturb a program that has seeded it.
_jitter = random.SystemRandom()


def checked_timeout(timeout: Any) -> float:
    if not isinstance(timeout, (float, int, numbers.Real)):
        raise option_error("timeout", "a number of seconds")
    if not float(timeout) >= 0:
        raise ValueError(f"timeout must be zero or more seconds, not {timeout}")
    return float(timeout)


class Budget:
    """The time and the retries that one call has left."""

    def __init__(self, timeout: float, retries: int) -> None:
        self._timeout = timeout
        self._end = time.monotonic() + timeout
        self._retries = retries
        self._failures = 0

    def expired(self) -> DeadlineExceeded:
        return DeadlineExceeded(f"no reply within {self._timeout:g} s")

    def seconds(self) -> float | None:
        """The time left. Raises if there is none."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise self.expired()
        return left if left < _FOREVER else None

    def progressed(self) -> None:
        self._failures = 0

    def wait_after(self, error: Unavailable) -> float | None:
        """The seconds until the next attempt, or None to give up."""
        backoff = min(_FIRST_WAIT * 2 ** min(self._failures, 16), _LONGEST_WAIT)
        wait = max(error.retry_after, backoff / 2) + _jitter.uniform(0, backoff / 2)
        self._failures += 1
        return (
            wait
            if self._failures <= self._retries and time.monotonic() + wait < self._end
            else None
        )

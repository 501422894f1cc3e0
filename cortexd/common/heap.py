"""Hands freed memory back to the system. glibc would keep what a burst of work once needed."""

import ctypes
from contextlib import suppress


def trim() -> None:
    with suppress(AttributeError):  # other C libraries have no such call
        ctypes.CDLL(None).malloc_trim(0)

"""Hands freed memory back to the system. glibc would keep what a burst of work once needed."""

import ctypes
from contextlib import suppress

_M_ARENA_MAX = -8


def share_among_threads() -> None:
    """Has all threads allocate from one heap, since `trim` cannot shorten the others."""
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def trim() -> None:
    with suppress(AttributeError):  # other C libraries have no such call
        ctypes.CDLL(None).malloc_trim(0)

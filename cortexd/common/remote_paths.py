"""Tracks whether a caller's paths are on this machine. Paths of another are only names, and are never looked up."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_REMOTE = ContextVar("is_remote", default=False)


@contextmanager
def paths_are(*, remote: bool) -> Iterator[None]:
    token = _IS_REMOTE.set(remote)
    try:
        yield
    finally:
        _IS_REMOTE.reset(token)


def is_local() -> bool:
    return not _IS_REMOTE.get()


def resolved(path: str) -> str:
    return os.path.realpath(path) if is_local() else "/" + os.path.normpath(path).lstrip("/")

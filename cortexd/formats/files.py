"""Reads a file that may have turned into anything since it was listed."""

import hashlib
import io
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from cortexd.common.decoding import decode
from cortexd.text.outline import SkipFileError, too_large, unreadable

SETTLED_NANOSECONDS = 2_000_000_000


def is_settled(info: os.stat_result) -> bool:
    """Whether a file's times can be trusted. One that was just written may change again within the same tick."""
    return abs(time.time_ns() - info.st_ctime_ns) > SETTLED_NANOSECONDS


def stamp(info: os.stat_result) -> str:
    return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


def check_regular(info: os.stat_result) -> None:
    if stat.S_ISLNK(info.st_mode):
        raise SkipFileError("symbolic link: watch its target instead")
    if not stat.S_ISREG(info.st_mode):
        raise SkipFileError("not a regular file (a pipe, socket or device)")


def check_size(info: os.stat_result, megabytes: float, setting: str) -> None:
    if info.st_size > megabytes * 2**20:
        raise too_large(f"{info.st_size / 2**20:.3g} MB, and mining.{setting} is {megabytes:g}")


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    """Opens a regular file, never following a link or waiting on a pipe. Raises FileNotFoundError if it is gone."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY)
    try:
        check_regular(os.fstat(descriptor))
        with open(descriptor, "rb", closefd=False) as file:
            yield file
    finally:
        os.close(descriptor)


def digest(file: BinaryIO) -> str:
    return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()


def reason_for(error: OSError) -> str:
    return str(unreadable(error.strerror or str(error)))


def text_in(content: bytes) -> str:
    if (text := decode(content)) is None:
        raise SkipFileError("binary file")
    return text


def read_small_text(path: str) -> str:
    """A helper file such as .gitignore, or nothing if it cannot be read."""
    try:
        with opened(os.path.realpath(path)) as file:
            content = file.read(2**20 + 1)
    except (OSError, SkipFileError):
        return ""
    # To git an ignore file is bytes, so its rules hold also where a part of it is not text.
    return "" if len(content) > 2**20 else decode(content) or os.fsdecode(content)

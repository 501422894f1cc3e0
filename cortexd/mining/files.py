"""Reads a file that may have turned into anything since it was listed."""

import os
import stat
import time

from cortexd.mining.readers.base import SkipFileError

UNREADABLE = "unreadable"
TOO_LARGE = "too large"
SETTLED_NANOSECONDS = 2_000_000_000


def unreadable(error: OSError) -> str:
    return f"{UNREADABLE}: {error.strerror}"


def is_settled(info: os.stat_result) -> bool:
    """A file that was written just now may change again without its times changing, so its stat proves nothing."""
    return abs(time.time_ns() - info.st_ctime_ns) > SETTLED_NANOSECONDS


def check_readable(info: os.stat_result, max_bytes: int) -> None:
    if stat.S_ISLNK(info.st_mode):
        raise SkipFileError("symbolic link: watch its target instead")
    if not stat.S_ISREG(info.st_mode):
        raise SkipFileError("not a regular file (a pipe, socket or device)")
    if info.st_size > max_bytes:
        size, limit = info.st_size / 2**20, max_bytes / 2**20
        raise SkipFileError(f"{TOO_LARGE}: {size:.3g} MB, and mining.max_file_mb is {limit:.3g}")


def read_bytes(path: str, max_bytes: int) -> tuple[bytes, os.stat_result]:
    """Never follows a link or waits on a pipe. A file that is gone raises FileNotFoundError."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW | os.O_NOCTTY)
        try:
            info = os.fstat(descriptor)
            check_readable(info, max_bytes)
            with open(descriptor, "rb", closefd=False) as file:
                return file.read(min(info.st_size + 4096, max_bytes)), info
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise SkipFileError(unreadable(error)) from error


def read_small_text(path: str) -> str:
    """A helper file such as .gitignore, or nothing if it cannot be read."""
    try:
        content, _ = read_bytes(os.path.realpath(path), 2**20)
    except (OSError, SkipFileError):
        return ""
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell writes it
    return content.decode("utf-16" if is_wide else "utf-8-sig", "replace" if is_wide else "surrogateescape")

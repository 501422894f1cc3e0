"""Atomic file writes: a crash leaves either the old content or the new."""

import fcntl
import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter

from cortexd.common.errors import cannot_store


@contextmanager
def replacing(path: str) -> Iterator[BufferedWriter]:
    """A private file that takes the place of `path` once the block has ended well."""
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with suppress(FileNotFoundError):
            os.unlink(draft)  # left by a crash, or a link that someone put there
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            file.flush()
            to_disk(file.fileno())
        move(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


def write_atomically(path: str, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def move(old: str, new: str) -> None:
    os.replace(old, new)
    sync(os.path.dirname(new))


def sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        to_disk(descriptor)
    finally:
        os.close(descriptor)


def to_disk(descriptor: int) -> None:
    """Waits until a file would outlive a power cut. On macOS, fsync leaves it in the drive's cache."""
    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


def abandoned_drafts(pattern: str) -> Iterator[tuple[str, str]]:
    """Each draft whose writer was killed, with the path that it was meant for, among the paths of a glob pattern."""
    for draft in glob.glob(f"{pattern}.*.tmp", include_hidden=True):
        path, writer, _ = draft.rsplit(".", 2)
        try:
            os.kill(int(writer), 0)
        except ProcessLookupError:
            yield draft, path
        except (PermissionError, ValueError, OverflowError):
            continue


def remove_drafts_of(path: str) -> None:
    for draft, _ in abandoned_drafts(glob.escape(path)):
        with suppress(OSError):
            os.unlink(draft)


def has_room(folder: str, needed: int) -> bool:
    disk = os.statvfs(folder)
    return (disk.f_bavail if os.geteuid() else disk.f_bfree) * disk.f_frsize >= needed


@contextmanager
def storage_errors(path: str) -> Iterator[None]:
    """Turns a full disk, or a file that may not be touched, into an error for the user."""
    try:
        yield
    except OSError as error:
        raise cannot_store(path, error) from error

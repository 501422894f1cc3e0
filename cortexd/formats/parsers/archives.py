"""Opens zip files, and refuses zip bombs."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, BinaryIO

from cortexd.text.outline import too_large, unreadable

_HARMLESS_MEGABYTES = 64
_MAX_TIMES_PACKED = 100


def check_ratio(unpacked: int, packed: int, harmless_megabytes: int = _HARMLESS_MEGABYTES) -> None:
    if unpacked > max(harmless_megabytes * 2**20, _MAX_TIMES_PACKED * packed):
        raise too_large(f"it unpacks to over {_MAX_TIMES_PACKED} times its size, as a zip bomb does")


@contextmanager
def opened(file: BinaryIO) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise unreadable("it is cut short or damaged; get a new copy") from error
    except NotImplementedError as error:
        raise unreadable("it is packed by an unknown method; unpack it yourself") from error


def member(archive: zipfile.ZipFile, name: str, harmless_megabytes: int = _HARMLESS_MEGABYTES) -> IO[bytes]:
    """Opens one entry, after checking its stated size. zipfile never unpacks more than that."""
    info = archive.getinfo(name)
    if info.flag_bits & 1:
        raise unreadable("it is encrypted; unpack it with its password")
    check_ratio(info.file_size, info.compress_size, harmless_megabytes)
    return archive.open(info)

"""The carried folder: its key, and its files. A file is one sealed batch of entries, named after its writer alone."""

import hashlib
import json
import os
import re
import secrets
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.sync.entries import Entry

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SYNC_FORMAT = 1
_KEY_PREFIX = "ctxsync_"
_KEY_BYTES = 32
_MAGIC = b"CTXS\0"  # the zero tells git that the file is binary
_SUFFIX = ".cortex"
_STEM = regex(r"[0-9a-f]{12}-[0-9a-f]{16}")
_MAX_FILE_BYTES = 256 * 2**20


class UnreadableFileError(Exception):
    """A file is cut short, altered, or sealed with another key."""


class Header(NamedTuple):
    """A file's first line. Every later format keeps `format`, `name` and `sent_at`."""

    format: int
    name: str
    sent_at: int
    wants: list[str]
    """The files of others that have reached this machine damaged."""
    gone: list[str]
    """The machines that have left."""


class FolderFile(NamedTuple):
    name: str
    stamp: str
    """Its size, and then times that change whenever the file does."""

    @property
    def stem(self) -> str:
        """What a conflicted copy shares with its original."""
        return self.name[:29]

    @property
    def machine(self) -> str:
        return self.name[:12]

    @property
    def is_a_copy(self) -> bool:
        return self.name != file_name(self.stem)


def file_name(stem: str) -> str:
    return stem + _SUFFIX


def new_machine() -> str:
    return secrets.token_hex(6)


def new_key() -> str:
    return _KEY_PREFIX + secrets.token_hex(_KEY_BYTES)


def parse_key(text: str) -> bytes:
    if not (found := re.fullmatch(f"{_KEY_PREFIX}([0-9a-f]{{{2 * _KEY_BYTES}}})", text.strip().lower())):
        cause = f"That is no sync key: one is {_KEY_PREFIX} and {2 * _KEY_BYTES} hex digits. Nothing was changed."
        raise CortexError("invalid", f"{cause} Give the key that `cortex sync init` showed.")
    return bytes.fromhex(found[1])


def files_in(path: str) -> list[FolderFile]:
    """The folder's sync files, by name. Whatever else the carrier or the user keeps there is passed over."""
    found = []
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(path) as listing:
        for one in listing:
            with suppress(FileNotFoundError):
                if _STEM.match(one.name) and one.is_file():
                    found.append(FolderFile(one.name, _stamp(one.stat())))
    return sorted(found)


def _stamp(info: os.stat_result) -> str:
    return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


class SyncFolder:
    def __init__(self, path: str, key: str) -> None:
        from nacl.secret import Aead  # here, so that a daemon which does not sync never loads it

        self.path = path
        secret = parse_key(key)
        self._cipher = Aead(secret)
        self._opening = _MAGIC + hashlib.blake2b(secret, digest_size=8, person=b"cortexd key id").digest()

    def files(self) -> list[FolderFile]:
        with storage_errors(self.path):
            return files_in(self.path)

    def has_its_key(self, file: FolderFile) -> bool:
        return self._opening_of(file) == self._opening

    def has_another_key(self, file: FolderFile) -> bool:
        opening = self._opening_of(file)
        return len(opening) == len(self._opening) and opening.startswith(_MAGIC) and opening != self._opening

    def _opening_of(self, file: FolderFile) -> bytes:
        with suppress(OSError), open(os.path.join(self.path, file.name), "rb") as opened:
            return opened.read(len(self._opening))
        return b""

    def write(self, machine: str, header: Header, entries: Iterable[tuple[str, Entry]]) -> FolderFile:
        stem = f"{machine}-{secrets.token_hex(8)}"
        lines = "\n".join(json.dumps(line) for line in (header._asdict(), *entries))
        sealed = self._cipher.encrypt(zstd.compress(lines.encode()), stem.encode())
        path = os.path.join(self.path, file_name(stem))
        with storage_errors(self.path):
            write_atomically(path, self._opening + sealed)
            return FolderFile(file_name(stem), _stamp(os.stat(path)))

    def read(self, file: FolderFile) -> tuple[Header, list[tuple[str, Entry]]]:
        """A file's header and entries. Of a newer format it gives only what every header has."""
        from nacl.exceptions import CryptoError

        try:
            with open(os.path.join(self.path, file.name), "rb") as opened:
                is_ours = opened.read(len(self._opening)) == self._opening
                sealed = opened.read(_MAX_FILE_BYTES) if is_ours else b""
            first, *lines = zstd.decompress(self._cipher.decrypt(sealed, file.stem.encode())).split(b"\n")
        except (OSError, CryptoError, ValueError) as error:  # the last, for one that ends within its seal
            raise UnreadableFileError from error
        header: dict[str, Any] = json.loads(first)
        if header["format"] > SYNC_FORMAT:
            return Header(header["format"], header["name"], header["sent_at"], [], []), []
        return Header(**header), [(name, Entry(*entry)) for name, entry in map(json.loads, lines)]

    def delete(self, file: FolderFile) -> None:
        with storage_errors(self.path), suppress(FileNotFoundError):
            os.unlink(os.path.join(self.path, file.name))

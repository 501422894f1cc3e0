"""Turns bytes into text."""

import hashlib
import io
import json
import sys
import threading
from contextlib import suppress
from typing import IO

from cortexd.common.lazy_regex import regex

# chardet takes colour codes, and the end mark of DOS, for signs of a binary file.
_TERMINAL_CODES = regex(rb"\x1b\[[0-9;?]*[A-Za-z]|\x1a\Z")
_ANSWERS_KEPT = 1000

_detected: dict[bytes, str | None] = {}
"""Encodings by content. Hooks read the same instruction files again and again, and must not wait for the models."""
_in_use = threading.Event()


def encoding_of(content: bytes) -> str | None:
    """The encoding of a file that a person saved, or None if it is binary."""
    digest = hashlib.blake2b(content, digest_size=16).digest()
    with suppress(KeyError):
        return _detected[digest]
    if len(_detected) >= _ANSWERS_KEPT:
        _detected.clear()
    encoding = _detected[digest] = _detect(content)
    return encoding


def _detect(content: bytes) -> str | None:
    import chardet  # it takes 40 ms to load, and most commands read no file

    _in_use.set()
    sample = _TERMINAL_CODES.sub(lambda code: b" " * len(code[0]), content)  # as long, so UTF-16 stays aligned
    era = chardet.EncodingEra.MODERN_WEB  # with those of DOS and the old Mac, a short English note is often misread
    return chardet.detect(sample, encoding_era=era, max_bytes=len(sample) + 1)["encoding"]


def unload_if_unused() -> None:
    """Frees chardet's 25 MB of language models, unless it was asked since the last call. They load again in 80 ms."""
    if not _in_use.is_set() and (models := sys.modules.get("chardet.models")):
        for loader in [*vars(models).values()]:
            getattr(loader, "cache_clear", lambda: None)()
    _in_use.clear()


def decode(content: bytes) -> str | None:
    return content.decode(name, "replace").removeprefix("\ufeff") if (name := encoding_of(content)) else None


def json_text(stream: IO[bytes], errors: str = "replace") -> io.TextIOWrapper:
    """A stream of JSON that a program wrote, which is Unicode by definition."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors)

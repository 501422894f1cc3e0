"""Turns bytes into text."""

import io
import json
import re
from typing import IO

# chardet takes colour codes, and the end mark of DOS, for signs of a binary file.
_TERMINAL_CODES = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]|\x1a\Z")


def encoding_of(content: bytes) -> str | None:
    """The encoding of a file that a person saved, or None if it is binary."""
    import chardet  # it takes 40 ms to load, and most commands read no file

    sample = _TERMINAL_CODES.sub(lambda code: b" " * len(code[0]), content)  # as long, so UTF-16 stays aligned
    era = chardet.EncodingEra.MODERN_WEB  # with those of DOS and the old Mac, a short English note is often misread
    return chardet.detect(sample, encoding_era=era, max_bytes=len(sample) + 1)["encoding"]


def decode(content: bytes) -> str | None:
    return content.decode(name, "replace").removeprefix("\ufeff") if (name := encoding_of(content)) else None


def json_text(stream: IO[bytes], errors: str = "replace") -> io.TextIOWrapper:
    """A stream of JSON that a program wrote, which is Unicode by definition."""
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, errors)

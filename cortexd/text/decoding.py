"""Turns bytes into text, however they were saved."""

import codecs
import io
import json
from typing import IO

from charset_normalizer import from_bytes

from cortexd.text.outline import SkipFileError

_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LEGACY_ENCODINGS = ["cp1252", "cp1250", "cp1251", "cp932", "euc_jp", "gb18030", "big5", "cp949"]
_CONTROL_BYTES = bytes([*range(9), *range(14, 27), *range(28, 32)])

OR_WESTERN = "cortexd-or-western"
"""An error handler for what is too long to guess at: a byte that is not UTF-8 is read as Windows-1252."""


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(OR_WESTERN, _as_western)


def json_text(stream: IO[bytes]) -> io.TextIOWrapper:
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, OR_WESTERN)


def decode(content: bytes) -> str:
    control_bytes = len(content) - len(content.translate(None, _CONTROL_BYTES))
    if control_bytes > 2 + len(content) / 50 or content.startswith(_BYTE_ORDER_MARKS):
        guess = from_bytes(content, cp_isolation=_WIDE_ENCODINGS).best()
        if guess is None or not _is_wide_text(content, str(guess)):
            raise SkipFileError("binary file")
        return str(guess)
    text = content.decode("utf-8-sig", "replace")
    # A few bad bytes among good UTF-8 are damage, such as a write that is half done, and no other encoding.
    if 4 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return text
    guesses = list(from_bytes(content, cp_isolation=_LEGACY_ENCODINGS))
    if not guesses:
        raise SkipFileError("binary file, or text in an unknown encoding: save it as UTF-8")
    # The Latin code pages tie on most text, and then the commonest is the best bet.
    tied = [guess for guess in guesses if not guesses[0] < guess]
    return str(next((guess for guess in tied if "cp1252" in guess.could_be_from_charset), guesses[0]))


def _is_wide_text(content: bytes, text: str) -> bool:
    """Whether bytes really are UTF-16, as most decode so: they need its mark, or mostly plain letters."""
    plain_letters = sum(" " <= character <= "~" for character in text[:1000])
    return content.startswith(_BYTE_ORDER_MARKS) or plain_letters > 0.7 * len(text[:1000])

"""Chooses the reader for a file, and turns its bytes into text."""

import codecs
import os
import re

from charset_normalizer import from_bytes

from cortexd.mining.chunking import CODE_CUTS, PROSE_CUTS
from cortexd.mining.noise import is_minified, noisy_name
from cortexd.mining.readers.base import Outline, Reader, SkipFileError, one_section
from cortexd.mining.readers.markdown import MARKDOWN


def _code_outline(text: str) -> Outline:
    if is_minified(text):
        raise SkipFileError("minified code")
    return one_section(text)


TEXT = Reader("text/1", "document", PROSE_CUTS)
NOTE = Reader("note/1", "memory", PROSE_CUTS)
CODE = Reader("code/1", "code", CODE_CUTS, _code_outline)

_MARKDOWN_ENDINGS = frozenset(["md", "markdown", "mdown", "mkd", "mdx", "mdc"])
_CODE_ENDINGS = frozenset(
    "asm bash bat c cc cfg cjs clj cmake conf cpp cs css cxx dart dockerfile el erl ex exs fish fs go "
    "gradle graphql groovy h hcl hpp hs ini java jl js json jsx kt kts less lisp lua m makefile mjs mk ml "
    "mm nim nix php pl pm properties proto ps1 py pyi r rb rs sass scala scss service sh sql svelte swift "
    "tf toml ts tsx vim vue xml yaml yml zig zsh".split()
)
_NO_READER = frozenset("csv doc docx epub htm html ipynb jsonl odt pdf ppt pptx rtf tsv xls xlsx".split())
_NOT_TEXT = frozenset(
    "7z a avi bin bmp bz2 class db dll dylib exe gif gz ico jar jpeg jpg mov mp3 mp4 o onnx otf png pyc so "
    "sqlite sqlite3 svg tar tgz ttf wasm wav webp whl woff woff2 xz zip zst".split()
)
_CREDENTIALS = re.compile(
    r"\.env(?:\.(?!example|sample|template).+)?|id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:netrc|pgpass|npmrc|pypirc)"
    r"|\.git-credentials|.+\.(?:p12|pfx|jks|kdbx)"
)
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LEGACY_ENCODINGS = ["cp1252", "cp1250", "cp1251", "cp932", "euc_jp", "gb18030", "big5", "cp949"]
_CONTROL_BYTES = bytes([*range(9), *range(14, 27), *range(28, 32)])


def reader_for(path: str) -> Reader:
    """By name alone. A file of an unknown type is tried as plain text."""
    name = os.path.basename(path).lower()
    ending = name.rpartition(".")[2]
    if reason := noisy_name(name):
        raise SkipFileError(reason)
    if _CREDENTIALS.fullmatch(name):
        raise SkipFileError("holds credentials")
    if "." in name and ending in _NO_READER:
        raise SkipFileError(f"no reader for .{ending} files")
    if "." in name and ending in _NOT_TEXT:
        raise SkipFileError(f"binary file (.{ending})")
    return MARKDOWN if ending in _MARKDOWN_ENDINGS else CODE if ending in _CODE_ENDINGS else TEXT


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
    """Most byte strings decode as UTF-16, so ask for its mark or for mostly plain letters."""
    plain_letters = sum(" " <= character <= "~" for character in text[:1000])
    return content.startswith(_BYTE_ORDER_MARKS) or plain_letters > 0.7 * len(text[:1000])

"""A file of the user's. What is not changed stays byte for byte: encoding, line ends, mode and links."""

import codecs
import difflib
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass

from cortexd.common import limits
from cortexd.common.atomic_write import replacing, storage_errors, to_disk
from cortexd.common.cleaning import storable
from cortexd.common.decoding import encoding_of
from cortexd.common.errors import CortexError
from cortexd.common.paths import check_folder_of, printable

_MARK = "\ufeff"


def lines_of(text: str) -> list[str]:
    """The lines with their ends. `splitlines` would also break at characters that Markdown does not."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def line_end(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def _content(path: str, max_bytes: int) -> bytes | None:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # a pipe would be waited on
            raise OSError("not a regular file")
        with open(path, "rb") as file:
            content = file.read(max_bytes + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        advice = "Check the path and its permissions."
        raise CortexError("storage", f"Cannot read {printable(path)}: {error.strerror or error}. {advice}") from error
    if len(content) > max_bytes:
        raise CortexError("too_large", f"{printable(path)} is over {max_bytes // 2**20} MB. Make it smaller.")
    return content


def _codec_that_keeps_the_mark(encoding: str, content: bytes) -> str:
    """Python's plain UTF-16 and UTF-32 would write a file back in this machine's byte order."""
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-le" if content.startswith(codecs.BOM_LE) else f"{encoding}-be"
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


@dataclass(frozen=True)
class TextFile:
    path: str
    content: bytes | None
    """The bytes as read, or None if there is no such file."""
    text: str
    mark: str
    encoding: str
    max_bytes: int

    @classmethod
    def read(cls, path: str, max_bytes: int = limits.MAX_INSTRUCTION_BYTES) -> "TextFile":
        content = _content(path := os.path.realpath(path), max_bytes)
        if encoding := encoding_of(content or b""):
            encoding = _codec_that_keeps_the_mark(encoding.lower(), content or b"")
            with suppress(UnicodeError):
                text = (content or b"").decode(encoding, "surrogateescape")
                return cls(path, content, text.removeprefix(_MARK), _MARK * text.startswith(_MARK), encoding, max_bytes)
        raise CortexError("invalid", f"{printable(path)} is not text that can be read. Save it as UTF-8.")

    def check_writable(self) -> None:
        check_folder_of(self.path)
        is_read_only = self.content is not None and not os.stat(self.path).st_mode & stat.S_IWUSR
        if is_read_only or not os.access(os.path.dirname(self.path), os.W_OK):
            raise CortexError("storage", f"{printable(self.path)} is read-only. Nothing was changed. Make it writable.")

    def save(self, text: str, mode_if_new: int = 0o644) -> None:
        """Writes `text` in the file's own encoding. Refuses if the file has changed since it was read."""
        if text == self.text:
            return
        self.check_writable()
        try:
            content = (self.mark + text).encode(self.encoding, "surrogateescape")
        except UnicodeError as error:
            advice = "Nothing was changed. Save it as UTF-8."
            cause = f"The encoding of {printable(self.path)} lacks a character."
            raise CortexError("conflict", f"{cause} {advice}") from error
        with storage_errors(printable(self.path)), replacing(self.path) as file:
            os.fchmod(file.fileno(), mode_if_new if self.content is None else stat.S_IMODE(os.stat(self.path).st_mode))
            file.write(content)
            file.flush()
            to_disk(file.fileno())  # here, so that little time lies between the check and the rename
            if _content(self.path, self.max_bytes) != self.content:
                raise CortexError("conflict", f"{printable(self.path)} was edited just now, and is left so. Try again.")

    def spelled(self, text: str) -> str:
        """`text` with an HTML entity for each character that the file's encoding lacks."""
        return text.encode(self.encoding, "xmlcharrefreplace").decode(self.encoding)

    def diff(self, text: str) -> str:
        old, new = ([storable(line.rstrip("\r\n")) for line in lines_of(side)] for side in (self.text, text))
        name = printable(self.path)
        return "\n".join(difflib.unified_diff(old, new, name, name, lineterm=""))

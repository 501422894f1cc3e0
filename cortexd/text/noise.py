"""Recognises machine output, which would only crowd out what people wrote."""

import re

from cortexd.common.lazy_regex import regex

_LOCK_FILES = regex(r".*\.(?:lock|lockb)|(?:package|packages|pnpm)[-.]lock\.(?:json|yaml)|npm-shrinkwrap\.json|go\.sum")
_MINIFIED_NAME = regex(r".*(?:[.-]min\.(?:m?js|css)|\.(?:js|css)\.map)")
_ENCODED_RUN = regex(r"[A-Za-z0-9+/]{60,}")
# A file inside a link. Its base64 may be wrapped, in lines of full length and one shorter.
_INLINE_FILE = regex(
    r"(data:[\w.+-]+/[\w.+-]+)(?:;[\w-]+=[\w-]+|;utf8)*"
    r"(?:;base64,[\w+/%-]++(?:(?:\r?\n[ \t]*+[\w+/%-]{60,}+)++(?:\r?\n[ \t]*+[\w+/%-]++(?![ .,]))?)?=*+"
    r"|,%3[Cc][^\s\")]{100,}+)",
    re.ASCII,
)
_PROGRESS_LINE = regex(
    r"[\[\d][\d\-/:.,TZ+ \]]{7,40}[\[|\- ]{0,3}(?:INFO|DEBUG|TRACE)\b"
    r"|\s*(?:Collecting|Downloading|Downloaded|Using cached|Requirement already satisfied:|Compiling"
    r"|Unpacking|Setting up|Get:\d+|npm (?:http|timing)) \S*[\d\s=<>(]"
    r"|\S+ PASSED\b"
)
TROUBLE = regex(r"error|fail|fatal|exception|traceback|panic|warn", re.IGNORECASE)


def noisy_name(name: str) -> str | None:
    """Why a file of this name is not worth reading, if so."""
    if _LOCK_FILES.fullmatch(name.lower()):
        return "lock file"
    return "minified code" if _MINIFIED_NAME.fullmatch(name.lower()) else None


def without_inline_files(text: str) -> str:
    """Text without the pictures that were pasted into it. Each line stays in its place."""
    return _INLINE_FILE.sub(lambda found: f"{found[1]},…" + "\n" * len(re.findall(r"\r\n?|\n", found[0])), text)


def is_minified(code: str) -> bool:
    long_lines = [line for line in code.split("\n") if len(line) > 1000 and line.count(" ") < len(line) / 12]
    return sum(map(len, long_lines)) > 0.8 * len(code)


def is_noise(passage: str) -> bool:
    """Whether a passage is encoded data, or a tool's progress output that tells of no error."""
    if passage.count(" ") < len(passage) / 40:
        encoded = sum(len(run) for run in _ENCODED_RUN.findall(passage))
        if encoded > 130 and encoded > 0.9 * len(passage):
            return True
    lines = passage.split("\n")
    return (
        len(lines) >= 2
        and all(_PROGRESS_LINE.match(line) for line in lines if line.strip("` "))
        and any(line.strip("` ") for line in lines)
        and not TROUBLE.search(passage)
    )

"""Pieces of a report's items. Stored text goes into code spans, where Markdown and HTML are inert."""

import re
import shlex
from collections.abc import Sequence

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.paths import with_tilde
from cortexd.common.phrases import code_span, excerpt

_QUOTED_CHARS = 140
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def quoted(text: str, around: str = "") -> str:
    """Text as a short code span. Of a long text, it keeps the part that holds `around`."""
    flat = " ".join(text.split())
    found = around and re.search(rf"(?<!\w){re.escape(around)}(?!\w)", flat, re.IGNORECASE)
    if found and found.end() > _QUOTED_CHARS - 20:
        flat = "…" + flat[max(0, found.start() - _QUOTED_CHARS // 2) :].split(" ", 1)[-1]
    return code_span(_UNPRINTABLE.sub("\ufffd", excerpt(flat, _QUOTED_CHARS)) or " ")


def shown(path: str) -> str:
    return quoted(with_tilde(path))


def for_a_shell(path: str) -> str | None:
    """A path quoted for a shell, or None if one line of Markdown cannot hold it."""
    if _UNPRINTABLE.search(path):
        return None
    short = with_tilde(path)
    return shlex.quote(path) if short == path else "~/" + shlex.quote(short[2:])


def day(timestamp: int) -> str:
    return iso(timestamp)[:10]


def item(
    ids: Sequence[str], wing: str | None, title: str, evidence: Sequence[str], actions: dict[str, str]
) -> wire.ReportItem:
    return {
        "ids": list(dict.fromkeys(ids)),
        "wing": wing,
        "title": title,
        "evidence": list(evidence),
        "actions": [{"label": label, "command": command} for label, command in actions.items()],
    }

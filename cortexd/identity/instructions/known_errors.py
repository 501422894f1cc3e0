"""Reads errors and their fixes out of the lists, tables and labelled paragraphs that people keep them in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.common.limits import MAX_FIX_CHARS
from cortexd.evolution.signatures.output import report_of

_ROLES = {
    "error": r"error(?: message)?|problem|symptoms?|issue|message|failure",
    "cause": r"(?:root |likely )?cause|reason|why",
    "fix": r"(?:the )?fix|solution|workaround|resolution|remedy|what to do",
}
_ROLE = "|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items())
_LABEL = regex(rf"(?:^[\s>*+\d.-]*|(?<=[.;`—–-]) +)(?:\*\*|__)?(?:{_ROLE})(?::(?:\*\*|__)?|(?:\*\*|__):)", re.I | re.M)
_ENTRY_START = regex(r"^(?=[-*+] |\d+[.)] )|(?<=\n\n)(?=[*`\"]|If |When )", re.MULTILINE)
_ENTRY = regex(
    r"(?:[-*+] |\d+[.)] )?\s*(?:(?:If|When|On) (?:you (?:see|get|hit) )?)?"
    r"(?:\*{0,2}(?P<ticks>`+)(?P<code>.+?)(?P=ticks)\*{0,2}(?: ?\([^()\n]*\))?|\*\*(?P<bold>[^*\n]+?):?\*\*"
    r"|\"(?P<quoted>[^\n]+?)\""
    r"|(?P<bare>[^\n]+?)(?= (?:→|->|=>) ))\s*(?:→|->|=>|[—–:,]|--?|(?<=:\*\*))\s+(?P<fix>\S.*)",
    re.DOTALL,
)
_FENCED = regex(r"^[ \t]*(`{3,}|~{3,}).*\n((?:.*\n)*?)[ \t]*\1", re.MULTILINE)
_CODE = regex(rf"{_FENCED.pattern}|(?<!`)(`++)[^\n]{{1,1000}}?(?<!`)\3(?!`)", re.MULTILINE)
_MAX_ENTRY_CHARS = 10_000


class KnownError(NamedTuple):
    error: str
    fix: str
    cause: str | None = None

    @property
    def is_sure(self) -> bool:
        """Whether the entry reads as an error even without a heading that says so."""
        return not report_of(self.error).is_vague


def _message(text: str) -> str:
    """The error message in an entry: its quoted part, if it has one."""
    if fenced := _FENCED.search(text):
        return fenced[2].strip()
    text = text.strip().strip("*_").strip()
    spans = [span[1].strip() for span in re.findall(r"(`+)(.+?)\1(?!`)", text)]
    longest = max(spans, key=len, default="")
    return longest if " " in longest or len(longest) > len(text) / 2 else text.strip('"')


def _prose(text: str) -> str:
    unfenced = _FENCED.sub(lambda fenced: f"`{'; '.join(fenced[2].strip().splitlines())}`", text)
    return " ".join(unfenced.split()).strip(" -*")


def _labelled(lead: str, text: str) -> Iterator[KnownError]:
    code = [found.span() for found in _CODE.finditer(text)]
    labels = [label for label in _LABEL.finditer(text) if not any(start < label.end() < end for start, end in code)]
    opening = text[: labels[0].start()] if labels else ""
    fields = {"error": opening if "`" in opening or not lead else lead}
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=False):
        role, value = str(label.lastgroup), text[label.end() : end]
        if role == "error" and "fix" in fields:
            fields = {}
        is_description = role == "error" and "`" not in value and "`" in fields.get("error", "")
        fields[role] = fields[role] if is_description else value
        if role == "fix":
            yield KnownError(_message(fields["error"]), _prose(value), _prose(fields.get("cause", "")) or None)


def _tabled(text: str) -> Iterator[KnownError]:
    roles: list[str | None] = []
    for line in text.split("\n"):
        cells = [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]
        fields = dict(zip(roles, cells, strict=False))
        if "|" not in line:
            roles = []
        elif not roles:
            roles = [found.lastgroup if (found := re.search(_ROLE, cell, re.IGNORECASE)) else None for cell in cells]
        elif fields.get("error", "").strip("-: ") and "fix" in fields:
            yield KnownError(_message(fields["error"]), _prose(fields["fix"]), _prose(fields.get("cause", "")) or None)


def _listed(entry: str) -> Iterator[KnownError]:
    if found := list(_labelled("", re.sub(r"^(?:[-*+]|\d+[.)]) ", "", entry))):
        yield from found
    elif parts := _ENTRY.match(entry.partition("\n\n")[0]):
        error = parts["code"] or _message(parts["bold"] or parts["quoted"] or parts["bare"])
        yield KnownError(error.strip(), _prose(parts["fix"]))


def has_a_label(text: str) -> bool:
    """Whether a text has a label such as "Cause:" or "Fix:"."""
    return bool(_LABEL.search(text))


def is_an_error(title: str) -> bool:
    return bool(title) and KnownError(_message(title), "").is_sure


def known_errors(title: str, section: str) -> Iterator[KnownError]:
    text = re.sub(r"\A(?:#+ .*\n+)+", "", section)
    entries = [entry for entry in _ENTRY_START.split(text) if entry.strip() and len(entry) <= _MAX_ENTRY_CHARS]
    # Fields that are items or paragraphs of their own make up an entry together.
    is_spread = any(label.lastgroup == "fix" for label in map(_LABEL.match, entries) if label)
    if is_spread or (len(entries) == 1 and not re.match(r"[-*+] |\d+[.)] ", text)):
        found = list(_labelled(title, text))
    else:
        found = []
    found = found or [*_tabled(text), *(known for entry in entries for known in _listed(entry))]
    if not found and is_an_error(title):
        found = [KnownError(_message(title), _prose(text))]
    return (known for known in found if report_of(known.error).lines and 0 < len(known.fix) <= MAX_FIX_CHARS)

"""Secrets that a header further up names: columns and rows of tables, and the data of a Kubernetes Secret."""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.common.masking import values
from cortexd.common.masking.named import is_secret
from cortexd.common.masking.names import HINT

_TABLE = regex(r"(?:^[^\n|]*+\|[^\n]*+(?:\n|\Z)){2,}+", re.MULTILINE)
_RULER = regex(r"[\s|:+=-]+")
_CELL = regex(r"[ \t`*]*(.*?)(?:`|\*\*)?[ \t]*$")
_LONGEST_CELL = 2000
_VALUE_COLUMN = regex(r"(?i)value|default|")

_SECRET_KIND = regex(r"""kind["']?:[ \t]*["']?Secret\b""")
_YAML_DATA = regex(
    r"^([ \t]*+)(?:data|stringData):[ \t]*\n(?P<data>(?:\1[ \t]+[^\n]*(?:\n|\Z)|[ \t]*\n)++)", re.MULTILINE
)
_YAML_ENTRY = regex(r"^[ \t]*+(?!#)(?:[\w.\"'-]+:(?:[ \t]+|$))?+(?![|>][+-]?$)(\S[^\n]*)", re.MULTILINE)
_JSON_DATA = regex(r'"(?:data|stringData)":\s*(?P<data>\{[^{}]*\})')
_JSON_ENTRY = regex(r':\s*"((?:[^"\\]|\\.)+)"')
_DOCUMENT = regex(r"(?:(?!---)[^\n]*\n?)*+[^\n]*\n?")


def spans(text: str) -> Iterator[values.Span]:
    if "|" in text:
        for table in _TABLE.finditer(text):
            if HINT.search(table[0].lower()) and ("| " in table[0] or "-|" in table[0]):
                yield from _in_table(text, *table.span())
    if _SECRET_KIND.search(text):
        for document in _DOCUMENT.finditer(text):
            if _SECRET_KIND.search(document[0]):
                yield from _in_manifest(text, *document.span())


def is_secret_cell(label: str, cell: str) -> bool:
    """Whether the label of its row or column makes a cell secret. A cell that describes one is kept."""
    name = re.sub(r"\([^()]*\)", "", label).strip()
    is_name = len(name.split()) <= 3 and name.lower() != "pass" and bool(HINT.search(name.lower()))
    return is_name and " " not in cell and is_secret(name, cell, "config")


def _in_table(text: str, start: int, end: int) -> Iterator[values.Span]:
    rows = []
    for line in text[start:end].split("\n"):
        if not _RULER.fullmatch(line):
            rows.append(list(_cells(line, start)))
        start += len(line) + 1
    header = [text[low:high] for low, high in rows[0]] if rows else []
    for row in rows[1:]:
        cells = [text[low:high] for low, high in row]
        for at, (span, cell, column) in enumerate(zip(row, cells, header, strict=False)):
            is_value = len(row) == 2 or _VALUE_COLUMN.fullmatch(column) or values.looks_random(cell)
            if is_secret_cell(column, cell) or (at and is_value and is_secret_cell(cells[0], cell)):
                yield span


def _cells(line: str, start: int) -> Iterator[values.Span]:
    cells = line.rstrip().removesuffix("|").split("|")
    for at, cell in enumerate(cells):
        if (at or cell.strip()) and (match := _CELL.match(cell[:_LONGEST_CELL])):
            yield start + match.start(1), start + match.end(1)
        start += len(cell) + 1


def _in_manifest(text: str, start: int, end: int) -> Iterator[values.Span]:
    for section, entries in ((_YAML_DATA, _YAML_ENTRY), (_JSON_DATA, _JSON_ENTRY)):
        for data in section.finditer(text, start, end):
            found = entries.finditer(text, *data.span("data"))
            yield from (entry.span(1) for entry in found if not values.is_placeholder(entry[1].strip("\"'")))

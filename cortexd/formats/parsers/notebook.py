"""Jupyter notebooks, as Markdown: prose, code, errors and short results."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from cortexd.formats.files import text_in
from cortexd.formats.parsers.blocks import Block, Parsed
from cortexd.text.outline import unreadable

_LONGEST_RESULT = 500
_PLACEHOLDER = re.compile(r"<[\w.]+[ :].*>")
_OPEN_FENCE = re.compile(r"^[ \t]*(`{3,})[^`\n]*$", re.MULTILINE)


def _joined(source: object) -> str:
    return ("".join(map(str, source)) if isinstance(source, list) else str(source or "")).strip("\r\n")


def _fenced(text: str) -> Block:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Block(f"{fence}\n{text}\n{fence}")


def _results(cell: dict[str, Any]) -> Iterator[str]:
    for output in cell.get("outputs") or []:
        if "ename" in output:
            yield f"{output['ename']}: {output.get('evalue', '')}"
        else:
            text = _joined(output.get("text") or (output.get("data") or {}).get("text/plain"))
            if text.strip() and len(text) <= _LONGEST_RESULT and not _PLACEHOLDER.fullmatch(text):
                yield text


def parse(file: BinaryIO) -> Parsed:
    try:
        notebook = json.loads(text_in(file.read()).rstrip("\x1a\0"), strict=False)
        sheets = notebook.get("worksheets") or [notebook]  # version 3 had them
        cells = [cell for sheet in sheets for cell in sheet["cells"] if isinstance(cell, dict)]
    except json.JSONDecodeError as error:
        raise unreadable(f"its JSON is cut short or broken at line {error.lineno}") from error
    except (AttributeError, KeyError, TypeError, RecursionError) as error:
        raise unreadable("it is not a notebook: it has no cells") from error
    for cell in cells:
        source = _joined(cell.get("source") or cell.get("input"))
        if cell.get("cell_type") == "code":
            yield from map(_fenced, filter(str.strip, [source, *_results(cell)]))
        elif source.strip():
            fences = _OPEN_FENCE.findall(source)  # one that is left open ends with its cell
            yield Block("\n".join([source, *fences[len(fences) // 2 * 2 :]]))

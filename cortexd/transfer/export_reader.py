"""Reads an export line by line, however it was saved since."""

import json
import os
import stat
from collections.abc import Iterator
from functools import partial

from pydantic import ValidationError

from cortexd.common.decoding import json_text
from cortexd.common.errors import CortexError, check_format
from cortexd.common.limits import MAX_REQUEST_BYTES
from cortexd.common.paths import printable
from cortexd.transfer.records import BY_TYPE, EXPORT_FORMAT, Record


def records_in(path: str) -> Iterator[Record]:
    shown = printable(path)
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            advice = (
                "Give a file that `cortex export` wrote. "
                "`cortex mine` reads a folder of Markdown, and `cortex import --from mempalace` a MemPalace."
            )
            raise CortexError("invalid", f"{shown} is not a file. {advice}")
        with open(path, "rb") as file:
            text = json_text(file, "surrogateescape")
            for number, line in enumerate(iter(partial(text.readline, MAX_REQUEST_BYTES + 1), ""), 1):
                if len(line) > MAX_REQUEST_BYTES:
                    limit = f"the limit of {MAX_REQUEST_BYTES // 2**20} MB"
                    raise CortexError("too_large", f"{shown}, line {number}, is over {limit}. Nothing was imported.")
                # Any line can start with a byte order mark, once files are joined.
                if stripped := line.strip().strip("\ufeff\x1a"):
                    yield _parse(stripped, shown, number)
    except OSError as error:
        raise CortexError("not_found", f"Cannot read {shown}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise CortexError("invalid", f"{shown} is broken UTF-16. Nothing was imported. Save it as UTF-8.") from error


def _parse(line: str, path: str, number: int) -> Record:
    def refusal(cause: str) -> CortexError:
        return CortexError("invalid", f"{path}, line {number}: {cause}. Nothing was imported. Fix or remove that line.")

    try:
        fields = json.loads(line.encode())
    except UnicodeError as error:
        raise refusal("it is not UTF-8, which the whole file must be saved in") from error
    except (ValueError, RecursionError) as error:
        raise refusal("it is not one whole JSON object, so the file may be cut short or no export") from error
    if not isinstance(fields, dict):
        raise refusal("it is not a JSON object")
    kind = str(fields.get("type", "drawer"))
    if kind not in BY_TYPE:
        raise refusal(f"its type is {kind!r:.60}, and not one of {', '.join(BY_TYPE)}")
    if kind == "cortexd-export" and isinstance(found := fields.get("format"), int):
        check_format(path, found, EXPORT_FORMAT)
    try:
        return BY_TYPE[kind].model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        expected = problem["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
        raise refusal(f"bad {problem['loc'][0] if problem['loc'] else kind}: {expected}") from error

"""The MCP server in Codex's config.toml. No I/O.

It edits text, and accepts a result only if tomllib reads from it all that was there, give or take our server. tomlkit
would leave blank lines behind, and drop the user's comments below our table.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cortexd.common.text_file import line_end, lines_of
from cortexd.install.edit import SERVER, Before, LeftAloneError, SettingsEdit, name_is_taken, runs_ours, unparsable

_SERVERS = "mcp_servers"
_INLINE_SERVERS = re.compile(rf"""^[ \t]*["']?{_SERVERS}["']?[ \t]*=[ \t]*\{{""", re.MULTILINE)
_HEADER = re.compile(r"""\s*\[\[?\s*[\w"'-][^=,]*\]\s*(?:#.*)?\s*$""")
_OUR_HEADER = re.compile(rf"""\s*\[\s*["']?{_SERVERS}["']?\s*\.\s*["']?{SERVER}["']?\s*[.\]]""")


def _split(text: str | None) -> tuple[object, str]:
    """Our server, and all else in a form that can be compared."""
    try:
        settings = tomllib.loads(text or "")
    except (ValueError, RecursionError) as error:
        raise unparsable("TOML", error) from error
    if not isinstance(servers := settings.setdefault(_SERVERS, {}), dict):
        raise LeftAloneError(f"its {_SERVERS} is not a table. Mend it, and try again")
    return servers.pop(SERVER, None), json.dumps(settings, sort_keys=True, default=str)


def _reads_as(text: str, server: object, rest: str) -> bool:
    with suppress(LeftAloneError):
        return _split(text) == (server, rest)
    return False


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    return json.dumps(value, ensure_ascii=False)  # TOML spells strings, and lists of them, as JSON does


def _pairs(table: dict[str, Any]) -> list[str]:
    return [f"{name} = {_written(value)}" for name, value in table.items()]


def _insertions(edit: SettingsEdit, text: str) -> Iterator[tuple[int, str]]:
    end = line_end(text)
    table = "".join(line + end for line in [f"[{_SERVERS}.{SERVER}]", *_pairs(edit.value)])
    yield len(text), end * (bool(text) + bool(text and not text.endswith("\n"))) + table
    for inline in _INLINE_SERVERS.finditer(text):
        for comma in (",", ""):
            yield inline.end(), f" {SERVER} = {_written(edit.value)}{comma}"


def _removals(before: Before, text: str) -> Iterator[str]:
    above, found, below = text.rpartition(before["added"])
    if found:
        is_joining_lines = above and below and found.endswith("\n") and not above.endswith("\n")
        yield above + (line_end(found) if is_joining_lines else "") + below
    kept: list[str] = []
    is_ours = False
    for line in lines_of(text):  # the user or Codex has edited our table
        is_ours = bool(_OUR_HEADER.match(line)) if _HEADER.match(line) else is_ours
        if _OUR_HEADER.match(line) and kept and not kept[-1].strip():
            kept.pop()
        if not is_ours or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    yield "".join(kept)


class TomlServerEditor:
    def is_in_place(self, edit: SettingsEdit, text: str | None) -> bool:
        return runs_ours(edit, _split(text)[0])

    def add(self, edit: SettingsEdit, text: str | None) -> tuple[str | None, Before]:
        (server, rest), old = _split(text), text or ""
        if server is not None:
            raise name_is_taken()
        for at, added in _insertions(edit, old):
            if _reads_as(new := old[:at] + added + old[at:], edit.value, rest):
                return new, {"added": added, "is_new": text is None}
        raise LeftAloneError(f"no table can be added to its {_SERVERS}. Write them as [{_SERVERS}.NAME], and try again")

    def take_back(self, edit: SettingsEdit, before: Before, text: str | None) -> str | None:
        server, rest = _split(text)
        if text is None or not runs_ours(edit, server):
            return text
        for new in _removals(before, text):
            if _reads_as(new, None, rest):
                return None if before["is_new"] and not new.strip() else new
        raise LeftAloneError(f"its {_SERVERS}.{SERVER} has been rewritten. Take that out by hand, and try again")

"""The usual `cortex search`, without click and `Client`, which take four times as long to load as it takes to run.

It only ever succeeds. Any other option and any error are left to the full command.
"""

import os
import sys
import time

from cortexd.cli import output
from cortexd.cli.views import search as search_views
from cortexd.client import quick_call
from cortexd.common import team_link
from cortexd.common.errors import CortexError
from cortexd.common.instance import read_record
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATIENCE_SECONDS = 30
_FLAGS = ("--json", "--brief")
_NAMES = ("--wing", "--room")
_NUMBERS = ("--limit", "--budget")


def run(arguments: list[str]) -> None:
    """Answers the search and ends the process, or returns if the full command is needed."""
    params = _params(arguments)
    if params is None or sys.getfilesystemencoding() != "utf-8":
        return
    try:
        result = _search(PalacePaths(), params)
    except (CortexError, OSError, ValueError, KeyError):
        return
    output.use_utf8()
    is_brief, as_json = "--brief" in arguments, "--json" in arguments
    output.show(result, lambda found: search_views.hits(found, brief=is_brief), as_json=as_json)
    os._exit(0)  # all is flushed, and tidying up would take milliseconds


def _search(paths: PalacePaths, params: dict[str, object]) -> "Any":
    if link := team_link.read(paths):
        from cortexd.client.team_connection import TeamConnection

        return TeamConnection(link).call("search", params, _PATIENCE_SECONDS)
    if (record := read_record(paths)) and record["version"] == __version__:
        return quick_call.call(record["socket"], "search", params, time.time() + _PATIENCE_SECONDS)["result"]
    from cortexd.client.base import BaseClient

    return BaseClient(timeout=_PATIENCE_SECONDS).call("search", **params)  # it starts the daemon


def _params(arguments: list[str]) -> dict[str, object] | None:
    params: dict[str, object] = {}
    words, rest = [], iter(arguments)
    for word in rest:
        if word in _NAMES or word in _NUMBERS:
            value = next(rest, "-")
            if value.startswith("-") or (word in _NUMBERS and not (value.isdecimal() and len(value) < 10)):
                return None
            params[word[2:]] = int(value) if word in _NUMBERS else value
        elif not word.startswith("-"):
            words.append(word)
        elif word not in _FLAGS:
            return None
    return params | {"query": " ".join(words)} if words else None

"""Everything the command prints goes through here, so stored text can never steer a terminal."""

# `search` loads this file, so it imports click only for a terminal, and neither `re` nor `typing`.
from __future__ import annotations

import io
import os
import sys

from cortexd.common import quick_json
from cortexd.common.paths import with_tilde

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any, TypeVar

    _Result = TypeVar("_Result", bound=Mapping[str, Any])

_STEERING = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_REPLACED = dict.fromkeys([*_STEERING, *range(0xD800, 0xE000)], "\ufffd")
_ESCAPED = {code: f"\\u{code:04x}" for code in _STEERING}


def use_utf8() -> None:
    """Makes stdout and stderr write UTF-8, whatever the locale says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def safe(text: str) -> str:
    return text if text.isprintable() else text.translate(_REPLACED)


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def _may_be_styled() -> bool:
    return not os.environ.get("NO_COLOR") and any(stream and stream.isatty() for stream in (sys.stdout, sys.stderr))


def styled(text: str, **style: Any) -> str:
    if not _may_be_styled():
        return safe(text)
    import click

    return click.style(safe(text), **style)


def _echo(text: str, *, err: bool = False) -> None:
    if not _may_be_styled():
        print(text, file=sys.stderr if err else sys.stdout, flush=True)
        return
    import click

    click.echo(text, err=err)  # which drops the styles again if this stream is no terminal


def print_lines(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        _echo(text)


def print_json(result: object) -> None:
    line = quick_json.dumps(result).decode()
    print(line if line.isprintable() else line.translate(_ESCAPED), flush=True)


def warn(message: str) -> None:
    _echo(styled(message, fg="yellow"), err=True)


def show(result: _Result, render: Callable[[_Result], Iterable[str]], *, as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    print_lines(render(result))
    for notice in result.get("notices", ()):
        warn(notice)


def short_path(path: str) -> str:
    return one_line(with_tilde(path))


def short_time(timestamp: str | None) -> str:
    return timestamp[:16].replace("T", " ") if timestamp else "never"


def size(number: float) -> str:
    for unit in ("B", "KB", "MB"):
        if number < 1024:
            return f"{number:.0f} {unit}"
        number /= 1024
    return f"{number:.1f} GB"

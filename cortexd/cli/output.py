"""Everything the command prints goes through here, so stored text can never steer a terminal."""

import json
import os
import re
import sys
from collections.abc import Iterable
from typing import Any

import click

from cortexd.common.paths import with_tilde

_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: str) -> str:
    return _UNSAFE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


def styled(text: str, **style: Any) -> str:
    """click drops the styles again when the output is no terminal."""
    return safe(text) if os.environ.get("NO_COLOR") else click.style(safe(text), **style)


def print_lines(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        click.echo(text)


def print_json(result: object) -> None:
    line = json.dumps(result, ensure_ascii=False)
    sys.stdout.write(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n")
    sys.stdout.flush()


def warn(message: str) -> None:
    click.echo(styled(message, fg="yellow"), err=True)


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

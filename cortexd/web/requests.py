"""Reads what a request carries. The daemon checks the values."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

import anyio
from starlette.requests import ClientDisconnect, Request

from cortexd.common.addresses import parse_flag
from cortexd.common.errors import CortexError, nearest
from cortexd.common.limits import MAX_REQUEST_BYTES, STALLED_CLIENT_SECONDS

Fields = dict[str, Any]


async def json_body(request: Request) -> Fields:
    """The request's JSON object, in UTF-8, 16 or 32, whatever its Content-Type says."""
    try:
        with anyio.fail_after(STALLED_CLIENT_SECONDS):
            body = json.loads(await _bytes_of(request))
    except (ClientDisconnect, TimeoutError) as error:
        raise CortexError("invalid", "The body stopped short. Nothing was changed. Send it again.") from error
    except UnicodeError as error:
        raise CortexError("invalid", "The body is not UTF-8. Convert it, and send it again.") from error
    except json.JSONDecodeError as error:
        where = f"{error.msg}, at line {error.lineno}, column {error.colno}"
        raise CortexError("invalid", f"The body is not JSON ({where}). Send one JSON object.") from error
    except (ValueError, RecursionError) as error:
        raise CortexError("invalid", "The body is nested too deeply, or has an endless number.") from error
    return an_object(body, "The body")


async def _bytes_of(request: Request) -> bytearray:
    cause = f"The body is over the limit of {MAX_REQUEST_BYTES // 2**20} MB."
    too_large = CortexError("too_large", f"{cause} Send less, or mine a file.")
    if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        raise too_large
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_REQUEST_BYTES:
            raise too_large
    return content


def an_object(value: object, name: str) -> Fields:
    if not isinstance(value, dict):
        raise CortexError("invalid", f"{name} must be a JSON object, between {{ and }}.")
    return value


def only(given: Fields, known: Collection[str], noun: str = "field") -> Fields:
    """`given`, unless it has an unknown name: a mistyped one must not pass for one that was left out."""
    for name in given.keys() - set(known):
        hint = f"Did you mean {nearest(name, known)}? It takes: {', '.join(known)}." if known else "It takes none."
        raise CortexError("invalid", f"Unknown {noun} {name[:100]!r}. {hint}")
    return given


def query(request: Request, readers: Mapping[str, Callable[[str], object]]) -> Fields:
    """The query parameters. A repeated name is one list with commas; an empty value is none, or a true flag."""
    given = {name: ",".join(request.query_params.getlist(name)) for name in request.query_params}
    fields = {}
    for name, text in only(given, readers, "parameter").items():
        try:
            fields[name] = readers[name](text) if text or readers[name] is parse_flag else None
        except ValueError as error:
            raise CortexError("invalid", f"Bad {name}: {error}.") from error
    return fields


def number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 20):
        raise ValueError("it should be a whole number")
    return int(text)


def names(text: str) -> list[str]:
    return [name for name in text.split(",") if name.strip()]

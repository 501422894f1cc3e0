"""Writes the source of `Client` from the method table."""

import inspect
import keyword
import textwrap
import typing

from cortexd import wire
from cortexd.daemon import parameters
from cortexd.daemon.methods import METHODS

_HEAD = '''"""The typed Python client. `make docs` writes this file from the method table, so do not edit it."""

# fmt: off
from collections.abc import Mapping, Sequence
from typing import Any

from cortexd import wire
from cortexd.client.base import AnyPath, BaseClient


class Client(BaseClient):
    """A connection to one palace's daemon. Each method returns what `cortex --json` prints, or raises `CortexError`."""
'''


def type_name(annotation):
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation == parameters.Path:
        return "AnyPath"
    if origin is typing.Annotated:
        return type_name(arguments[0])
    if origin is typing.Literal:
        return next(f"wire.{name}" for name, value in vars(wire).items() if value == annotation)
    if origin in (list, dict):
        return f"{'Sequence' if origin is list else 'Mapping'}[{', '.join(map(type_name, arguments))}]"
    if origin:
        return " | ".join(map(type_name, arguments))
    if annotation.__module__.startswith("cortexd"):
        return f"wire.{annotation.__name__.removesuffix('Parameter')}"
    return "None" if annotation is type(None) else annotation.__name__


def declaration(parameter):
    if parameter.name == "by_agent":
        return "by_agent: bool | None = None"  # None lets the client's environment decide
    default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}".replace("'", '"')
    return f"{parameter.name}: {type_name(parameter.annotation)}{default}"


def wrapped(start, items, end):
    """The items joined by commas, in lines that break only between them."""
    text = start.replace(" ", "\0") + " ".join(f"{item},".replace(" ", "\0") for item in items).removesuffix(",")
    lines = textwrap.wrap(text + end.replace(" ", "\0"), 120, subsequent_indent=" " * 12, break_on_hyphens=False)
    return "\n".join(lines).replace("\0", " ")


def method_source(method):
    name = method.name + "_" * keyword.iskeyword(method.name)
    returns = type_name(inspect.signature(method.function).return_annotation)
    declared = [declaration(parameter) for parameter in method.parameters]
    by_position = sum(parameter.default is parameter.empty for parameter in method.parameters) + method.positional
    declared[by_position:by_position] = ["*"] * (by_position < len(declared))
    summary = inspect.getdoc(method.function).partition("\n\n")[0]
    yield wrapped(f"    def {name}(", ["self", *declared], f") -> {returns}:")
    yield textwrap.indent(textwrap.fill(f'"""{summary}"""', 112), " " * 8)
    yield f"        return self._forward(Client.{name}, locals())"


def source():
    return _HEAD + "".join("\n" + "\n".join(method_source(method)) + "\n" for method in METHODS.values())

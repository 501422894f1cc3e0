"""Options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

from cortexd import wire
from cortexd.client.api import Client
from cortexd.common.errors import CortexError

_Function = TypeVar("_Function", bound=Callable[..., Any])

_IMPORTANCE_WORDS = {"low": 0.2, "normal": 0.5, "high": 0.8, "critical": 1.0}

PATH = click.Path(readable=False)
"""A path argument with shell completion. The daemon checks whether it exists."""


def stacked(*options: Callable[[Any], Any]) -> Callable[[_Function], _Function]:
    def apply(function: _Function) -> _Function:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


def _importance(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    try:
        number = None if value is None else _IMPORTANCE_WORDS.get(value.lower()) or float(value)
    except ValueError:
        number = -1
    if number is not None and not 0 <= number <= 1:
        raise click.BadParameter(f"give a number from 0 to 1, or one of {', '.join(_IMPORTANCE_WORDS)}.")
    return number


def _split_tags(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [tag.strip() for value in values for tag in value.split(",") if tag.strip()] if values else None


def _complete_wing(_context: click.Context, _option: click.Parameter, start: str) -> list[str]:
    try:
        wings = Client(autostart=False, timeout=1).status()["wings"]
    except CortexError:
        return []
    return [wing["name"] for wing in wings if wing["name"].startswith(start)]


def wing_option(text: str) -> Callable[[_Function], _Function]:
    return click.option("--wing", metavar="NAME", shell_complete=_complete_wing, help=text)


def layer_option(text: str, layers: object = wire.Layer) -> Callable[[_Function], _Function]:
    return click.option("--layer", type=click.Choice(get_args(layers)), help=text)


def tags_option(text: str) -> Callable[[_Function], _Function]:
    return click.option("--tags", metavar="A,B", multiple=True, callback=_split_tags, help=text)


importance_option = click.option("--importance", callback=_importance, help="0 to 1, or low, normal, high or critical.")
all_wings_option = click.option("--all-wings", is_flag=True, help="List those of every project.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")

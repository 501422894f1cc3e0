"""What all commands share: --json, the client, confirmation, and options that several of them take."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, get_args

import click

from cortexd import wire
from cortexd.cli import output
from cortexd.cli.progress import ProgressBar
from cortexd.client.api import Client
from cortexd.common import limits
from cortexd.common.errors import CortexError, nearest

_Result = TypeVar("_Result", bound=Mapping[str, Any])
_Function = TypeVar("_Function", bound=Callable[..., Any])

_IMPORTANCE_WORDS = {"low": 0.2, "normal": 0.5, "high": 0.8, "critical": 1.0}

PATH = click.Path(readable=False)
"""A path argument with shell completion. The daemon checks whether it exists."""


class CliSession:
    """One run of `cortex`."""

    def __init__(self) -> None:
        self.as_json = False
        self.progress = ProgressBar()
        self.client = Client(on_progress=self.progress.update)

    def show(self, result: _Result, render: Callable[[_Result], Iterable[str]]) -> None:
        self.progress.close()
        output.show(result, render, as_json=self.as_json)

    def confirm(self, preview: Iterable[str], way_back: str = "") -> None:
        """Shows what would happen, and raises unless the user agrees."""
        self.progress.close()
        text = "\n".join(preview)
        if not sys.stdin.isatty():
            raise click.UsageError(f"{click.unstyle(text)}\nAdd --yes to confirm; there is no terminal to ask on.")
        click.echo(f"{text}\n" + f"{way_back} Go on? [y/N] ".lstrip(), nl=False, err=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise click.ClickException("Nothing was changed.")


def _note_format(context: click.Context, _option: click.Parameter, value: object) -> None:
    if value in (True, "json"):
        context.ensure_object(CliSession).as_json = True


class Command(click.Command):
    """A command that takes --json, as all do. Its function is given the `CliSession` first."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.callback and not isinstance(self, click.Group):
            self.callback = click.pass_obj(self.callback)
        shared: dict[str, Any] = {"expose_value": False, "callback": _note_format}
        self.params += [
            click.Option(["--json"], is_flag=True, help="Print one JSON object.", **shared),
            click.Option(
                ["--format"], type=click.Choice(["text", "json"]), help="json is the same as --json.", **shared
            ),
        ]


class TextCommand(Command):
    """A command whose words are free text, so that `-x` or `- item` is no unknown option."""

    ignore_unknown_options = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = ((name, option) for option in self.get_params(ctx) for name in (*option.opts, *option.secondary_opts))
        options = {name: option for name, option in named if name.startswith("--")}
        before_text = args[: args.index("--")] if "--" in args else args
        for previous, word in zip(["", *before_text], before_text, strict=False):
            name = word.partition("=")[0]
            is_value = previous in options and not getattr(options[previous], "is_flag", False)
            is_mistyped = name.startswith("--") and name[2:3].isalpha() and word.split() == [word]
            if is_mistyped and name not in options and not is_value and not ctx.resilient_parsing:
                hint = f"Did you mean {nearest(name, options)}? To use it as text, put -- before it."
                raise click.UsageError(f"No such option: {name}. {hint}", ctx)
        return super().parse_args(ctx, args)


class Group(Command, click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # by topic, as they were added


def stacked(*options: Callable[[Any], Any]) -> Callable[[_Function], _Function]:
    def apply(function: _Function) -> _Function:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


def output_of(words: tuple[str, ...]) -> str:
    """As `text_of`, for a tool's output, which may hold any bytes."""
    return text_of(words, errors="replace")


def text_of(words: tuple[str, ...], errors: str = "strict") -> str:
    """The words, or for - all of stdin."""
    if words != ("-",):
        return " ".join(words)
    maximum = 4 * limits.MAX_TEXT_CHARS
    content = sys.stdin.buffer.read(maximum + 1)
    if len(content) > maximum:
        advice = "Mine it as a file."
        raise CortexError("too_large", f"The input is over the limit of {limits.MAX_TEXT_CHARS:,} characters. {advice}")
    try:
        return content.decode("utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors)
    except UnicodeDecodeError as error:
        advice = "Convert it with iconv, or mine it as a file."
        raise CortexError("invalid", f"The input is not UTF-8 (see byte {error.start}). {advice}") from error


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

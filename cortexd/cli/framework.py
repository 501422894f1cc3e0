"""What all commands share: --json, the client, confirmation, and free text."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

from cortexd.cli import output
from cortexd.cli.progress import ProgressBar
from cortexd.client.api import Client
from cortexd.common import limits
from cortexd.common.decoding import decode
from cortexd.common.errors import CortexError, nearest

_Result = TypeVar("_Result", bound=Mapping[str, Any])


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


def output_of(words: tuple[str, ...]) -> str:
    """As `text_of`, for a tool's output, which may hold any bytes."""
    return " ".join(words) if words != ("-",) else decode(content := _stdin()) or content.decode(errors="replace")


def text_of(words: tuple[str, ...]) -> str:
    """The words, or for - all of stdin."""
    if (text := " ".join(words) if words != ("-",) else decode(_stdin())) is None:
        raise CortexError("invalid", "The input is binary, and not text. To read a document, use `cortex mine`.")
    return text


def _stdin() -> bytes:
    maximum = 4 * limits.MAX_TEXT_CHARS
    content = sys.stdin.buffer.read(maximum + 1)
    if len(content) > maximum:
        advice = "Mine it as a file."
        raise CortexError("too_large", f"The input is over the limit of {limits.MAX_TEXT_CHARS:,} characters. {advice}")
    return content

"""Writes `Client`, the plugin and the reference parts of the docs from the real tables. Run `make docs`."""

import inspect
import typing
from pathlib import Path

import click

from cortexd import wire
from cortexd.cli.main import cortex
from cortexd.daemon.methods import METHODS
from scripts import client, plugin

DOCS = Path(__file__).parent.parent / "docs"
MARKER = "<!-- What follows is written by `make docs`. -->\n"


def commands(group=cortex, parent=None):
    context = click.Context(group, parent, group.name)
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from [(command, click.Context(command, context, name))] * command.invoke_without_command
            yield from commands(command, context)
        else:
            yield command, click.Context(command, context, name)


def command_reference():
    for command, context in commands():
        arguments = " ".join(command.collect_usage_pieces(context)[1:])
        yield f"### `{f'{context.command_path} {arguments}'.strip()}`\n"
        for paragraph in inspect.cleandoc(command.help).split("\n\n"):
            yield f"```{paragraph[1:]}\n```\n" if paragraph.startswith("\b") else f"{paragraph}\n"
        records = [
            option.get_help_record(context)
            for option in command.params
            if option.expose_value and isinstance(option, click.Option)
        ]
        if options := [record for record in records if record]:
            yield "| Option | Meaning |\n|---|---|"
            yield from ("| `{}` | {} |".format(flags.replace("|", "\\|"), text) for flags, text in options)
            yield ""


def type_name(annotation):
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return type_name(arguments[0])
    if origin is typing.Literal:
        return " or ".join(f'"{value}"' for value in arguments)
    if origin in (list, dict):
        return f"{origin.__name__}[{', '.join(map(type_name, arguments))}]"
    if origin:
        return " or ".join(map(type_name, arguments))
    return "null" if annotation is type(None) else annotation.__name__.removesuffix("Parameter")


def method_reference():
    feature = None
    for name, method in METHODS.items():
        if feature != (feature := method.function.__module__.rpartition(".")[2]):
            yield f"## Methods: {feature}\n"
        returns = inspect.signature(method.function).return_annotation.__name__
        yield f"### `{name}`\n\n{inspect.getdoc(method.function)} Returns `{returns}`.\n"
        if method.parameters:
            yield "| Parameter | Type | Default |\n|---|---|---|"
            for parameter in method.parameters:
                default = {parameter.empty: "required", None: ""}.get(parameter.default, str(parameter.default).lower())
                yield f"| `{parameter.name}` | {type_name(parameter.annotation).removesuffix(' or null')} | {default} |"
            yield ""
    yield "## Objects\n\n| Object | Fields |\n|---|---|"
    for name, shape in vars(wire).items():
        if typing.is_typeddict(shape):
            fields = (f"`{field}`: {type_name(kind)}" for field, kind in typing.get_type_hints(shape).items())
            yield f"| `{name}` | {'; '.join(fields)} |"


def pages():
    for name, lines in (("commands.md", command_reference()), ("socket.md", method_reference())):
        by_hand = (DOCS / name).read_text().partition(MARKER)[0]
        yield DOCS / name, by_hand + MARKER + "\n" + "\n".join(lines).strip() + "\n"
    yield DOCS.parent / "cortexd" / "client" / "api.py", client.source()
    yield from ((DOCS.parent / "plugin" / name, text) for name, text in plugin.files())


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text)

"""Looks through the commands that only start another: `sudo`, `env`, `bash -c` and their like."""

import re
from dataclasses import replace

from cortexd.common.lazy_regex import regex
from cortexd.text.shell.syntax import ShellScript, SimpleCommand, parse

SHELLS = frozenset("ash bash dash fish ksh sh zsh".split())

# Each wrapper, with those of its options that take a value.
_WRAPPERS = {
    "builtin": "",
    "caffeinate": "-t -w",
    "command": "",
    "doas": "-C -u",
    "env": "-C -u --chdir --unset",
    "exec": "-a",
    "ionice": "-c -n",
    "nice": "-n",
    "nohup": "",
    "setsid": "",
    "stdbuf": "-e -i -o",
    "sudo": "-C -D -R -T -U -g -h -p -r -t -u --chdir --group --user",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "watch": "-n",
    "xargs": "-E -I -L -P -a -d -n -s",
}
_SETTING = regex(r"-.*|\w+=.*|[\d.]+[smhd]?", re.DOTALL)
_MAX_DEPTH = 5


def unwrapped(command: SimpleCommand) -> SimpleCommand:
    """The command that is left once its wrappers are taken off."""
    texts, at = command.texts, 0
    while at < len(texts) and (name := texts[at].rpartition("/")[2]) in _WRAPPERS:
        start = at + 1
        while start < len(texts) and _SETTING.fullmatch(texts[start]):
            start += 1 + (texts[start] in _WRAPPERS[name].split())
        only_asks = name == "command" and not {"-v", "-V"}.isdisjoint(texts[at:start])
        if only_asks or start >= len(texts):
            break
        at = start
    return replace(command, words=command.words[at:]) if at else command


def _script_of(command: SimpleCommand, before: SimpleCommand | None) -> str | None:
    """The shell text that a command runs, from an argument or from its input."""
    arguments = command.texts[1:]
    if command.program == "eval":
        return " ".join(arguments)
    if command.program not in (*SHELLS, "su"):
        return None
    for at, argument in enumerate(arguments):
        if re.fullmatch(r"-[a-zA-Z]*c[a-zA-Z]*", argument):
            return next((text for text in arguments[at + 1 :] if not text.startswith("-")), None)
    if "-s" not in arguments and any(not re.fullmatch(r"-.*|pipefail", argument) for argument in arguments):
        return None  # it runs a file, whose input is data
    if command.stdin is None and before and before.joint == "|":
        return " ".join(before.texts[1:]) if before.program == "echo" else before.stdin
    return command.stdin


def _started_by_find(command: SimpleCommand) -> list[SimpleCommand]:
    starts = [at for at, text in enumerate(command.texts) if text in ("-exec", "-execdir")]
    return [SimpleCommand(command.words[at + 1 :]) for at in starts[:_MAX_DEPTH] if command.program == "find"]


def all_commands(line: str, depth: int = 0) -> ShellScript:
    """Every command that a line starts, with and without its wrappers."""
    script = parse(line)
    found, is_sound = list[SimpleCommand](), script.is_sound
    for before, typed in zip((None, *script.commands), script.commands, strict=False):
        for command in (typed, *_started_by_find(unwrapped(typed))):
            found += dict.fromkeys([command, unwrapped(command)])
            if text := _script_of(found[-1], before):
                inner = all_commands(text, depth + 1) if depth < _MAX_DEPTH else ShellScript((), is_sound=False)
                found, is_sound = [*found, *inner.commands], is_sound and inner.is_sound
    return ShellScript(tuple(found), is_sound)

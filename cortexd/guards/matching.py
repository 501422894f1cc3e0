"""Whether a command is one that a guard denies. No I/O."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.guards import options
from cortexd.text.shell.syntax import ShellWord, SimpleCommand, parse

_CLUSTER = regex(r"-[A-Za-z]+")
_LETTERS_IN_A_CLUSTER = 5


@dataclass
class Arguments:
    flags: set[str] = field(default_factory=set)
    """Each in its long form, and also with its value, as in `--env=prod`."""
    words: list[str] = field(default_factory=list)
    starts: int = 1
    """How many of `words` could be the subcommand. One that follows an unknown option could be its value."""


class _ArgumentReader:
    def __init__(self, program: str) -> None:
        self._program, self.found = program, Arguments()
        self._follows_option: str | None = None

    def _known(self, table: dict[str, list[str]]) -> list[str]:
        return [*table.get(self._program, ()), *table.get(" ".join([self._program, *self.found.words[:1]]), ())]

    def _long_forms(self, word: str) -> list[str]:
        forms = dict(pair.split("=") for pair in self._known(options.SAME_AS))
        return forms.get(word, word).split(",")

    def read(self, words: tuple[ShellWord, ...]) -> Arguments:
        has_ended = False
        for word in words:
            option, self._follows_option = self._follows_option, None
            if option:
                self.found.flags |= {f"{name}={word.text}" for name in self._long_forms(option)}
            if option in self._known(options.TAKE_A_VALUE):
                continue
            if word.text == "--":
                has_ended = True
            elif has_ended or not re.match(r"--?\w[^\s=]*(?:=|$)", word.text) or (option and word.is_quoted):
                self._take_word(word, may_be_a_value=bool(option))
            else:
                self._take_flag(word.text)
        return self.found

    def _take_word(self, word: ShellWord, *, may_be_a_value: bool) -> None:
        found = self.found
        if may_be_a_value and len(found.words) + 1 == found.starts and self._program not in options.TAKE_A_VALUE:
            found.starts += 1
        if (self._program, found.words[:1]) == ("git", ["push"]) and word.text.startswith("+"):
            found.flags.add("--force")
        found.words += [word.text.removeprefix("+")] if found.words else self._long_forms(word.text)[:1]

    def _take_flag(self, text: str) -> None:
        name, has_value, value = text.partition("=")
        is_short = not name.startswith("--") and self._program not in options.WITH_LONG_FLAGS_OF_ONE_DASH
        letters = _CLUSTER.match(name) if is_short and self._long_forms(name) == [name] else None
        if self._program in options.WITH_LONG_FLAGS_OF_ONE_DASH:
            name = f"-{name.lstrip('-')}"
        if not letters or (len(letters[0]) > _LETTERS_IN_A_CLUSTER + 1 and self._program not in options.TAKE_A_VALUE):
            for form in self._long_forms(name) if value.lower() != "false" else ():
                self.found.flags |= {form, f"{form}={value}"} if has_value else {form}
            self._follows_option = None if has_value else name
            return
        for at, letter in enumerate(letters[0][1:], 2):
            self.found.flags.update(self._long_forms(flag := f"-{letter}"))
            self._follows_option = flag if at == len(text) else None
            if flag in self._known(options.TAKE_A_VALUE):
                break


@lru_cache(maxsize=1024)
def _arguments(command: SimpleCommand) -> Arguments:
    return _ArgumentReader(command.program).read(command.words[1:])


def guarded_command(text: str) -> SimpleCommand:
    """The command that a guard names. Raises for a text that is not just one."""
    script = parse(text)
    commands = script.commands
    if not script.is_sound or len(commands) != 1 or not commands[0].program or commands[0].program.startswith("-"):
        advice = "Name a program with its subcommand and flags, such as: git push --force. Add a guard for each."
        raise CortexError("invalid", f"A guard takes one command, without pipes, `&&` or open quotes. {advice}")
    return commands[0]


def _path(word: str) -> str:
    return word.removeprefix("./").rstrip("/") or word


def matches(guard: SimpleCommand, command: SimpleCommand) -> bool:
    if guard.program != command.program or not set(guard.variables) <= set(command.variables):
        return False
    wanted, given = _arguments(guard), _arguments(command)
    # A word after a guard's option is its value or an argument, and either reading will do.
    values = {flag.partition("=")[2] for flag in wanted.flags & given.flags}
    flags = {flag for flag in wanted.flags if "=" not in flag or flag.partition("=")[2] not in wanted.words}
    words, others = [_path(word) for word in wanted.words if word not in values], [*map(_path, given.words)]
    has_subcommand = words and guard.program not in options.WITHOUT_SUBCOMMANDS and words[0][0].isalpha()
    if not flags <= given.flags or (has_subcommand and words[0] not in others[: given.starts]):
        return False
    return set(words) <= set(others)

"""How to run a command differently: in the words of a fix, and applied to the command that has just failed."""

import os
import shlex
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from cortexd.common.lazy_regex import regex
from cortexd.common.phrases import code_span
from cortexd.evolution.cures.invocation import TEXT, Invocation, shared_start
from cortexd.text import destructive
from cortexd.text.shell.effects import without_version
from cortexd.text.shell.syntax import parse

_REWRITE = regex(r"(?i:use) `([^`]+)` instead of `([^`]+)`")
_RELOCATION = regex(r"(?i:start) `([^`]+)` in (?:the project's top folder|the folder `([^`]+)`)")
_COMMAND_CHARS = 100

OUTSIDE_THE_SANDBOX = "ask the user to let it run outside the sandbox, where it has passed"


def _words(text: str) -> list[str]:
    return [word.source for command in parse(text).commands[:1] for word in command.words]


def _shortened(words: list[str]) -> str:
    """A command on one short line. The agent knows its own arguments."""
    if len(text := " ".join(words)) <= _COMMAND_CHARS and "\n" not in text:
        return text
    ends = (at for at in range(1, len(words)) if len(" ".join(words[: at + 1])) > _COMMAND_CHARS or "\n" in words[at])
    return " ".join([*words[: next(ends, 1)], TEXT])


@dataclass
class Rewrite:
    old: list[str]
    new: list[str]

    @property
    def text(self) -> str:
        return f"use {code_span(' '.join(self.new))} instead of {code_span(' '.join(self.old))}"

    @property
    def only_wraps(self) -> bool:
        """Whether it runs the same tool in another environment."""
        return os.path.basename(self.new[-1]) == os.path.basename(self.old[-1]) and self.new[0] != self.old[0]

    def _positions(self, words: list[str]) -> list[int] | None:
        """Where the old words stand in a command that starts with them."""
        if not words or without_version(words[0]) != without_version(self.old[0]):
            return None
        found = [0]
        for before, word in pairwise(self.old):
            if word == TEXT and words[found[-1]].startswith(f"{before}="):
                continue
            later = (
                at for at in range(found[-1] + 1, len(words)) if word in (TEXT, words[at].partition("=")[0], words[at])
            )
            if (at := next(later, None)) is None:
                return None
            found.append(at)
        return found

    def applied(self, run: Invocation, root: str) -> str | None:
        """The command to run instead, or None if this one is not of the old form, or is of the new one already."""
        words = run.words if run.is_tool else _words(run.source)
        positions = self._positions(words)
        is_new_already = (
            words[: len(self.new)] == self.new
            if len(self.new) == len(self.old)
            else len(self.new) > len(self.old) and set(self.new) <= set(words)
        )
        if positions is None or is_new_already:
            return None
        common = shared_start(self.old, self.new)
        start = positions[common] if common < len(positions) else positions[-1] + 1
        after = [word for at, word in enumerate(words) if at >= start and at not in positions]
        if self.new[-1].startswith(f"{self.old[-1]}:"):
            after = []  # a project's script has its own arguments
        return _shortened([*run.variables, *words[:start], *self.new[common:], *after * (not run.is_tool)])


@dataclass
class Relocation:
    head: list[str]
    folder: str
    """Relative to the project's top folder."""

    @property
    def text(self) -> str:
        where = "the project's top folder" if self.folder == "." else f"the folder {code_span(self.folder)}"
        return f"start {code_span(' '.join(self.head))} in {where}"

    def applied(self, run: Invocation, root: str) -> str | None:
        folder = os.path.normpath(os.path.join(root, self.folder))
        if run.head[:1] != self.head[:1] or folder == run.folder:
            return None
        return moved(run, folder)


def moved(run: Invocation, folder: str) -> str:
    return f"cd {shlex.quote(folder)} && {_shortened([*run.variables, *_words(run.source)])}"


@lru_cache(maxsize=4096)
def substitution_in(fix: str) -> Rewrite | Relocation | None:
    if found := _REWRITE.search(fix):
        return Rewrite(_words(found[2]) or [""], _words(found[1]) or [""])
    found = _RELOCATION.search(fix)
    return Relocation(_words(found[1]), found[2] or ".") if found else None


def with_command(fix: str, command: str) -> str:
    """A fix with its substitution spelled out as the command to run, unless that would destroy something."""
    if destructive.is_destructive(command):
        return fix
    text = (_REWRITE if _REWRITE.search(fix) else _RELOCATION).sub(
        lambda _: f"run {code_span(command)} instead", fix, 1
    )
    return text[0].upper() + text[1:]

"""A command as one run is compared with another: its words without those that only change what is printed."""

import re
import shlex
from dataclasses import dataclass, replace

from cortexd.common.lazy_regex import regex
from cortexd.text.shell.effects import Effect, effect_of
from cortexd.text.shell.runs import Pipeline
from cortexd.text.shell.syntax import SimpleCommand

_COSMETIC = regex(r"-[qvsx]+|--(?:quiet|verbose|silent|no-colou?r|no-pager|nocapture|(?:tb|colou?r|reporter)=\S+)")
_PLAIN = regex(r"[A-Za-z][\w-]*(?::[\w-]+)*")
TEXT = "…"
"""Stands for a commit message and the like, which differs in every run."""


def is_flag(word: str) -> bool:
    return word.startswith("-")


def is_plain(word: str) -> bool:
    """Whether a word could be a subcommand or the name of a script."""
    return bool(_PLAIN.fullmatch(word))


def is_operand(word: str) -> bool:
    return not (is_flag(word) or is_plain(word))


def shared_start(one: list[str], other: list[str]) -> int:
    """How many words two commands begin with alike."""
    return next(
        (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), min(len(one), len(other))
    )


@dataclass
class Invocation:
    words: list[str]
    folder: str
    source: str
    """The command as typed, without its variables."""
    effect: Effect
    variables: list[str]
    fed_by: str = ""
    """The commands in front of it in its pipeline."""
    is_tool: bool = False
    """Whether it is no command, but the call of one of the agent's tools."""
    is_unconfined: bool = False

    @classmethod
    def of(cls, pipeline: Pipeline, stage: SimpleCommand | None = None) -> "Invocation":
        command, words = stage or pipeline.head, list[str]()
        for word in command.words:
            if words[-1:] in (["-m"], ["--message"]) and word.is_quoted:
                words.append(TEXT)
            elif not _COSMETIC.fullmatch(word.source):
                text = word.source if re.search(r"[\s*$\[]", word.text) else word.text
                words.append(text.replace(f"{pipeline.folder}/", "./", 1) if text.startswith("/") else text)
        feeders = pipeline.stages[: pipeline.stages.index(command)]
        source = replace(command, variables=()).source
        fed_by = " | ".join(feeder.source for feeder in feeders)
        return cls(words or [""], pipeline.folder, source, effect_of(command), [*command.variables], fed_by)

    @classmethod
    def of_tool(cls, call: str, folder: str) -> "Invocation":
        return cls(
            [shlex.quote(word) for word in call.split("\n")], folder, " ".join(call.split()), "checks", [], is_tool=True
        )

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @property
    def head(self) -> list[str]:
        """The program with its subcommands."""
        ends = (at for at, word in enumerate(self.words) if at and not is_plain(word))
        return self.words[: next(ends, len(self.words))]

    @property
    def operands(self) -> set[str]:
        return {word.removeprefix("./").rstrip("/") for word in self.words[1:] if is_operand(word)}

    @property
    def options(self) -> list[str]:
        return sorted(word for word in self.words[1:] if not is_operand(word))

    def is_same_as(self, other: "Invocation") -> bool:
        return self.does_as(other) and self.operands == other.operands

    def does_as(self, other: "Invocation") -> bool:
        """Whether both do the same in one folder, perhaps to other files."""
        return (self.words[0], self.options, self.folder) == (other.words[0], other.options, other.folder)

    def covers(self, other: "Invocation") -> bool:
        """Whether this run does all that the other does, as a whole suite runs each of its files."""
        wider = tuple(f"{operand.removesuffix('/...')}/" for operand in self.operands)
        is_wider = not self.operands or all(f"{operand}/".startswith(wider) for operand in other.operands or {""})
        return self.does_as(other) and is_wider and self.effect == "checks"

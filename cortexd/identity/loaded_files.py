"""Finds the instruction files that agents load in a folder."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cortexd import agents, wire
from cortexd.agents.base import Agent
from cortexd.common import limits, remote_paths
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths, is_within, printable
from cortexd.common.text_file import TextFile, lines_of
from cortexd.identity.instructions.outline import imports_in
from cortexd.mining import projects
from cortexd.search.budget import tokens_of
from cortexd.text import rule_block

_MAX_HOPS = 4


class LoadedFile(NamedTuple):
    file: TextFile
    imported_by: str | None = None
    is_global: bool = False
    keeper: Agent | None = None
    """The agent whose own notes these are. It loads only their start."""

    @property
    def text(self) -> str:
        if not self.keeper:
            return self.file.text
        lines, characters = self.keeper.notes_limits
        return "".join(lines_of(self.file.text)[:lines])[:characters]


class LoadedFiles(NamedTuple):
    files: list[LoadedFile]
    notices: list[str]


def tokens_in(text: str) -> int:
    return tokens_of(re.sub(r"\r\n?", "\n", text))


def _project_paths(folder: str, loading: Sequence[Agent]) -> Iterator[str]:
    top = projects.checkout_of(folder) or folder
    parts = folder.rstrip("/").split("/")
    for place in ("/".join(parts[:depth]) or "/" for depth in range(1, len(parts) + 1)):
        for agent in loading:
            yield from agent.instructions_in(place, is_in_checkout=is_within(place, top))


class _InstructionFinder:
    def __init__(self, paths: PalacePaths, *, follows_imports: bool) -> None:
        self._paths, self._max_hops = paths, _MAX_HOPS * follows_imports
        self.files: dict[str, LoadedFile] = {}
        self.notices: list[str] = []

    def take(self, path: str, *, is_global: bool, importer: str | None = None, hops: int = 0) -> None:
        real = os.path.realpath(path)
        if real in self.files or not os.path.isfile(real) or len(self.files) >= limits.MAX_INSTRUCTION_FILES:
            return
        try:
            self._paths.check_not_own(real)
            file = TextFile.read(real)
        except CortexError as error:
            self.notices.append(f"Left out: {error.message}")
            return
        if not importer and any(agent.loads_on_demand(path, file.text) for agent in agents.every()):
            return
        self.files[real] = LoadedFile(file, importer, is_global)
        for name in imports_in(file.text) if hops < self._max_hops else ():
            with suppress(ValueError, OSError):  # no path at all
                target = os.path.join(os.path.dirname(path), os.path.expanduser(name))
                self.take(target, is_global=is_global, importer=printable(real), hops=hops + 1)


def find(paths: PalacePaths, folder: str | None, only: Agent | None = None) -> LoadedFiles:
    """The loaded files, each once however many agents load it; or `only` those of one agent."""
    if not remote_paths.is_local():
        return LoadedFiles([], [])
    loading = [only] if only else agents.every()
    finder = _InstructionFinder(paths, follows_imports=any(agent.follows_imports for agent in loading))
    for path in (path for agent in loading for path in agent.global_instructions()):
        finder.take(path, is_global=True)
    for path in _project_paths(folder, loading) if folder else ():
        finder.take(path, is_global=False)
    for agent in loading:
        if folder and (notes := agent.notes_of(projects.project_of(folder))) and os.path.isfile(notes):
            with suppress(CortexError):
                finder.files.setdefault(os.path.realpath(notes), LoadedFile(TextFile.read(notes), keeper=agent))
    return LoadedFiles(list(finder.files.values()), finder.notices)


@dataclass
class LoadedText:
    """What one agent has in its context anyway. The files are read when they are first asked about."""

    paths: PalacePaths
    folder: str | None
    agent: Agent

    @cached_property
    def _files(self) -> list[LoadedFile]:
        return find(self.paths, self.folder, self.agent).files

    @cached_property
    def lines(self) -> list[str]:
        of_the_project = "\n".join(one.text for one in self._files if not one.is_global).encode(errors="replace")
        texts = [one.text for one in self._files if one.is_global]
        return "\n".join([*texts, of_the_project[: self.agent.instruction_bytes].decode(errors="ignore")]).split("\n")

    def has_rule(self, rule: str) -> bool:
        return any(rule_block.marker(rule) in line for line in self.lines)

    def has_file(self, path: str) -> bool:
        """Whether it loads a file, or one of the same name in another checkout."""
        usual = (self.agent.instruction_file, *self.agent.instruction_groups[0])
        return os.path.basename(path) in usual or any(one.file.path == path and not one.keeper for one in self._files)


def describe(identity: LoadedFiles, budget: int) -> wire.Instructions:
    listed: list[wire.InstructionFile] = [
        {
            "path": printable(one.file.path),
            "lines": len(lines_of(one.text)),
            "tokens": tokens_in(one.text),
            "imported_by": one.imported_by,
        }
        for one in identity.files
    ]
    lines = sum(one["lines"] for one in listed)
    tokens, is_over = sum(one["tokens"] for one in listed), lines > budget
    return wire.Instructions(
        files=listed, lines=lines, tokens=tokens, budget=budget, over_budget=is_over, notices=identity.notices
    )


def readable(paths: Iterable[str]) -> Iterator[TextFile]:
    for path in paths:
        with suppress(CortexError):
            yield TextFile.read(path)

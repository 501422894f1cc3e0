"""Finds the instruction files that Claude Code, Codex and Gemini CLI load in a folder."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from cortexd import wire
from cortexd.common import limits, remote_paths
from cortexd.common.errors import CortexError
from cortexd.common.paths import Places, absolute, is_within, printable
from cortexd.common.text_file import TextFile, lines_of
from cortexd.identity.instructions.outline import imports_in
from cortexd.mining import projects
from cortexd.search.budget import tokens_of

_MOST_HOPS = 4
_AUTO_MEMORY_LINES, _AUTO_MEMORY_CHARS = 200, 25_000
_FOR_SOME_PATHS = re.compile(r"\s*---\s*\n(?:(?!---).*\n){0,100}?paths:")


class Loaded(NamedTuple):
    file: TextFile
    imported_by: str | None = None
    is_global: bool = False
    is_the_agents: bool = False
    """The agent keeps it by itself, and loads only its start."""

    @property
    def text(self) -> str:
        text = self.file.text
        return "".join(lines_of(text)[:_AUTO_MEMORY_LINES])[:_AUTO_MEMORY_CHARS] if self.is_the_agents else text


class Identity(NamedTuple):
    files: list[Loaded]
    notices: list[str]


def tokens_in(text: str) -> int:
    return tokens_of(re.sub(r"\r\n?", "\n", text))


def _agent_home(variable: str, default: str) -> str:
    return absolute(os.environ.get(variable) or default)


def _rules_under(folder: str) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), "rules", "**", "*.md"), recursive=True))


def _agents_md(folder: str) -> str:
    override = os.path.join(folder, "AGENTS.override.md")
    return override if os.path.isfile(override) else os.path.join(folder, "AGENTS.md")


def _global_paths() -> list[str]:
    claude, codex = _agent_home("CLAUDE_CONFIG_DIR", "~/.claude"), _agent_home("CODEX_HOME", "~/.codex")
    return [
        os.path.join(claude, "CLAUDE.md"),
        *_rules_under(claude),
        _agents_md(codex),
        absolute("~/.gemini/GEMINI.md"),
    ]


def _project_paths(folder: str) -> Iterator[str]:
    top = projects.checkout_of(folder) or folder
    parts = folder.rstrip("/").split("/")
    for place in ("/".join(parts[:depth]) or "/" for depth in range(1, len(parts) + 1)):
        yield from (os.path.join(place, name) for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"))
        yield from _rules_under(os.path.join(place, ".claude"))
        if is_within(place, top):
            yield from (_agents_md(place), os.path.join(place, "GEMINI.md"))


def _auto_memory(folder: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]", "-", projects.project_of(folder))
    return os.path.join(_agent_home("CLAUDE_CONFIG_DIR", "~/.claude"), "projects", name, "memory", "MEMORY.md")


class _Finder:
    def __init__(self, places: Places) -> None:
        self._places = places
        self.files: dict[str, Loaded] = {}
        self.notices: list[str] = []

    def take(self, path: str, *, is_global: bool, importer: str | None = None, hops: int = 0) -> None:
        real = os.path.realpath(path)
        if real in self.files or not os.path.isfile(real) or len(self.files) >= limits.MAX_INSTRUCTION_FILES:
            return
        try:
            self._places.check_not_own(real)
            file = TextFile.read(real)
        except CortexError as error:
            self.notices.append(f"Left out: {error.message}")
            return
        if not importer and "/rules/" in path and _FOR_SOME_PATHS.match(file.text.replace("\r", "\n")):
            return
        self.files[real] = Loaded(file, importer, is_global)
        for name in imports_in(file.text) if hops < _MOST_HOPS else ():
            with suppress(ValueError, OSError):  # no path at all
                target = os.path.join(os.path.dirname(path), os.path.expanduser(name))
                self.take(target, is_global=is_global, importer=printable(real), hops=hops + 1)


def find(places: Places, folder: str | None) -> Identity:
    """Each file once, however many agents load it."""
    if not remote_paths.is_local():
        return Identity([], [])
    finder = _Finder(places)
    for path in _global_paths():
        finder.take(path, is_global=True)
    for path in _project_paths(folder) if folder else ():
        finder.take(path, is_global=False)
    if folder and os.path.isfile(memory := _auto_memory(folder)):
        with suppress(CortexError):
            finder.files.setdefault(os.path.realpath(memory), Loaded(TextFile.read(memory), is_the_agents=True))
    return Identity(list(finder.files.values()), finder.notices)


def describe(identity: Identity, budget: int) -> wire.Instructions:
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
    return {
        "files": listed,
        "lines": lines,
        "tokens": sum(one["tokens"] for one in listed),
        "budget": budget,
        "over_budget": lines > budget,
        "notices": identity.notices,
    }


def file_for_rules(folder: str) -> str:
    """One that is there, if any: a new CLAUDE.md would hide an AGENTS.md from Claude Code."""
    top = projects.checkout_of(folder) or folder
    names = ("CLAUDE.md", ".claude/CLAUDE.md")
    choices = [
        path for place in (top, folder) for path in (*(os.path.join(place, n) for n in names), _agents_md(place))
    ]
    return next(filter(os.path.isfile, [*choices, os.path.join(top, "GEMINI.md")]), choices[0])


def readable(paths: Iterable[str]) -> Iterator[TextFile]:
    for path in paths:
        with suppress(CortexError):
            yield TextFile.read(path)

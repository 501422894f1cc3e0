"""What is left out of a folder: git's rules, .cortexignore, the config, and a few defaults."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from cortexd import agents
from cortexd.common import checkouts
from cortexd.formats.files import read_small_text
from cortexd.mining.projects import checkout_of

IGNORE_FILES = (".gitignore", ".cortexignore")

_GLOBAL, _EXCLUDE = "git's global ignore file", ".git/info/exclude"
_GIT_SECONDS = 5
_DEFAULTS = (
    *(".git", ".hg/", ".svn/", *IGNORE_FILES),
    *("node_modules/", "__pycache__/", ".venv/", "site-packages/", "*.egg-info/", ".tox/", ".terraform/"),
    *(".cache/", ".mypy_cache/", ".pytest_cache/", ".ruff_cache/", ".idea/", ".obsidian/", ".Trash*/", ".trash/"),
    *(".ssh/", ".gnupg/", ".aws/", ".kube/"),
    *("*~", ".*.sw?", ".#*", r"\#*#", "*.tmp", "*.tmp.[0-9]*", "*___jb_*___", ".DS_Store", "._*", "~$*"),
    ".ipynb_checkpoints/",
    *(pattern for agent in agents.every() for pattern in agent.ignored),
)


@dataclass(frozen=True)
class _RuleSet:
    folder: str
    origin: str
    spec: GitIgnoreSpec


def _rule_sets(folder: str, origin: str, lines: Iterable[str]) -> tuple[_RuleSet, ...]:
    patterns: list[GitIgnoreSpecPattern] = []
    for line in lines:
        with suppress(ValueError):  # git also passes over a pattern it cannot read
            patterns.append(GitIgnoreSpecPattern(line))
    return (_RuleSet(folder, origin, GitIgnoreSpec(patterns, backend="simple")),) if patterns else ()


def _global_ignore_file(checkout: str) -> str:
    """Asks git for its global ignore file, since its config files include each other."""
    with suppress(OSError, subprocess.SubprocessError):
        asking = ["git", "-C", checkout, "config", "--path", "core.excludesFile"]
        if named := subprocess.run(asking, capture_output=True, timeout=_GIT_SECONDS, check=True).stdout.strip():
            return os.path.join(checkout, os.fsdecode(named))
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")


_DEFAULT_SPEC = GitIgnoreSpec.from_lines(_DEFAULTS, backend="simple")


@dataclass(frozen=True)
class IgnoreRules:
    """The rules in force inside one folder. Later sets win, as deeper files do in git."""

    _sets: tuple[_RuleSet, ...] = ()

    @classmethod
    def above(cls, root: str, configured: Sequence[str]) -> "IgnoreRules":
        """The rules that reach a source from outside it."""
        inherited = cls()
        checkout = checkout_of(root)
        if checkout and checkout != root:
            folder = checkout
            for name in os.path.relpath(root, checkout).split("/"):
                inherited, folder = inherited.entering(folder), os.path.join(folder, name)
            if inherited.reason(root, is_folder=True):
                inherited = cls()  # the user asked for this folder by name
        defaults = _RuleSet(root, "default", _DEFAULT_SPEC)
        return cls((defaults, *inherited._sets, *_rule_sets(root, "mining.ignore", configured)))

    def entering(self, folder: str) -> "IgnoreRules":
        sets, paths = self._sets, {name: os.path.join(folder, name) for name in IGNORE_FILES}
        if checkouts.is_a_checkout(folder):  # the rules of a repository end at the next one
            sets = tuple(rules for rules in sets if rules.origin not in (_GLOBAL, _EXCLUDE, ".gitignore"))
            exclude = os.path.join(checkouts.common_folder_of(folder), "info", "exclude")
            paths = {_GLOBAL: _global_ignore_file(folder), _EXCLUDE: exclude, **paths}
        for origin, path in paths.items():
            if os.path.isfile(path):
                sets += _rule_sets(folder, origin, read_small_text(path).splitlines())
        return IgnoreRules(sets)

    def reason(self, path: str, *, is_folder: bool) -> str | None:
        for rules in reversed(self._sets):
            relative = path[len(rules.folder) :].lstrip("/") + ("/" if is_folder else "")
            verdict = rules.spec.check_file(relative).include
            if verdict is not None:
                return f"ignored by {rules.origin}" if verdict else None
        return None

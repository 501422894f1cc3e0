"""What is left out of a folder: git's rules, .cortexignore, the config, and a few defaults."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from cortexd import agents
from cortexd.common import checkouts, git
from cortexd.common.paths import is_within
from cortexd.formats.files import read_small_text
from cortexd.mining.projects import checkout_of

OWN_IGNORE_FILE = ".cortexignore"
IGNORE_FILES = (".gitignore", OWN_IGNORE_FILE)

_GLOBAL, _EXCLUDE = "git's global ignore file", ".git/info/exclude"
_OF_GIT = (_GLOBAL, _EXCLUDE, ".gitignore")
_GIT_SECONDS = 5
_DEFAULTS = (
    *(".git", ".hg/", ".svn/", *IGNORE_FILES),
    *("node_modules/", "__pycache__/", ".venv/", "site-packages/", "*.egg-info/", ".tox/", ".terraform/"),
    *(".cache/", ".mypy_cache/", ".pytest_cache/", ".ruff_cache/", ".idea/", ".obsidian/", ".Trash*/", ".trash/"),
    *(".ssh/", ".gnupg/", ".aws/", ".kube/"),
    *("*~", ".*.sw?", ".#*", r"\#*#", "*.tmp", "*.tmp.[0-9]*", "*___jb_*___", ".DS_Store", "._*", "~$*"),
    # Old copies that editors and sync tools keep.
    *(".ipynb_checkpoints/", ".history/", ".vshistory/", ".lh/", ".Rproj.user/", "*.bak", "*.orig", "*.rej"),
    *("**/logseq/bak/", "**/logseq/.recycle/", "**/logseq/version-files/", ".smart-env/", ".~lock.*#"),
    *(".stversions/", ".syncthing.*", "*.sync-conflict-*", ".dropbox.cache/", "*[Cc]onflicted copy*"),
    *("**/.sync/Archive/", "*_conflict-[0-9]*-[0-9]*", ".SynologyWorkingDirectory/", "@eaDir/", r"\#recycle/"),
    *("$RECYCLE.BIN/", ".snapshots/"),
    *(pattern for agent in agents.every() for pattern in agent.ignored),
)


@dataclass(frozen=True)
class _RuleSet:
    folder: str
    origin: str
    patterns: tuple[tuple[GitIgnoreSpecPattern, bool], ...]
    """Each pattern without its closing slash, and whether it had one."""

    def ignores(self, path: str, *, is_folder: bool) -> bool | None:
        """The verdict of the last pattern that matches the path itself. The walk has judged the folders above it."""
        relative = path[len(self.folder) :].lstrip("/")
        for pattern, only_folders in reversed(self.patterns):
            found = pattern.match_file(relative) if is_folder or not only_folders else None
            if found and not any(found.match.groupdict().values()):  # the group is the slash after a folder above
                return pattern.include
        return None


def _compiled(lines: Iterable[str]) -> tuple[tuple[GitIgnoreSpecPattern, bool], ...]:
    patterns = []
    for line in lines:
        only_folders = line.rstrip(" ").endswith("/")
        with suppress(ValueError):  # git also passes over a pattern it cannot read
            patterns.append((GitIgnoreSpecPattern(line.rstrip(" ")[:-1] if only_folders else line), only_folders))
    return tuple(pair for pair in patterns if pair[0].include is not None)


def _rule_sets(folder: str, origin: str, lines: Iterable[str]) -> tuple[_RuleSet, ...]:
    return (_RuleSet(folder, origin, patterns),) if (patterns := _compiled(lines)) else ()


def _global_ignore_file(checkout: str) -> str:
    """Asks git for its global ignore file, since its config files include each other."""
    with suppress(git.GitError):
        if named := git.run(checkout, "config", "--path", "core.excludesFile", seconds=_GIT_SECONDS).strip():
            return os.path.join(checkout, os.fsdecode(named))
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")


_DEFAULT_PATTERNS = _compiled(_DEFAULTS)


class OwnRules:
    """What the user has told cortexd itself to leave out. It also judges paths that no longer exist."""

    def __init__(self, root: str, configured: Sequence[str], ignore_files: Iterable[str]) -> None:
        texts = {path: read_small_text(path) for path in sorted(ignore_files, key=len) if os.path.isfile(path)}
        self.files = list(texts)
        self.wording = ascii((configured, texts))
        self._sets = [*_rule_sets(root, "mining.ignore", configured)]
        for path, text in texts.items():
            self._sets += _rule_sets(os.path.dirname(path), OWN_IGNORE_FILE, text.splitlines())
        self._folders: dict[str, bool] = {"/": False}

    def ignores(self, path: str, *, is_folder: bool = False) -> bool:
        if not self._sets:
            return False
        if (folder := os.path.dirname(path)) not in self._folders:
            self._folders[folder] = self.ignores(folder, is_folder=True)
        above = (rules for rules in reversed(self._sets) if is_within(folder, rules.folder))
        verdicts = (rules.ignores(path, is_folder=is_folder) for rules in above)
        return self._folders[folder] or bool(next((one for one in verdicts if one is not None), False))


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
        defaults = _RuleSet(root, "default", _DEFAULT_PATTERNS)
        return cls((defaults, *inherited._sets, *_rule_sets(root, "mining.ignore", configured)))

    def entering(self, folder: str) -> "IgnoreRules":
        sets, paths = self._sets, {name: os.path.join(folder, name) for name in IGNORE_FILES}
        if checkouts.is_a_checkout(folder):  # the rules of a repository end at the next one
            sets = tuple(rules for rules in sets if rules.origin not in _OF_GIT)
            exclude = os.path.join(checkouts.common_folder_of(folder), "info", "exclude")
            paths = {_GLOBAL: _global_ignore_file(folder), _EXCLUDE: exclude, **paths}
        for origin, path in paths.items():
            if os.path.isfile(path):
                sets += _rule_sets(folder, origin, read_small_text(path).splitlines())
        return IgnoreRules(sets)

    def reason(self, path: str, *, is_folder: bool) -> str | None:
        is_tracked = False
        for rules in reversed(self._sets):
            verdict = None if is_tracked and rules.origin != "default" else rules.ignores(path, is_folder=is_folder)
            # A `!*/` in a .gitignore does not mean .git or .ssh, so git's rules lift none of our defaults.
            is_tracked |= verdict is False and rules.origin in _OF_GIT
            if verdict or (verdict is False and not is_tracked):
                return f"ignored by {rules.origin}" if verdict else None
        return None

"""Lists the files of a source. Links are never followed, so there are no loops to fall into."""

import os
import stat
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from cortexd.formats.files import reason_for
from cortexd.mining.ignore import IgnoreRules
from cortexd.store.sources import SourceRow


@dataclass
class WalkResult:
    entries: dict[str, os.stat_result] = field(default_factory=dict)
    """Everything but folders."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """What could not be looked into, and why. Nothing below these counts as deleted."""
    ignored: dict[str, str] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)


class Walker:
    """Walks a source. It caches the ignore rules that it reads, so use one for each scan."""

    def __init__(
        self,
        source: SourceRow,
        ignore: Sequence[str],
        fenced_off: Collection[str],
        on_folder: Callable[[str], None] = lambda _: None,
        only: Sequence[str] = (),
    ) -> None:
        """`on_folder` runs before a folder is listed, so a watch set there misses nothing.

        With `only`, all is left out that neither matches one of those patterns nor leads to a match.
        """
        self._only = [pattern.split("/") for pattern in only]
        self._source = source
        self._fenced_off = fenced_off
        self._on_folder = on_folder
        self._rules: dict[str, IgnoreRules | None] = {}
        if source.is_folder:
            self._rules[source.path] = IgnoreRules.above(source.path, ignore).entering(source.path)

    def walk(self, paths: Collection[str]) -> WalkResult:
        listing = WalkResult()
        if not self._source.is_folder:
            self._on_folder(os.path.dirname(self._source.path))
        waiting = list(paths)
        while waiting:
            path = waiting.pop()
            try:
                waiting += self._visit(path, listing)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError as error:
                listing.unreadable[path] = reason_for(error)
        return listing

    def admits(self, path: str) -> bool:
        if path == self._source.path:
            return True
        rules = self._rules_in(os.path.dirname(path))
        return rules is not None and not self._reason(rules, path, is_folder=os.path.isdir(path))

    def _visit(self, path: str, listing: WalkResult) -> list[str]:
        is_root = path == self._source.path
        info = os.stat(path) if is_root else os.lstat(path)
        is_folder = stat.S_ISDIR(info.st_mode)
        if not is_root:
            rules = self._rules_in(os.path.dirname(path))
            if rules is None or path in self._fenced_off:
                return []
            if reason := self._reason(rules, path, is_folder=is_folder):
                listing.ignored[path] = reason
                return []
        if not is_folder:
            listing.entries[path] = info
        elif self._source.is_folder and path not in listing.folders:
            self._on_folder(path)
            listing.folders.add(path)
            return [os.path.join(path, name) for name in os.listdir(path)]
        return []

    def _reason(self, rules: IgnoreRules, path: str, *, is_folder: bool) -> str | None:
        if self._only:
            names = os.path.relpath(path, self._source.path).split("/")
            deep_enough = (
                one for one in self._only if (len(one) > len(names) if is_folder else len(one) == len(names))
            )
            if not any(all(map(fnmatchcase, names, pattern)) for pattern in deep_enough):
                return "not one of the agent's transcripts"
        return rules.reason(path, is_folder=is_folder)

    def _rules_in(self, folder: str) -> IgnoreRules | None:
        """The ignore rules inside a folder, or None if the folder is itself left out."""
        unknown = []
        while folder not in self._rules and folder != "/":
            unknown.append(folder)
            folder = os.path.dirname(folder)
        rules = self._rules.get(folder)
        for folder in reversed(unknown):
            left_out = folder in self._fenced_off or os.path.islink(folder)
            if rules is None or left_out or self._reason(rules, folder, is_folder=True):
                rules = None
            else:
                rules = rules.entering(folder)
            self._rules[folder] = rules
        return rules

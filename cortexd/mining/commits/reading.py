"""One pass over a history, which brings the stored commits in line with git's.

It can be cut off anywhere. Until it has ended, the history has no bookmark, and the next pass compares every hash.
"""

import os
import secrets
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from cortexd.common import commit_paths, git, masking
from cortexd.common.masking import scrub
from cortexd.common.paths import is_within
from cortexd.common.progress import ProgressCallback
from cortexd.mining import tombstones
from cortexd.mining.commits.git_log import Commit, GitLog
from cortexd.mining.ignore import OwnRules
from cortexd.mining.placement import Placer
from cortexd.mining.save import ScanCounts
from cortexd.store import commits
from cortexd.store.commits import CommitPassages
from cortexd.store.documents import DocumentInfo
from cortexd.store.sources import SourceRow
from cortexd.store.store import Store
from cortexd.text import commit_messages
from cortexd.text.commit_messages import COMMIT
from cortexd.text.outline import SkipFileError
from cortexd.text.passages import text_hash, to_passages

_BATCH = 1000
_MAX_FILES = 1000
"""Of a commit that changes more, only the renames are noted."""
_FILES_AS_LABELS = 4
_SUBJECT_ALONE = 0.2
_ABBREVIATIONS = (7, 8, 12)


class OvertakenError(Exception):
    """A forget, an undo or a rollback came between reading and saving."""


class _Plan(NamedTuple):
    new: list[str]
    gone: list[str]


@dataclass
class HistoryPass:
    store: Store
    source: SourceRow
    placer: Placer
    checkout: str
    folder: str
    rules: OwnRules
    writing: Callable[[], AbstractContextManager[sqlite3.Connection]]
    """Opens a write transaction under the miner's lock, if the source is still to be read."""
    counts: ScanCounts

    def __post_init__(self) -> None:
        self._log, self._path = GitLog(self.checkout, self.folder), commit_paths.path_of(self.folder, "")
        versions = (COMMIT.version, masking.VERSION, sorted(self._log.shallow))
        self._recipe = text_hash(ascii((versions, self.source.key, self.source.wing, self.rules.wording)))[:12]
        with self.store.read() as db:
            self._stored = commits.history_at(db, self.folder)
            self._wing = self.placer.wing(db, self._path, claim=False)
            self._forgotten = tombstones.of_commits(db, self.folder, self._wing)
        self._bookmark = self._stored.bookmark if self._stored else None
        self._masked: dict[str, str] = {}

    def run(self, progress: ProgressCallback, *, full: bool) -> None:
        tips = self._log.tips()
        if (last := " ".join([self._recipe, *tips])) == self._bookmark and not full:
            return
        plan = (None if full else self._since_the_bookmark(tips)) or self._against_the_store(tips, full=full)
        removals, additions, added = _batches(plan.gone), _batches(plan.new), list[str]()
        for batch in removals[:-1]:
            self._save(batch, [], None, added)
        # Git reads the next batch while this one is stored.
        with ThreadPoolExecutor(1, "git") as executor:
            ahead = executor.submit(self._log.commits, additions[0])
            for number, following in enumerate([*additions[1:], []]):
                read, ahead = ahead.result(), executor.submit(self._log.commits, following)
                self._save([] if number else removals[-1], read, None if following else last, added)
                if following:
                    progress("reading commits", (number + 1) * _BATCH, len(plan.new))

    def _since_the_bookmark(self, tips: list[str]) -> _Plan | None:
        recipe, *old = (self._bookmark or "").split(" ")
        with suppress(git.GitError):  # an old tip may have been collected as garbage
            if recipe == self._recipe:
                return _Plan(self._log.hashes(tips, old), self._log.hashes(old, tips))
        return None

    def _against_the_store(self, tips: list[str], *, full: bool) -> _Plan:
        hashes = self._log.hashes(tips)
        with self.store.read() as db:
            stored = commits.recipes(db, self._stored.key) if self._stored else {}
        if hashes and not stored:
            with self.writing() as db:
                commits.adopt_imported(db, self.folder, self._wing, hashes)
        new = [commit for commit in hashes if full or stored.get(commit) != self._recipe]
        return _Plan(new, sorted(stored.keys() - set(hashes)))

    def _save(self, gone: list[str], read: list[Commit], bookmark: str | None, added: list[str]) -> None:
        """Stores one batch. Only the last has a bookmark, and the others leave a token that shows any meddling."""
        now = self.store.now()
        prepared = [self._prepared(commit, now) for commit in read]
        with self.writing() as db:
            stored = commits.history_at(db, self.folder)
            is_refiled = self.placer.wing(db, self._path, claim=bool(read)) != self._wing
            if (stored and stored.bookmark) != self._bookmark or self._forgotten.is_old(db) or is_refiled:
                raise OvertakenError
            self._bookmark = bookmark or secrets.token_hex(4)
            key = commits.save_history(db, self.source.key, self.folder, self.rules.files, self._bookmark)
            self.counts.removed += commits.remove(db, self.folder, gone)
            new = commits.save(
                db, commits.HistoryRow(key, self.source.key, self.folder, "", None), self._recipe, prepared
            )
            self.counts.added += len(new)
            added += new
            if bookmark:
                commits.hand_on_pins(db, added)

    def _prepared(self, commit: Commit, now: int) -> CommitPassages:
        own = [file for file in commit.files if self._is_wanted(f"{self.checkout}/{file.path}")]
        text = commit_messages.own_words(commit.message, commit.author, is_merge=commit.is_merge)
        passages, labels = [], [commit.hash, *(commit.hash[:length] for length in _ABBREVIATIONS)]
        if text and (own or not commit.files):
            with suppress(SkipFileError):
                passages = self._forgotten.survivors(to_passages(text, COMMIT, find_holes=self._forgotten.holes))
        kept = own if len(own) <= _MAX_FILES else [file for file in own if file.renamed_from]
        files = [(self._mask(path), former and self._mask(former)) for path, former in kept]
        labels += [os.path.basename(path) for path, _ in files] if len(files) <= _FILES_AS_LABELS else ()
        filing = DocumentInfo(
            id_seed=f"commit {commit.authored_at}",
            wing=self._wing,
            room=commits.ROOM,
            layer="recall",
            kind="commit",
            modified=min(commit.authored_at, now),
            now=now,
            name=" ".join(labels),
            importance=None if commit_messages.has_a_body(text) else _SUBJECT_ALONE,
        )
        return CommitPassages(commit.hash, passages, filing, files)

    def _is_wanted(self, path: str) -> bool:
        return (self.folder == self.checkout or is_within(path, self.folder)) and not self.rules.ignores(path)

    def _mask(self, path: str) -> str:
        return self._masked.get(path) or self._masked.setdefault(path, scrub(path))


def _batches(hashes: list[str]) -> list[list[str]]:
    """At least one batch, which may be empty."""
    return [hashes[start : start + _BATCH] for start in range(0, len(hashes) or 1, _BATCH)]

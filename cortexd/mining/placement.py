"""Which project and room a file of a source belongs to."""

import os
import sqlite3
from dataclasses import dataclass

from cortexd import agents
from cortexd.common.masking import scrub
from cortexd.common.paths import is_within, printable
from cortexd.mining.presence import anchor
from cortexd.mining.projects import GENERAL, checkout_of, project_around, project_of, wing_in
from cortexd.store.sources import SourceRow
from cortexd.transcripts.turns import TranscriptTurn


@dataclass(frozen=True)
class Placement:
    project: str
    wing_owner: str
    """The project; or, for reference documents, the source, since those get a wing of their own."""
    room: str
    folder: str
    """The file's folder, relative to the source or to a repository inside it."""


class Placer:
    """Works out placements. It caches what it finds on disk, so use one for each scan."""

    def __init__(self, source: SourceRow, settled: list[str]) -> None:
        self._settled = settled
        self._source = source
        self._root = anchor(source)
        self._by_folder: dict[str, Placement] = {}
        self._turn_projects: dict[tuple[str, str], str] = {}

    def wing(
        self, db: sqlite3.Connection, path: str, *, claim: bool, project: str | None = None, remote: str | None = None
    ) -> str:
        """The wing of a file. For a turn of a transcript, `project` is where it took place."""
        if project and self._source.layer != "knowledge":
            return wing_in(db, self._source.wing, project, claim=claim, remote=remote)
        return wing_in(db, self._source.wing, self.place(path).wing_owner, claim=claim)

    def project_of(self, turn: TranscriptTurn) -> str | None:
        """A turn's project. In a folder outside any repository, that is the one where its conversation began."""
        if not (turn.folder and turn.first_folder):
            return None
        if (key := (turn.folder, turn.first_folder)) not in self._turn_projects:
            folder, first = map(os.path.realpath, key)
            self._turn_projects[key] = project_around(folder, self._settled) or project_of(first)
        return self._turn_projects[key]

    def place(self, path: str) -> Placement:
        folder = self._root if path == self._source.path else os.path.dirname(path)
        if folder not in self._by_folder:
            self._by_folder[folder] = self._place_folder(folder)
        return self._by_folder[folder]

    def _place_folder(self, folder: str) -> Placement:
        checkout = checkout_of(folder)
        of_the_notes = next(filter(None, (one.project_of_notes(folder, project_of) for one in agents.every())), None)
        project = of_the_notes or project_around(folder, self._settled) or printable(self._root)
        is_knowledge = self._source.layer == "knowledge"
        top = checkout if checkout and is_within(checkout, self._root) and not is_knowledge else self._root
        relative = scrub(printable(folder[len(top) :].strip("/")))
        if of_the_notes:  # or the name of its folder, which spells out a path, would be its room
            relative = "memory"
        return Placement(
            project=project,
            wing_owner=f"{self._source.path}/" if is_knowledge else project,
            room=relative.partition("/")[0] or GENERAL,
            folder=relative,
        )

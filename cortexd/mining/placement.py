"""Which project and room a file of a source belongs to."""

import os
from dataclasses import dataclass

from cortexd.common.masking import scrub
from cortexd.common.paths import is_within, printable
from cortexd.mining.presence import anchor
from cortexd.mining.projects import GENERAL, checkout_of, project_at
from cortexd.store.sources import Source


@dataclass(frozen=True)
class Placement:
    project: str
    wing_owner: str
    """The project; or, for reference documents, the source, since those get a wing of their own."""
    room: str
    folder: str
    """Relative to the source, or to a repository inside it."""


class Placer:
    """Remembers what it finds on disk, so use one for one scan."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._root = anchor(source)
        self._by_folder: dict[str, Placement] = {}

    def place(self, path: str) -> Placement:
        folder = self._root if path == self._source.path else os.path.dirname(path)
        if folder not in self._by_folder:
            self._by_folder[folder] = self._place_folder(folder)
        return self._by_folder[folder]

    def _place_folder(self, folder: str) -> Placement:
        checkout = checkout_of(folder)
        project = project_at(checkout, otherwise=self._root)
        is_knowledge = self._source.layer == "knowledge"
        top = checkout if checkout and is_within(checkout, self._root) and not is_knowledge else self._root
        relative = scrub(printable(folder[len(top) :].strip("/")))
        return Placement(
            project=project,
            wing_owner=f"{self._source.path}/" if is_knowledge else project,
            room=relative.partition("/")[0] or GENERAL,
            folder=relative,
        )

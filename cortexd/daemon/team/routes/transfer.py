"""Exports and imports whose file is on the user's machine. They hold the user's own palace, and nothing shared."""

from collections.abc import Iterable, Iterator

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.common.errors import CortexError
from cortexd.common.progress import Caller
from cortexd.daemon.team.visibility import View
from cortexd.transfer import exporting, importing, records
from cortexd.transfer.importer import ImportOptions


def export(view: View, path: str, wing: str | None) -> int:
    return exporting.export(view.own.palace, path, wing, as_markdown=False)["drawers"]


def import_file(view: View, caller: Caller, path: str, name: str, options: ImportOptions) -> wire.Imported:
    """Imports an uploaded file. `name` is what the user calls it."""
    try:
        with remote_paths.paths_are(remote=True):
            return importing.import_file(view.own.palace, caller, path, options, name, _without_files)
    except CortexError as error:
        raise CortexError(error.reason, error.message.replace(path, name)) from error


def _without_files(given: Iterable[records.Record]) -> Iterator[records.Record]:
    """The records without the paths that the daemon would go on to look at."""
    for record in given:
        if isinstance(record, records.PatternRecord):
            yield record.model_copy(update={"promoted_to": None, "promoted_at": None})
        elif not isinstance(record, records.FileRecord):
            yield record

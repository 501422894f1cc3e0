"""Imports an export file, or a MemPalace."""

from collections import Counter
from collections.abc import Callable, Iterable

from cortexd import wire
from cortexd.common import progress
from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.common.phrases import counted
from cortexd.history import backup_service
from cortexd.palace import Palace, await_vectors, keyword_only_notice
from cortexd.transfer.export_reader import records_in
from cortexd.transfer.importer import ImportOptions, import_records
from cortexd.transfer.mempalace import convert, databases
from cortexd.transfer.records import DrawerRecord, FactRecord, HeaderRecord, MemoryRecord, PatternRecord, Record


def import_file(
    palace: Palace,
    caller: progress.Caller,
    path: str,
    options: ImportOptions,
    name: str | None = None,
    select: Callable[[Iterable[Record]], Iterable[Record]] = iter,
) -> wire.Imported:
    palace.paths.check_not_own(path)
    promised, total = _check(path)
    result = _import(palace, caller, select(records_in(path)), total, name or printable(path), options)
    if promised > total:
        cut_short = f"The export had {counted(promised, 'drawer')}, but the file has {total:,}. Is it cut short?"
        result["notices"].append(cut_short)
    return result


def import_mempalace(palace: Palace, caller: progress.Caller, folder: str, options: ImportOptions) -> wire.Imported:
    found, records = databases.find(folder), list[Record]()
    scratch = palace.paths.import_scratch
    with palace.backups.lock:  # there is one scratch folder
        for path in found.stores:
            for record in convert.drawers(databases.drawers(path, found.collection, scratch)):
                records.append(record)
                caller.progress("reading the MemPalace", 0, 0)
        for path in found.graphs:
            records += convert.facts(databases.triples(path, scratch))
    result = _import(palace, caller, records, len(records), f"the MemPalace in {printable(folder)}", options)
    result["notices"] += found.notices if records else [f"It holds no facts, and no drawers in {found.collection}."]
    return result


def _import(
    palace: Palace, caller: progress.Caller, records: Iterable[Record], total: int, name: str, options: ImportOptions
) -> wire.Imported:
    with palace.backups.lock:
        backup_service.before_bulk_work(palace, "import")
        operation, importer = import_records(
            palace, records, name, options, lambda done: caller.progress("importing", min(done, total), total)
        )
    count = importer.outcomes["new"]
    embedded_before = palace.indexer.embedded[None]
    pending = await_vectors(palace, caller, [])
    notices = importer.notices()
    if pending and palace.indexer.is_stuck():
        notices.append(keyword_only_notice(palace))
    return {
        **operation.result(count),
        "present": importer.outcomes["present"],
        "left_out": importer.outcomes.total() - count - importer.outcomes["present"],
        "embedded": palace.indexer.embedded[None] - embedded_before,
        "notices": notices,
    }


def _check(path: str) -> tuple[int, int]:
    """Validates the whole file before any writer waits. Returns the drawers that it announces, and that it has."""
    promised, kinds = 0, Counter[type[Record]]()
    for record in records_in(path):
        kinds[type(record)] += 1
        promised += (record.drawers or 0) if isinstance(record, HeaderRecord) else 0
    if not kinds:
        raise CortexError("invalid", f"{printable(path)} is empty. Give a file that `cortex export` wrote.")
    return promised, kinds[DrawerRecord] + kinds[MemoryRecord] + kinds[FactRecord] + kinds[PatternRecord]

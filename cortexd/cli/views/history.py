"""History, backups and rollbacks as lines for the terminal."""

from collections.abc import Iterator, Sequence

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, short_time, size, styled
from cortexd.cli.views import common
from cortexd.cli.views import search as search_views
from cortexd.common.phrases import counted

_LOST_SHOWN = 10
_NO_BACKUPS = "No backups yet. `cortex backup` makes one."


def taken(backup: wire.Backup) -> Iterator[str]:
    yield f"Backed up to {short_path(backup['path'])} ({size(backup['size_bytes'])})."
    yield styled(f"To return to it: cortex rollback {backup['id']}", dim=True)


def backups(result: wire.Backups) -> Iterator[str]:
    for backup in result["backups"]:
        when, extent = styled(short_time(backup["timestamp"]), dim=True), "changes" if backup["base"] else "full"
        facts = f"{one_line(backup['trigger']):<9} {extent:<7} {size(backup['size_bytes']):>7}"
        yield f"{backup['id']}  {when}  {facts}  {one_line(backup['note'] or '')}".rstrip()
    if not (result["backups"] or result["notices"]):
        yield _NO_BACKUPS


def verified(result: wire.Verified) -> Iterator[str]:
    for backup in result["backups"]:
        yield f"{common.verdict(backup['ok'])}  {backup['id']}  {safe(backup['problem'] or '')}".rstrip()
    if not result["backups"]:
        yield _NO_BACKUPS
    elif not result["ok"]:
        yield "`cortex health --repair` makes a new full backup and sets the damaged ones aside."


def pruned(result: wire.Pruned) -> Iterator[str]:
    yield f"{result['summary']}."
    yield from (f"  {backup_id}" for backup_id in result["removed"])


def rolled_back(result: wire.RolledBack) -> Iterator[str]:
    yield f"{safe(result['summary'])}: the palace of {short_time(result['timestamp'])}."
    if result["removed"] is None:
        yield f"Drawers: {result['restored']:,} restored."
    else:
        yield f"Drawers: {result['removed']:,} lost, {result['restored']:,} restored, {result['changed']:,} changed."
        lost = result["lost_drawers"][:_LOST_SHOWN]
        yield from _indented([*map(search_views.drawer_line, lost)], of=result["removed"])
    if operations := result["lost_operations"]:
        yield f"Taken out of history: {counted(len(operations), 'operation')}."
        yield from _indented([*operation_lines(operations[:_LOST_SHOWN])], of=len(operations))
    if result["backup"]:
        yield styled(f"To take it back: cortex rollback {result['backup']}", dim=True)
    if result["set_aside"]:
        yield f"The damaged store is now in {short_path(result['set_aside'])}."


def _indented(lines: list[str], *, of: int) -> Iterator[str]:
    yield from (f"  {line}" for line in lines)
    if of > len(lines):
        yield f"  and {of - len(lines):,} more"


def operation_lines(operations: Sequence[wire.Operation]) -> Iterator[str]:
    for operation in operations:
        undone = styled(" (undone)", fg="yellow") if operation["undone"] else ""
        when = styled(short_time(operation["timestamp"]), dim=True)
        yield f"{operation['id']}  {when}  {one_line(operation['description'])}{undone}"


def history(result: wire.History) -> Iterator[str]:
    yield from operation_lines(result["operations"]) if result["operations"] else ["No operations."]

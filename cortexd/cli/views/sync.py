"""The results of `sync` as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, short_time, styled
from cortexd.common.phrases import counted


def synced(result: wire.Synced) -> Iterator[str]:
    yield f"{safe(result['summary'])}."
    yield from _waiting(result)


def started(result: wire.SyncStarted) -> Iterator[str]:
    yield from synced(result)
    yield "\nThe key is shown only now. Keep it in your password manager, and never in the folder:\n"
    yield f"  {result['key']}\n"
    yield "On each other machine, once the folder has arrived there, run `cortex sync join DIR`. It asks for the key."


def status(result: wire.SyncStatus) -> Iterator[str]:
    if result["folder"] is None:
        yield "This machine does not sync. `cortex sync init DIR` starts that."
        return
    yield f"Syncs through {short_path(result['folder'])}"
    width = max((len(one_line(machine["name"])) for machine in result["machines"]), default=0)
    for machine in result["machines"]:
        when = f"{'last wrote' if machine['is_this'] else 'last heard'} {short_time(machine['last_heard'])}"
        notes = [machine["id"], *["this machine"] * machine["is_this"], *["newer format"] * machine["has_newer_format"]]
        yield f"  {one_line(machine['name']).ljust(width)}  {when}  {styled(' · '.join(notes), dim=True)}"
    if result["excluded"]:
        yield f"Kept out: {one_line(', '.join(result['excluded']))}"
    yield from _waiting(result)


def _waiting(result: wire.SyncStatus) -> Iterator[str]:
    if result["unsent"]:
        yield f"Not in the folder yet: {counted(result['unsent'], 'change')}."
    if result["waiting"]:
        yield f"Waiting for a file that has not come: {counted(result['waiting'], 'change')}."
    if result["conflicts"]:
        yield f"Changed on two machines: {counted(result['conflicts'], 'field')}. `cortex review` lets you choose."

"""Lowers the memories that nobody uses, and later marks them stale. It deletes nothing.

Passages of files never decay, since the user keeps the files. Of conversations only the small talk and the tool
output do: the rest is what a question about last year is answered from.
"""

from cortexd.common.dates import DAY
from cortexd.common.phrases import counted
from cortexd.dmn.job import EXAMPLES, JobOutcome, RunContext
from cortexd.memories.unused import Unused, unused
from cortexd.store import drawer_writes, drawers, fades, memories


def work(run: RunContext) -> JobOutcome:
    store, days = run.palace.store, run.palace.settings.dmn.decay_days
    run.palace.accesses.save()
    with store.operation("decay") as operation:
        db, now = operation.db, store.now()
        found = list(unused(db, now, days, days * DAY // 2))
        faded = fades.among(db, (key for one in found for key in one.keys))
        going = [one for one in found if one.stale_at <= now]
        fading = [one for one in found if one.stale_at > now and not faded.issuperset(one.keys)]
        if not run.dry_run:
            drawer_writes.set_decayed(db, (key for one in going for key in one.keys), decayed=True)
            fades.add(db, (key for one in fading for key in one.keys), now)
        marked = f"{run.verb('Marked', 'mark')} {_how_many(going)} stale after {counted(days, 'day')} without use"
        operation.summary = f"{marked}, and {'lower' if run.dry_run else 'lowered'} {_how_many(fading)}"
        nodes = memories.nodes(db, drawers.owners(db, (one.first for one in going[:EXAMPLES])).values()).values()
    examples = [f"stale {node['id']}: {node['title']}" for node in nodes]
    return JobOutcome(operation.summary, len(going) + len(fading), [operation.id] * operation.recorded, examples)


def _how_many(found: list[Unused]) -> str:
    written = sum(one.is_memory for one in found)
    passages = f" and {counted(len(found) - written, 'passage')} of conversation" * (written < len(found))
    return f"{counted(written, 'memory')}{passages}"

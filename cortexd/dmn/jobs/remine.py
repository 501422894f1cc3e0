"""Catches what the watcher missed."""

from cortexd.common import progress
from cortexd.common.paths import printable
from cortexd.common.phrases import counted
from cortexd.dmn.job import EXAMPLES, JobOutcome, RunContext
from cortexd.sources import intake, registry
from cortexd.store import sources


def work(run: RunContext) -> JobOutcome:
    palace = run.palace
    if run.dry_run:
        with palace.store.read() as db:
            followed = sources.followed(sources.active(db))
        paths = [printable(path) for source in followed for path in palace.miner.outdated(source)]
        return JobOutcome(f"Would look at {counted(len(paths), 'file')} again", len(paths), examples=paths[:EXAMPLES])
    registry.note_projects(palace)
    result = intake.remine(palace, progress.Caller(run.progress), is_nightly=True)
    drawers = f"{counted(result['added'], 'drawer')} added, {result['removed']:,} removed"
    summary = f"Read {result['changed']:,} of {counted(result['files'], 'file')}: {drawers}"
    return JobOutcome(summary, result["added"] + result["removed"])

"""Sources and the results of mining as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import safe, short_path, styled
from cortexd.cli.views.common import skipped_lines
from cortexd.common.phrases import counted, excerpt

_RULE_CHARS = 100


def mined(result: wire.MineResult) -> Iterator[str]:
    wings = result["wings"]
    where = f" in {safe(', '.join(wings)) if len(wings) <= 4 else counted(len(wings), 'wing')}" if wings else ""
    work = f"{result['added']:,} added, {result['removed']:,} removed, {result['embedded']:,} embedded"
    ignored = f"; {counted(len(result['ignored']), 'path')} ignored" if result["ignored"] else ""
    commits = f", {counted(result['commits'], 'commit')}" if result["commits"] else ""
    held = f"{counted(result['files'], 'file')}{commits}, {counted(result['drawers'], 'drawer')}"
    yield f"{held}{where} ({work}{ignored})."
    if result["skipped"]:
        yield f"Skipped {counted(len(result['skipped']), 'file')}:"
        yield from skipped_lines(result["skipped"])
    if "found" in result:
        yield from found(result["found"])


def found(taught: wire.Found) -> Iterator[str]:
    counts = {"rule": taught["rules"], "fix": taught["fixes"], "candidate": taught["candidates"]}
    learned = ", ".join(counted(count, noun) for noun, count in counts.items())
    yield f"\nLearned from {counted(taught['conversations'], 'conversation')}: {learned}."
    yield from (f"  {safe(excerpt(rule, _RULE_CHARS))}" for rule in taught["examples"])
    yield "`cortex review` lets you keep, reword or dismiss them, and `cortex recent` shows where each one stopped."


def initialised(result: wire.InitResult) -> Iterator[str]:
    where = f"at {short_path(result['home'])}" if result["home"] else "with your team"
    yield f"The palace is {where}, and its daemon is running."
    if result["files"] or result["skipped"]:
        yield from mined(result)
    yield "\nTry next:"
    yield '  cortex search "how do we deploy?"' if result["drawers"] or not result["home"] else "  cortex watch DIR"
    yield '  cortex add "We decided to keep the API on v2"'
    yield "  cortex    # the dashboard"


def sources(result: wire.Sources) -> Iterator[str]:
    for source in result["sources"]:
        colour = {"watching": "green", "missing": "red", "paused": "yellow"}.get(source["state"])
        skipped = f", {source['skipped']:,} skipped" if source["skipped"] else ""
        figures = f"{counted(source['files'], 'file')}, {counted(source['drawers'], 'drawer')}{skipped}"
        where = safe(", ".join(source["wings"]))
        yield f"{styled(source['state'].ljust(8), fg=colour)}  {short_path(source['path'])}  {where} ({figures})"
    if not result["sources"]:
        yield "No sources. Add one with `cortex watch DIR`."

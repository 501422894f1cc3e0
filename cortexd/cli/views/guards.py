"""Guards as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, short_time, styled
from cortexd.cli.views import common
from cortexd.common.phrases import counted


def changed(result: wire.GuardChange) -> Iterator[str]:
    yield from common.changed(result)
    yield f"  {result['id']}  {one_line(result['reason'])}"


def promoted(result: wire.Promoted) -> Iterator[str]:
    yield from common.changed(result)
    yield f"  {result.get('id', 'reason')}  {one_line(result['text'])}"


def listed(result: wire.Guards) -> Iterator[str]:
    for guard in result["results"]:
        last = f", last {short_time(guard['last_fired'])}" if guard["fired"] else ""
        details = f"{one_line(guard['wing'])} · fired {counted(guard['fired'], 'time')}{last}"
        yield f"{guard['id']}  {styled(one_line(guard['command']), bold=True)}  {styled(details, dim=True)}"
        yield f"  {one_line(guard['reason'])}"
    if not result["results"]:
        yield 'No guards. Add one: cortex guard add --command "…" --reason "…"'


def counts(found: wire.GuardCounts) -> str:
    unchecked = f"{counted(found['unchecked'], 'command')} ran unchecked"
    return f"{found['active']:,} active, fired {counted(found['fired'], 'time')}; {unchecked}"

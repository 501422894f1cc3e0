"""The results of export and import as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import safe
from cortexd.cli.views import common


def exported(result: wire.Exported) -> Iterator[str]:
    yield f"{safe(result['summary'])}."


def imported(result: wire.Imported) -> Iterator[str]:
    present = f"; {result['present']:,} were here already" if result["present"] else ""
    yield from common.changed(result, present)

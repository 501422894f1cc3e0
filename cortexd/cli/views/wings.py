"""Wings as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, short_path, styled
from cortexd.common.phrases import counted

_MISSING_SHOWN = 2


def listed(result: wire.Wings) -> Iterator[str]:
    for wing in result["wings"]:
        details = " · ".join([counted(wing["drawers"], "drawer"), *wing["remotes"]])
        yield f"{styled(one_line(wing['name']), bold=True)}  {styled(one_line(details), dim=True)}"
        yield from (f"  {short_path(folder)}" for folder in wing["folders"] if folder not in wing["missing"])
        yield from (styled(f"  {short_path(one)} (not here)", dim=True) for one in wing["missing"][:_MISSING_SHOWN])
        if more := len(wing["missing"][_MISSING_SHOWN:]):
            yield styled(f"  and {more:,} more that are not here", dim=True)
    if not result["wings"]:
        yield "No wings yet. `cortex watch DIR` makes the first."

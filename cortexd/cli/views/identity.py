"""Instruction files, rules and slimming as lines for the terminal."""

from collections.abc import Iterator
from itertools import groupby

from cortexd import wire
from cortexd.cli.output import safe, short_path, styled
from cortexd.cli.views import common
from cortexd.common.phrases import excerpt, first_few

_GOES_TO = {"evolution": "errors", "knowledge": "reference", "recall": "history"}


def rule_change(result: wire.RuleChange) -> Iterator[str]:
    for number, line in enumerate(result["diff"].split("\n")):
        yield styled(line, fg={"+": "green", "-": "red"}.get(line[:1]) if number > 1 else None)
    yield from common.changed(result)


def rule_preview(result: wire.RuleChange) -> Iterator[str]:
    yield from rule_change(result)
    yield from map(safe, result["notices"])


def load(identity: wire.Instructions) -> str:
    lines = f"{identity['lines']:,} of {identity['budget']:,} lines"
    advice = "; `cortex identity slim` makes room" if identity["over_budget"] else ""
    colour = "red" if identity["over_budget"] else "green"
    return f"{styled(lines, fg=colour)}, about {identity['tokens']:,} tokens{advice}"


def instructions(result: wire.Instructions) -> Iterator[str]:
    for file in result["files"]:
        importer = styled(f"  from {short_path(file['imported_by'])}", dim=True) if file["imported_by"] else ""
        yield f"{file['lines']:>6,} lines {file['tokens']:>8,} tokens  {short_path(file['path'])}{importer}"
    yield f"{load(result)}." if result["files"] else "No agent loads an instruction file here."


def moves(result: wire.Slimmed) -> Iterator[str]:
    for path, its_moves in groupby(result["moves"], key=lambda move: move["file"]):
        yield styled(short_path(path), bold=True)
        for move in its_moves:
            where = first_few([f"{first}-{last}" if last > first else str(first) for first, last in move["ranges"]], 4)
            note = f"lines {where}" + (f"; {move['fixes']:,} for `cortex fix`" if move["fixes"] else "")
            heading = safe(excerpt(move["heading"].rpartition(" > ")[2], 60))
            yield f"  {_GOES_TO[move['layer']]:<9} {move['tokens']:>6,} tokens  {heading}  {styled(note, dim=True)}"
    share = result["tokens_after"] / max(1, result["tokens_before"])
    sizes = f" ({share:.0%}), and {result['lines_after']:,} of {result['lines_before']:,} lines"
    yield from common.changed(result, sizes if result["moves"] else "")


def slimmed(result: wire.Slimmed) -> Iterator[str]:
    yield from moves(result)
    if result["moves"] and not result["applied"]:
        yield "Nothing was changed. To move it: cortex identity slim --apply"

"""What agents were told, and the last conversations, as lines for the terminal."""

from collections.abc import Iterator
from itertools import count, groupby

from cortexd import wire
from cortexd.cli.output import one_line, short_time, styled
from cortexd.common.phrases import counted, first_few


def _id_width(conversations: set[str]) -> int:
    """How much of their ids tells these apart. Those of Codex and OpenCode start with the time."""
    return next(width for width in count(8) if len({name[:width] for name in conversations}) == len(conversations))


def told(result: wire.Told) -> Iterator[str]:
    def occasion(item: wire.ToldItem) -> tuple[str, ...]:
        return short_time(item["timestamp"]), item["wing"], item["conversation"], item["why"]

    width = _id_width({item["conversation"] for item in result["results"]})
    for (time, wing, conversation, why), items in groupby(result["results"], occasion):
        yield styled(one_line(f"{time} · {wing} · {conversation[:width]} · {why}"), bold=True)
        for item in items:
            stop = "stopped" if item["stopped"] else item["stop"] or "told only once"
            yield f"  {one_line(item['text'])}"
            yield styled(f"    {counted(item['tokens'], 'token')} · {stop}", dim=True)
    yield f"{counted(result['total'], 'item')}, {counted(result['tokens'], 'token')}."


def recent(result: wire.Recent) -> Iterator[str]:
    width = _id_width({one["conversation"] for one in result["results"]})
    for one in result["results"]:
        marks = [one["conversation"][:width], one["id"], *["still running"] * one["running"]]
        yield f"{styled(short_time(one['timestamp']), bold=True)}  {styled(one_line(' · '.join(marks)), dim=True)}"
        fields = (one["goal"], one["latest"], one["outcome"], one["left"], first_few(one["files"]))
        labelled = zip(("goal", "then", "outcome", "left", "edited"), fields, strict=True)
        yield from (f"  {label:<8} {one_line(text)}" for label, text in labelled if text)
    if not result["results"]:
        yield f"No conversation is known in {one_line(result['wing'])}."

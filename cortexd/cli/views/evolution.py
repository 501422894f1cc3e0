"""Errors and their fixes as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, short_time, styled
from cortexd.cli.views import common
from cortexd.common.phrases import counted, excerpt, track_record

_WIDTH = 110
_STATE_COLOURS = {"ready": "green", "promoted": "cyan"}


def _seen(pattern: wire.Pattern) -> str:
    return f"seen {counted(pattern['count'], 'time')} in {counted(pattern['conversations'], 'conversation')}"


def evolved(result: wire.Evolved) -> Iterator[str]:
    yield from common.changed(result, f", {_seen(result)}")
    yield from _error_and_fix(result)


def _error_and_fix(pattern: wire.Pattern) -> Iterator[str]:
    yield f"  {'error' if pattern['kind'] == 'error' else 'said '}  {safe(excerpt(pattern['error'], _WIDTH))}"
    if pattern["fix"]:
        yield f"  fix    {safe(excerpt(pattern['fix'], _WIDTH))} " + styled(f"({pattern['confidence']:.0%})", dim=True)


def fixes(result: wire.Fixes) -> Iterator[str]:
    for match in result["matches"]:
        yield styled(match["advice"], bold=True)
        if match["cause"]:
            yield f"  because: {one_line(match['cause'])}"
        origin = f"{'learned' if match['learned'] else 'taught'} in {one_line(match['wing'])}"
        seen = f"seen {counted(match['count'], 'time')}"
        seen += f", {track_record(match['worked'], match['tried'])}" if match["tried"] else ""
        yield styled(f"  {match['confidence']:.0%} · {seen} · {origin} · {match['pattern']}", dim=True)
    if not result["matches"]:
        yield 'No fix is known. Once you have one: cortex evolve --error - --fix "…"'


def review(result: wire.Review) -> Iterator[str]:
    others = [pattern for pattern in result["patterns"] if pattern["state"] != "ready"]
    for pattern in (*result["ready"], *others):
        flaky = f", {pattern['flaky']:,} passed on a retry" if pattern["flaky"] else ""
        state = styled(pattern["state"], fg=_STATE_COLOURS.get(pattern["state"]))
        details = f"{_seen(pattern)}{flaky} · last {short_time(pattern['last_seen'])} · {one_line(pattern['wing'])}"
        yield f"{styled(pattern['pattern'], bold=True)}  {state}  {styled(details, dim=True)}"
        yield from _error_and_fix(pattern)
        if pattern["promoted_to"]:
            since = f"seen {counted(pattern['since_promotion'] or 0, 'time')} since"
            yield f"  rule   in {short_path(pattern['promoted_to'])} from {short_time(pattern['promoted_at'])}, {since}"
        elif pattern["state"] == "ready":
            yield f"  next   cortex promote {pattern['pattern']}, or cortex dismiss {pattern['pattern']}"
        yield ""
    ready = f"{len(result['ready']):,} ready. That takes {counted(result['promote_after'], 'conversation')}"
    yield f"{counted(len(result['patterns']), 'pattern')} tracked, {ready}."

"""Facts as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, short_time, styled
from cortexd.cli.views import common


def _day(timestamp: str) -> str:
    return short_time(timestamp).removesuffix(" 00:00")


def _claim(fact: wire.Fact) -> str:
    subject, its_object = (styled(one_line(name), bold=True) for name in (fact["subject"], fact["object"]))
    return f"{subject} {one_line(fact['predicate'])} {its_object}"


def _line(fact: wire.Fact) -> str:
    bounds = (("from", fact["valid_from"]), ("until", fact["valid_to"]))
    period = " ".join(f"{word} {_day(moment)}" for word, moment in bounds if moment)
    place = styled(one_line(f"{fact['id']} · {fact['wing']}"), dim=True)
    return f"{_claim(fact)}  {styled(period, fg='green' if fact['current'] else 'yellow')}  {place}"


def listing(result: wire.Facts) -> Iterator[str]:
    yield from map(_line, result["facts"])
    if not result["facts"]:
        yield "No facts."


def written(result: wire.FactsWritten) -> Iterator[str]:
    yield from common.changed(result)
    yield from (f"  {_line(fact)}" for fact in result["facts"])


def change_lines(result: wire.FactChanges) -> Iterator[str]:
    for change in result["changes"]:
        verb = styled(change["change"], fg="green" if change["change"] == "began" else "yellow")
        wing = styled(one_line(change["fact"]["wing"]), dim=True)
        yield f"{_day(change['timestamp']):<16}  {verb}  {_claim(change['fact'])}  {wing}"
    if not result["changes"]:
        yield "No fact began or ended then."

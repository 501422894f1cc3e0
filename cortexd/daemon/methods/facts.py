"""Methods for facts over time."""

from cortexd import wire
from cortexd.common.dates import parse_moment, parse_period, parse_range
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Entity, Name, Path, Status, Title
from cortexd.facts import editing, timeline
from cortexd.memories import queries
from cortexd.store.drawers import Filters
from cortexd.store.facts import FactPage


def _moment(call: Call, date: str | None) -> int | None:
    return parse_moment(date, call.palace.store.now()) if date else None


@method("write")
def kg_add(
    call: Call,
    subject: Entity,
    predicate: Name,
    object: Title,
    valid_from: Name | None = None,
    valid_to: Name | None = None,
    wing: Name | None = None,
    cwd: Path | None = None,
) -> wire.FactsWritten:
    """Stores a fact. `conflicts` lists other values that hold at the same time, each with the command that ends one."""
    start, end = _moment(call, valid_from), _moment(call, valid_to)
    return editing.add(call.palace, (subject, predicate, object), start, end, wing=wing, folder=cwd)


@method("write")
def kg_invalidate(
    call: Call,
    subject: Entity,
    predicate: Name,
    object: Title,
    at: Name | None = None,
    replace: Title | None = None,
    wing: Name | None = None,
    cwd: Path | None = None,
) -> wire.FactsWritten:
    """Ends a fact now or `at` a date. `replace` is the object that holds from then on."""
    triple = subject, predicate, object
    return editing.invalidate(call.palace, triple, _moment(call, at), replace, wing=wing, folder=cwd)


@method("write")
def kg_update(
    call: Call,
    id: Name,
    subject: Entity | None = None,
    predicate: Name | None = None,
    object: Title | None = None,
    valid_from: Status | None = None,
    valid_to: Status | None = None,
) -> wire.FactsWritten:
    """Mends a fact that was never true as it is stored, and keeps its id. An empty date removes that date."""
    words = {"subject": subject, "predicate": predicate, "object": object}
    dates = {"valid_from": valid_from, "valid_to": valid_to}
    changes = {name: _moment(call, date) for name, date in dates.items() if date is not None}
    return editing.update(call.palace, id, changes | {name: word for name, word in words.items() if word})


@method("read")
def kg_query(call: Call, entity: Entity, as_of: Name | None = None, wing: Name | None = None) -> wire.Facts:
    """The facts that hold now, or held `as_of` a date, with `entity` on either side."""
    period = parse_period(as_of, call.palace.store.now()) if as_of else None
    return timeline.query(call.palace, entity, period, wing)


@method("read", positional=1)
def kg_timeline(
    call: Call,
    entity: Entity | None = None,
    wing: Name | None = None,
    limit: Count | None = None,
    offset: Count = 0,
    newest_first: bool = False,
    during: Name | None = None,
) -> wire.Timeline:
    """All facts, or those about `entity`, by their start. `total` counts them, whatever the `limit`.

    `during` keeps to those that held at any time in a period, such as "March".
    """
    period = parse_period(during, call.palace.store.now()) if during else None
    return timeline.timeline(call.palace, entity, wing, FactPage(limit, offset, newest_first, period))


@method("read")
def kg_changes(call: Call, since: Name, until: Name | None = None, wing: Name | None = None) -> wire.FactChanges:
    """What began or ended from the start of `since` to the end of `until`, or to now."""
    start, end = parse_range(since, until, call.palace.store.now())
    return timeline.changes(call.palace, start or 0, end, wing)


@method("read")
def kg_conventions(
    call: Call,
    category: wire.Category | None = None,
    wing: Name | None = None,
    all_wings: bool = False,
    cwd: Path | None = None,
) -> wire.Memories:
    """The conventions in force in `wing`, or in the project of `cwd`, the most often stated first."""
    return queries.conventions(call.palace, Filters(wing=wing, category=category), cwd, all_wings=all_wings)

"""Promise: what held when is answered as a plain list of intervals would answer it."""

import math
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common.dates import DAY
from support.in_process import LocalClient, content, history, scratch_palace

DAYS = range(8)
DAY_NUMBERS = st.sampled_from(DAYS)
NAMES = st.sampled_from(["ada", "Ada", "bob", "eve"])
CLAIMS = st.tuples(NAMES, st.sampled_from(["knows", "pays"]), NAMES)
STEPS = st.one_of(
    st.tuples(st.just("add"), st.integers(0, 20) | CLAIMS, DAY_NUMBERS, st.none() | DAY_NUMBERS),
    st.tuples(st.just("end"), st.integers(0, 20) | CLAIMS, DAY_NUMBERS, st.none() | NAMES),
)


def day(number):
    return None if number is None else str(date(2024, 2, 26) + timedelta(days=number))


def lower(claim):
    return tuple(word.lower() for word in claim)


def claims(result):
    return sorted(lower((fact["subject"], fact["predicate"], fact["object"])) for fact in result["facts"])


def objects(result):
    return [fact["object"] for fact in result["facts"]]


class Intervals:
    """Each entry is a claim, its start and its end. A method returns whether the step is allowed."""

    def __init__(self):
        self.entries = []

    def holding(self, moment):
        return {claim for claim, start, end in self.entries if start <= moment < end}

    def add(self, claim, start, end):
        end = math.inf if end is None else end
        is_known = any(c == claim and s <= start and end <= e for c, s, e in self.entries)
        self.entries += [(claim, start, end)] * (start < end and not is_known)
        return start < end

    def end(self, claim, moment, new):
        if claim not in self.holding(moment) or new == claim[2]:
            return False
        self.entries = [(c, s, moment if c == claim and s <= moment < e else e) for c, s, e in self.entries]
        if new and (*claim[:2], new) not in self.holding(moment):
            self.add((*claim[:2], new), moment, None)
        return True


@given(st.lists(STEPS, min_size=4, max_size=14))
def test_as_of_agrees_with_a_plain_list_of_intervals(steps):
    model = Intervals()
    with scratch_palace() as (palace, _):
        client = LocalClient(palace)
        for verb, claim, number, last in steps:
            if isinstance(claim, int):  # one that was added, so that periods overlap and invalidations are allowed
                claim = model.entries[claim % len(model.entries)][0] if model.entries else ("ada", "knows", "bob")
            try:
                if verb == "add":
                    client.kg_add(*claim, valid_from=day(number), valid_to=day(last))
                else:
                    client.kg_invalidate(*claim, at=day(number), replace=last)
                was_allowed = True
            except CortexError:
                was_allowed = False
            assert was_allowed == getattr(model, verb)(
                lower(claim), number, last.lower() if verb == "end" and last else last
            )
        for entity in ("ADA", "bob"):
            for number in (-1, *DAYS, None):
                holding = model.holding(1000 if number is None else number)
                expected = sorted(claim for claim in holding if entity.lower() in claim[::2])
                assert claims(client.kg_query(entity, as_of=day(number))) == expected


@given(st.lists(st.tuples(DAY_NUMBERS, st.integers(1, 5)), max_size=6), DAY_NUMBERS, st.integers(0, 4))
def test_changes_are_the_starts_and_ends_within_the_period(spans, since, length):
    with scratch_palace() as (palace, _):
        client = LocalClient(palace)
        for name, (start, days) in enumerate(spans):
            client.kg_add("a", "has", str(name), valid_from=day(start), valid_to=day(start + days))
        changes = client.kg_changes(day(since), until=day(since + length))["changes"]
    expected = [
        (day(moment), change, str(name))
        for name, (start, days) in enumerate(spans)
        for moment, change in ((start, "began"), (start + days, "ended"))
        if since <= moment <= since + length
    ]
    found = [(change["timestamp"][:10], change["change"], change["fact"]["object"]) for change in changes]
    assert sorted(found) == sorted(expected)
    assert found == sorted(found, key=lambda change: change[0])


def test_the_end_is_left_out_to_the_second(client):
    client.kg_add("a", "b", "c", valid_from="2024-03-01T10:00:00+02:00", valid_to="2024-03-01T11:00:00+02:00")
    moments = ("07:59:59", "08:00:00", "08:59:59", "09:00:00")
    assert [len(client.kg_query("a", as_of=f"2024-03-01T{at}Z")["facts"]) for at in moments] == [0, 1, 1, 0]


def test_a_fact_without_a_start_holds_since_it_was_learned(client, clock):
    [fact] = client.kg_add("Ada", "works_at", "Acme")["facts"]
    assert datetime.fromisoformat(fact["valid_from"]).timestamp() == clock.now
    assert [objects(client.kg_query("ada", as_of=when)) for when in ("today", "yesterday")] == [["Acme"], []]
    assert objects(client.kg_changes("today")) == ["Acme"]
    [dated] = client.kg_add("ada", "Works at", "ACME", valid_from="1999")["facts"]
    assert (dated["id"], dated["learned_at"], dated["valid_from"][:10]) == (
        fact["id"],
        fact["learned_at"],
        "1999-01-01",
    )


def test_a_fact_without_a_start_can_have_ended_before_it_was_learned(client):
    client.kg_add("Ada", "works_at", "Acme")
    old, new = client.kg_invalidate("Ada", "works_at", "Acme", at="March 2020", replace="Globex")["facts"]
    assert (old["valid_from"], old["valid_to"], old["invalidated_at"]) == (None, new["valid_from"], new["learned_at"])
    assert [objects(client.kg_query("ada", as_of=year)) for year in ("2019", "2021")] == [["Acme"], ["Globex"]]


def test_a_second_value_ends_no_other_and_is_told_of_the_conflict(client):
    client.kg_add("billing", "runs_on", "MySQL", valid_from="2010", valid_to="2015")
    client.kg_add("billing", "runs_on", "Oracle", wing="other")
    assert client.kg_add("billing", "runs_on", "Postgres 15", valid_from="2020")["conflicts"] == []
    assert client.kg_add("billing", "runs_on", "postgres  15", valid_from="2021")["operation"] is None
    added = client.kg_add("Billing", "runs_on", "Postgres 17", valid_from="2024-03")
    [conflict] = added["conflicts"]
    assert (
        conflict["command"]
        == "cortex kg invalidate billing runs_on 'Postgres 15' --replace 'Postgres 17' --at 2024-03-01"
    )
    assert conflict["command"] in added["notices"][0]
    assert objects(client.kg_query("billing", wing="api")) == ["Postgres 15", "Postgres 17"]


def test_a_replaced_fact_is_dated_and_below_its_successor_once_that_begins(client, clock):
    client.kg_add("billing", "runs_on", "MySQL", valid_from="2020")
    old, new = client.kg_invalidate("billing", "runs_on", "MySQL", at="tomorrow", replace="Postgres")["facts"]
    first, second = client.search("billing")["results"]
    assert (first["id"], first["cautions"], second["cautions"]) == (old["id"], [], [f"begins {new['valid_from'][:10]}"])
    clock.now += DAY
    first, second = client.search("billing on MySQL")["results"]
    assert (first["id"], second["superseded_by"]) == (new["id"], new["id"])
    assert second["text"] == f"billing runs_on MySQL (from 2020-01-01 until {old['valid_to'][:10]})"


def test_any_letter_case_and_spelling_of_an_accent_is_one_entity(client):
    client.kg_add("Zoë", "lives_in", "Straße 5")
    assert claims(client.kg_query("ZOE\u0308")) == claims(client.kg_query("STRASSE  5")) != []
    assert client.kg_query("%")["facts"] == []


def test_invalidating_keeps_to_the_callers_project(client):
    for wing in ("api", "web", "app"):
        client.kg_add("database", "is", "MySQL", valid_from="2020", wing=wing)
    assert client.kg_invalidate("database", "is", "MySQL")["wing"] == "api"
    with pytest.raises(CortexError, match="api, app, web"):
        client.kg_invalidate("database", "is", "MySQL", cwd="/")
    assert [fact["wing"] for fact in client.kg_query("database")["facts"]] == ["web", "app"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.kg_add("x", "y", "z", valid_from="2024", valid_to="2023", cwd="/"), "before it starts"),
        (lambda c: c.kg_add("x", "y", "z", valid_from="2024", valid_to="2024-01"), "as it starts"),
        (lambda c: c.kg_add("x", "y", "z", valid_from="03/04/2026"), "2026-03-04 or 2026-04-03"),
        (lambda c: c.kg_add("x", "y", "z", valid_to="soon"), "Cannot read the date"),
        (lambda c: c.kg_add("x", "y", "z", valid_from="999 years ago"), "before 1900"),
        (lambda c: c.kg_add("x", "y", " "), "object: it is empty"),
        (lambda c: c.kg_add("", "y", "z"), "subject: it is empty"),
        (lambda c: c.kg_invalidate("a", "is", "other", replace="new"), "never held. Known values: b"),
        (lambda c: c.kg_invalidate("a", "is", "b", wing="web"), "never held in the wing web"),
        (lambda c: c.kg_invalidate("a", "is", "b", at="2019", replace="new"), "before it starts"),
        (lambda c: c.kg_invalidate("a", "is", "b", replace="new"), "ended already"),
        (lambda c: c.kg_invalidate("a", "is", "b", at="2021", replace=""), "replace: it is empty"),
        (lambda c: c.kg_invalidate("a", "is", "b", at="2021", replace="B"), "the same"),
        (lambda c: c.kg_changes("2024", until="2023"), "Swap them"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_half_written(client, palace, call, message):
    client.kg_add("a", "is", "b", valid_from="2020", valid_to="2022")
    before = content(palace), history(palace)
    with pytest.raises(CortexError, match=message):
        call(client)
    assert (content(palace), history(palace)) == before


def test_a_mistyped_fact_is_mended_under_its_id_and_that_can_be_undone(client):
    fact = client.kg_add("billing", "runs_on", "Postgers", valid_from="2024-03-10", valid_to="2024-04")["id"]
    client.kg_add("billing", "runs_on", "MySQL", valid_to="2024-03"), client.kg_add("a", "b", "c", valid_from="2024-04")
    done = client.kg_update(fact, object="Postgres")
    assert [(one["id"], one["object"]) for one in client.kg_timeline(during="March 2024")["facts"]] == [
        (fact, "Postgres")
    ]
    assert (client.kg_query("Postgers")["facts"], client.search("Postgres")["results"][0]["id"]) == ([], fact)
    with pytest.raises(CortexError, match="before it starts"):
        client.kg_update(fact, valid_to="2023")
    client.undo(done["operation"])
    assert client.kg_timeline("Postgers")["total"] == 1

"""What a search may return, in a palace that has keywords alone."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.search.postings import PostingsCache, Term
from cortexd.search.request import SearchRequest
from cortexd.search.scope import Scope
from cortexd.search.snapshot import SnapshotCache
from cortexd.store.drawers import Filters
from support.harness import paragraphs, write
from support.in_process import add, scratch_palace


def found(palace, text, **filters):
    return [
        (hit["text"], hit["score"])
        for hit in palace.searcher.search(SearchRequest(text, Filters(**filters)))[0]["results"]
    ]


def test_stale_drawers_are_hidden_unless_asked_for(palace, notes, mine):
    mine(write(notes / "a.md", "An old_otter."))
    with palace.store.write() as db:
        db.execute("UPDATE drawers SET stale = 1")
    for query in ("otter", "old_otter"):
        assert found(palace, query) == found(palace, query, wing="notes") == []
        assert len(found(palace, query, stale=True)) == 1


def test_a_manual_in_another_wing_does_not_change_a_ranking(palace, tmp_path, notes, mine):
    write(notes / "a.md", "The gearbox leaks oil.")
    mine(write(notes / "b.md", "Buy olive oil.").parent)
    before = found(palace, "gearbox oil", wing="notes")
    mine(write(tmp_path / "manual" / "m.md", paragraphs(200, "gearbox")))
    assert found(palace, "gearbox oil", wing="notes") == before != []


def test_a_word_that_is_everywhere_is_still_found_when_it_is_all_there_is(palace, notes, mine):
    write(notes / "a.md", paragraphs(50, "gearbox"))
    mine(write(notes / "last" / "b.md", "One more gearbox.").parent.parent)
    assert len(found(palace, "gearbox unheard")) == 10
    assert len(found(palace, "gearbox paragraph", room="last")) == 1


_LAYOUT_WRITES = [
    "UPDATE drawers SET wing = 'w' || (key % :n) WHERE key % 2",
    "UPDATE drawers SET room = 'r' || :n, layer = 'knowledge' WHERE key % :n = 0",
    "UPDATE drawers SET stale = NOT stale WHERE key % :n = 1",
    "UPDATE drawers SET chapter = -:n WHERE key % :n = 0",
    "UPDATE drawers SET position = -position - :n",
    "UPDATE drawers SET timestamp = :n, kind = 'code', tags = json_array('t' || :n) WHERE key % :n = 0",
    "UPDATE drawers SET extra_words = 'noted Notes ' || :n WHERE key % :n = 0",
    "DELETE FROM drawers WHERE key % 5 = :n",
    "DELETE FROM documents WHERE key % 3 = :n % 3",
]
_FILTERS = [
    Filters(),
    Filters(wing="w1"),
    Filters(room="r2", stale=True),
    Filters(layer="knowledge"),
    Filters(kind="code", since=2, until=4),
    Filters(tags=["t2"]),
    Filters(only_memories=True),
    Filters(source="/nowhere"),
]
_SURROUNDINGS = """
    SELECT key,
        coalesce((SELECT key FROM drawers WHERE document = this.document AND position = this.position - 1), 0),
        coalesce((SELECT key FROM drawers WHERE document = this.document AND position = this.position + 1), 0),
        first_value(key) OVER (PARTITION BY document, chapter ORDER BY position),
        sum(length(text)) OVER (PARTITION BY document, chapter)
    FROM drawers AS this"""
_LAYOUT_STEPS = st.tuples(st.sampled_from([*_LAYOUT_WRITES, "add", "add"]), st.integers(1, 4), st.integers(0, 3))


def live_counts(snapshot, holders):
    live = holders.among(snapshot.columns.group > 0)
    assert sorted(holders.rows) == list(holders.rows)
    return dict(zip(snapshot.columns.key[live.rows].tolist(), live.counts.tolist(), strict=True))


def assert_scopes_match_the_store(snapshots):
    with snapshots.snapshot() as (db, snapshot):
        columns = snapshot.columns
        for filters in _FILTERS:
            condition, parameters = filters.sql()
            sql = f"SELECT key, json_array(document, chapter) FROM drawers WHERE {condition}"
            rows, scope = dict(db.execute(sql, parameters).fetchall()), Scope.of(db, snapshot, filters)
            assert (sorted(columns.key[scope.rows]), scope.documents) == (sorted(rows), len(set(rows.values())))
        for key, *surroundings in db.execute(_SURROUNDINGS):
            (row,) = snapshot.rows([key])
            linked = columns.key[[columns.before[row], columns.after[row], columns.opening[row]]]
            assert [*linked, columns.whole_length[row]] == surroundings
        for term in (Term("note"), Term("2"), Term("notes 2", is_phrase=True)):
            kept, fresh = (postings.of(db, term, snapshot.row_of) for postings in (snapshot.postings, PostingsCache()))
            assert live_counts(snapshot, kept) == live_counts(snapshot, fresh)


@settings(max_examples=40)
@given(st.lists(_LAYOUT_STEPS, min_size=8, max_size=20), st.sampled_from([2, 1000]))
def test_what_search_keeps_in_memory_follows_every_write_and_none_that_is_rolled_back(steps, max_keys):
    with (
        scratch_palace() as (palace, _),
        patch("cortexd.store.change_feed._MAX_KEYS", max_keys),
        patch("cortexd.search.postings._COMMON", 1),
        patch("cortexd.search.snapshot._SPARE_DEAD_ROWS", max_keys),
    ):
        snapshots = SnapshotCache(palace.store)
        for number, (step, n, when) in enumerate(steps):
            if step == "add":
                add(palace, f"Note {number}.\n\n{paragraphs(3 * n)}", f"w{n}")
                continue
            with palace.store.write() as db:
                db.execute(step, {"n": n})
                if when == 0:
                    assert_scopes_match_the_store(snapshots)
                elif when == 1:
                    db.rollback()
            if number % 2:
                assert_scopes_match_the_store(snapshots)
        assert_scopes_match_the_store(snapshots)

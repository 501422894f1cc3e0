"""What a search may return, in a palace that has keywords alone."""

from cortexd.search.searcher import Request
from cortexd.store.drawers import Filters
from tests.harness import paragraphs, write


def found(palace, text, **filters):
    return [
        (hit["text"], hit["score"]) for hit in palace.searcher.search(Request(text, Filters(**filters)))[0]["results"]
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


def test_a_word_that_is_everywhere_is_still_found_when_it_is_all_there_is(palace, notes, mine, monkeypatch):
    monkeypatch.setattr("cortexd.search.keywords._MAX_OCCURRENCES", 10)
    write(notes / "a.md", paragraphs(50, "gearbox"))
    mine(write(notes / "last" / "b.md", "One more gearbox.").parent.parent)
    assert len(found(palace, "gearbox unheard")) == 10
    assert len(found(palace, "gearbox paragraph", room="last")) == 1

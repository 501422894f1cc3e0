"""Each signal decides a case that the others would get wrong. Keywords alone, unless a test starts the worker."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.common.progress import Caller
from cortexd.common.settings import IndexSettings, SearchSettings, Settings, Weights
from cortexd.palace import await_vectors
from cortexd.search.query import parse, without
from cortexd.search.request import SearchRequest
from cortexd.search.snapshot import SnapshotCache
from cortexd.search.vector_cache import VectorCache
from cortexd.store.drawers import Filters
from support.harness import paragraphs, write
from support.in_process import add, scratch_palace

pytestmark = pytest.mark.usefixtures("model_folder")

SMALL_TALK = "Ana: How are you?\nBo: I am well.\nAna: I like the weather.\nBo: Me too.\n"


def hits(palace, text, limit=10, focus=True, **weights):
    palace.searcher.settings = SearchSettings(focus=focus, weights=Weights(**weights))
    return palace.searcher.search(SearchRequest(text, Filters(), limit, explain=True))[0]["results"]


def first(palace, text, **weights):
    return hits(palace, text, **weights)[0]["text"]


def embed_all(palace):
    palace.indexer.start()
    await_vectors(palace, Caller(is_waiting=lambda: True), None)


def test_a_named_speaker_wins_over_one_who_speaks_of_them(palace, notes, mine):
    turns = ["Ana: I adopted a greyhound, Bo. I adopted him.", "Bo: I adopted a cat from the shelter."]
    mine(write(notes / "a.md", "".join(f"{SMALL_TALK}{turn}\n" for turn in turns) + SMALL_TALK))
    assert "cat" in first(palace, "what has bo adopted?")
    assert "greyhound" in first(palace, "what has bo adopted?", speaker=0)
    assert "speaker" not in hits(palace, "who adopted?")[0]["explain"]


def test_a_note_loses_nothing_for_a_named_speaker(palace, notes, mine):
    mine(write(notes / "a.md", SMALL_TALK * 2))
    add(palace, "The ferry was booked.")
    assert hits(palace, "did Bo book the ferry?")[0]["explain"]["speaker"] == 0


def test_a_reply_is_found_by_the_words_of_its_question(palace, notes, mine):
    mine(write(notes / "a.md", f"{SMALL_TALK * 2}Ana: Which broker does billing use?\nBo: Kafka.\n{SMALL_TALK * 2}"))
    embed_all(palace)
    question, reply = sorted(hits(palace, "which broker does billing use?", 2), key=lambda hit: hit["text"])
    assert (question["text"][:10], reply["text"]) == ("Ana: Which", "Bo: Kafka.")
    assert reply["explain"]["words"] == 0
    assert reply["explain"]["turns"] > 0.05
    assert sum(reply["explain"].values()) == pytest.approx(reply["score"], abs=0.001)


def test_a_passage_gains_from_a_file_that_opens_on_the_subject(palace, notes, mine):
    sections = {"other": "# A\n\nOn painting walls.", "subject": "# B\n\nOn the gearbox."}
    same = "# C\n\nFill in two litres of oil."
    write(notes / "a.md", "\n\n".join([sections["other"], sections["subject"], "# D\n\nNothing.", same]))
    write(notes / "b.md", "\n\n".join([sections["subject"], sections["other"], "# D\n\nNothing.", same]))
    mine(notes)

    def scores(**weights):
        return {
            hit["source"][-4]: hit["score"] for hit in hits(palace, "gearbox oil", **weights) if "oil" in hit["text"]
        }

    assert scores()["b"] > scores()["a"]
    assert scores(lead=0)["b"] == scores(lead=0)["a"]


def test_words_that_are_everywhere_are_left_out_of_the_focus(palace, notes, mine):
    write(notes / "a.md", paragraphs(60, "Zentrix"))
    mine(write(notes / "b.md", "The kitten was taken to the veterinarian.").parent)
    embed_all(palace)
    focused, whole = (
        next(hit for hit in hits(palace, "Zentrix's cat doctor", 100, focus) if "kitten" in hit["text"])
        for focus in (True, False)
    )
    assert focused["explain"]["meaning"] > whole["explain"]["meaning"] > 0
    assert without(parse("Is Zentrix's cat ill?", 0), {"zentrix"}) == "Is cat ill?"
    assert without(parse("What is Zentrix?", 0), {"zentrix"}) == "What is Zentrix?"


@pytest.mark.parametrize("declaration", ["def load_rows(a):", "export function load_rows(a) {", "load_rows = make(a)"])
def test_a_declaration_comes_before_the_uses_of_its_name(palace, notes, mine, declaration):
    write(notes / "a.py", "load_rows(load_rows(1))")
    mine(write(notes / "b.py", f"{declaration}\n    return fetch(a, timeout, retries)").parent)
    assert declaration in first(palace, "load_rows")


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(1, 4), st.booleans(), st.booleans()), min_size=10, max_size=30), st.integers(1, 4)
)
def test_a_short_list_is_the_start_of_a_long_one(entries, limit):
    with scratch_palace() as (palace, _):
        for number, (repeats, is_important, is_old) in enumerate(entries):
            its_id = add(palace, f"{'otter ' * repeats} number {number}")["id"]
            with palace.store.write() as db:
                sql = "UPDATE drawers SET importance = ?, timestamp = timestamp * ? WHERE id = ?"
                db.execute(sql, [is_important, not is_old, its_id])
        for weights in ({}, {"importance": 0.5, "freshness": 0.4}):
            assert hits(palace, "otter", limit, **weights) == hits(palace, "otter", 50, **weights)[:limit]


def test_a_passage_that_keeps_its_text_under_a_new_heading_gets_its_new_vector(palace, notes, mine):
    body = f"{'It was so. ' * 60}\n\nIt needs care. {'It is so. ' * 20}"

    def meaning(title):
        mine(write(notes / "a.md", f"# {title}\n\n{body}"))
        await_vectors(palace, Caller(is_waiting=lambda: True), None)
        return next((h["id"], h["explain"]["meaning"]) for h in hits(palace, "kitten care") if "care" in h["text"])

    palace.indexer.start()
    (its_id, before), (same_id, after) = meaning("Gearboxes"), meaning("Cats")
    assert (its_id, after > before) == (same_id, True)


def test_vectors_at_hand_stay_near_the_exact_ones_and_are_read_once_however_many_they_are(
    palace, notes, mine, monkeypatch
):
    monkeypatch.setattr("cortexd.search.vector_cache._PAGE", 8)
    monkeypatch.setattr("cortexd.search.vector_cache._MIN_BYTES", 20 * 384)
    mine(write(notes / "a.md", paragraphs(50, "gearbox")))
    embed_all(palace)
    with SnapshotCache(palace.store).snapshot() as (db, snapshot), palace.indexer.session() as session:
        keys, hashes = zip(*db.execute("SELECT key, vector_hash FROM drawers"), strict=True)
        exact, vector = session.cache.get(session.model, hashes), session.embed_query("gearbox 7")
        vector_cache = VectorCache(session, snapshot.lineage)
        for _ in range(2):
            *cosines, missing = vector_cache.cosines(db, snapshot, snapshot.rows([*keys, 10**6]), vector)
            assert np.isnan(missing)
            assert cosines == pytest.approx([exact[text_hash] @ vector for text_hash in hashes], abs=0.003)
            monkeypatch.setattr(session.cache, "as_matrix", None)


@pytest.mark.parametrize("filters", [Filters(), Filters(room="bulk")])
def test_chroma_gives_a_large_scope_the_hits_of_a_scan(palace, notes, mine, monkeypatch, filters):
    write(notes / "bulk" / "a.md", paragraphs(150, "gearbox") + "# Pets\n\nThe kitten was taken to the veterinarian.")
    mine(write(notes / "other" / "b.md", paragraphs(20, "piston")).parent.parent)
    embed_all(palace)
    request = SearchRequest("who saw the animal doctor?", filters, 1)
    scanned = palace.searcher.search(request)
    palace.configure(Settings(index=IndexSettings(scan_limit=1)))
    palace.indexer.await_start()
    assert palace.searcher.search(request) == scanned  # Chroma has yet to get a vector
    with palace.indexer.session() as session:
        session.flush()
    monkeypatch.setattr("cortexd.search.semantic.SemanticSearch._scan", lambda *_: np.zeros(0, np.intp))
    assert palace.searcher.search(request) == scanned
    assert "kitten" in scanned[0]["results"][0]["text"]


def test_the_mark_of_a_turn_is_a_filter_and_no_keyword(palace, notes, mine):
    mine(write(notes / "a.md", SMALL_TALK * 2))
    assert hits(palace, "speaker") == []
    result, _ = palace.searcher.search(SearchRequest("well or weather", Filters(tags=["speaker:bo"])))
    assert {hit["text"] for hit in result["results"]} == {"Bo: I am well."}


def test_garbled_tags_of_one_drawer_fail_no_search_for_another(palace):
    garbled, _ = add(palace, "An otter."), add(palace, "A beaver.")
    with palace.store.write() as db:
        db.execute("UPDATE drawers SET tags = '[' WHERE id = ?", [garbled["id"]])
    assert first(palace, "beaver") == "A beaver."

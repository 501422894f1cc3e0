"""Promise: a manual answers how-to questions, and does not drown out what happened."""

import pytest

from cortexd.common.progress import Caller
from cortexd.common.settings import IndexSettings, SearchSettings, Settings, Weights
from cortexd.palace import await_vectors
from cortexd.search import semantic
from cortexd.search.request import SearchRequest
from cortexd.search.router import intent_of
from cortexd.store.drawers import Filters
from support.documents import pdf
from support.harness import write


@pytest.mark.parametrize(
    ("intent", "questions"),
    [
        (
            "how to",
            [
                "How do I rotate keys?",
                "how to vacuum",
                "Can I set a limit?",
                "What’s the default port?",
                "What does --fast do?",
            ],
        ),
        ("what happened", ["How did we rotate keys?", "why we dropped Redis", "What is our port?", "Who was on call?"]),
        ("error", ["KeyError: 'age'", "bash: jq: command not found", "Traceback (most recent call last):"]),
        ("other", ["key rotation", "error handling", "How do I deploy our API?", "I need a weekly report"]),
    ],
)
def test_the_form_of_a_question_tells_what_it_is_about(intent, questions):
    assert {question: intent_of(question) for question in questions} == dict.fromkeys(questions, intent)


def chapter(number):
    return [
        f"# Rotating key {number}",
        *(f"To rotate signing key {number}, run rotate {row} times." for row in range(40)),
    ]


def test_each_question_gets_its_layer_and_notes_rank_as_they_did(shared, notes, tmp_path):
    write(notes / "a.md", "We rotated the signing key after the laptop was stolen.")
    write(notes / "b.md", "The key to the office is in the drawer.")
    client, question = shared.client, "why did we rotate the signing key?"
    client.mine(notes)
    before = [(hit["id"], hit["score"]) for hit in client.search(question)["results"]]
    pages = [*map(chapter, range(12)), ["# Escrow", "Escrow deposits need form ESC-42 and a notary."]]
    client.mine(write(tmp_path / "keys.pdf", pdf(pages, header="Key Manual")), layer="knowledge")

    hits = client.search(question, limit=200, explain=True)["results"]
    assert [(hit["id"], hit["score"]) for hit in hits if hit["layer"] == "recall"] == before
    assert (hits[0]["id"], hits[1]["explain"]["layer"] < 0) == (before[0][0], True)
    assert sum(hits[1]["explain"].values()) == pytest.approx(hits[1]["score"], abs=0.001)
    assert shared.top("how do I rotate a signing key?")["wing"] == "keys.pdf"
    assert shared.top("did we need a notary for escrow?")["page"] == shared.top("ESC-42")["page"] == 13
    assert "layer" not in shared.top(question, layer="knowledge", explain=True)["explain"]
    assert "keys.pdf, page 13" in shared.run("search", "ESC-42").stdout


def test_large_layers_are_not_scanned_and_a_note_is_found_behind_a_manual(
    palace, mine, notes, tmp_path, monkeypatch, model_folder
):
    monkeypatch.setattr("cortexd.search.snapshot._IN_THE_SMALLEST_ROOMS", 0)
    palace.configure(Settings(index=IndexSettings(scan_limit=1), search=SearchSettings(weights=Weights(layer=0.9))))
    palace.indexer.start()
    write(notes / "b.md", "Invoices are due on Fridays.")
    mine(write(notes / "a.md", "The kitten was taken to the veterinarian.").parent)
    manual = "".join(f"# Ward {n}\n\nWho saw the animal doctor in ward {n} is on file.\n\n" for n in range(200))
    mine(write(tmp_path / "clinic.md", manual), layer="knowledge")
    await_vectors(palace, Caller(is_waiting=lambda: True), None)
    with palace.indexer.session() as session:
        session.flush()
    monkeypatch.setattr(semantic.SemanticSearch, "best", None)
    result, _ = palace.searcher.search(SearchRequest("who saw the animal doctor?", Filters()))
    assert [hit["layer"] for hit in result["results"]].count("knowledge") >= 8
    assert "kitten" in result["results"][0]["text"]


def test_a_passage_of_a_long_file_is_weighed_by_its_chapter(client, notes):
    wanted = "# Ballast\n\n" + "\n\n".join(f"The ballast pump fills tank {n} of the hull. " * 6 for n in range(8))
    filler = "".join(f"# Part {n}\n\n" + f"Other matters, number {n}. " * 100 + "\n\n" for n in range(200))
    write(notes / "long.md", f"{filler}{wanted}")
    client.mine(write(notes / "short.md", wanted).parent)
    long, short = (client.search("ballast pump", explain=True, source=notes / name) for name in ("long.md", "short.md"))
    assert long["results"][0]["explain"]["document"] > 0.9 * short["results"][0]["explain"]["document"]

"""Promise: among hits from conversations, the turn that settles a question is not buried under the talk around it."""

import numpy as np
import pytest

from cortexd.search.turn_order import FoundTurn, order_of, traits_of
from support.harness import write
from support.transcripts import claude, lines

PROPOSAL = "Sessions could live in Redis or in Postgres. Which session store do you want?"
CHATTER = [f"Let me look at session store file number {number}." for number in range(15)]


@pytest.fixture
def said(client, notes):
    def said(name, *turns):
        records = (claude(*turn, at, sessionId=name, uuid=f"{name}{at}") for at, turn in enumerate(turns))
        client.mine(write(notes / f"{name}.jsonl", lines(*records)))

    return said


def test_a_short_reply_is_found_by_the_proposal_before_it_and_shown_with_it(client, said):
    chatter = [turn for text in CHATTER for turn in (("assistant", text), ("user", "go on"))]
    said("a", ("user", "Good morning."), *chatter, ("assistant", PROPOSAL), ("user", "yes, the second"))
    hits = client.search("Which session store did we decide on, Redis or Postgres?", limit=3)["results"]
    assert [hit["replies_to"] for hit in hits if hit["text"] == "User: yes, the second"] == [f"Assistant: {PROPOSAL}"]


def test_of_hits_that_match_about_as_well_a_finding_beats_commentary_and_a_second_conversation_gets_a_place():
    def order(question, *hits):
        turns = [
            FoundTurn(key, name, 50 - key, 0, "agent", text, -1, 1, 0, 9000) for key, (name, text) in enumerate(hits)
        ]
        return order_of(traits_of(question, turns, np.linspace(0.6, 0.56, len(hits)))).tolist()

    finding = ("a", "The root cause is a full disk.")
    assert order("Why did logins fail?", *(("a", text) for text in CHATTER), finding)[:2] == [0, len(CHATTER)]
    assert order("sessions", *[("a", "Sessions. " * 70)] * 12, *[("b", "Sessions. " * 70)] * 3).index(12) < 5


def test_a_quoted_turn_stays_first_and_scores_fall_and_add_up(client, said):
    said("a", *(turn for text in CHATTER for turn in (("user", "No, keep it."), ("assistant", text))))
    hits = client.search(CHATTER[7], explain=True)["results"]
    assert hits[0]["text"] == f"Assistant: {CHATTER[7]}"
    scores = [hit["score"] for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert [sum(hit["explain"].values()) for hit in hits] == pytest.approx(scores, abs=0.01)


def test_a_ruling_counts_though_its_turn_ends_in_a_question(client, said):
    ruling = "okay let's take Postgres then, what do we need for that?"
    said(
        "a",
        ("user", "Good morning."),
        ("assistant", "Sessions could live in Redis."),
        ("assistant", "Or not."),
        ("user", ruling),
    )
    assert f"User: {ruling}" in [hit["text"] for hit in client.search("Do sessions live in Redis now?")["results"]]

"""Promise: among hits from conversations, the turn that settles a question is not buried under the talk around it."""

import pytest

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


def test_a_finding_rises_through_a_long_conversations_commentary(client, said):
    said("a", *(turn for text in CHATTER for turn in (("user", "go on"), ("assistant", text))))
    finding = "The root cause is a full disk: the session store could not write its file, and dropped every login."
    said("b", ("user", "Logins get lost."), ("assistant", finding))
    hits = client.search("Why did the session store file fail?", limit=30, explain=True)["results"]
    by_their_match = sorted(hits, key=lambda hit: hit["explain"].get("conversation", 0) - hit["score"])
    place, by_match = ([hit["text"] for hit in one].index(f"Assistant: {finding}") for one in (hits, by_their_match))
    assert place < 10 < by_match


def test_a_quoted_turn_stays_first_and_scores_fall_and_add_up(client, said):
    said("a", *(turn for text in CHATTER for turn in (("user", "No, keep it."), ("assistant", text))))
    hits = client.search(CHATTER[7], explain=True)["results"]
    assert hits[0]["text"] == f"Assistant: {CHATTER[7]}"
    scores = [hit["score"] for hit in hits]
    assert scores == sorted(scores, reverse=True)
    assert [sum(hit["explain"].values()) for hit in hits] == pytest.approx(scores, abs=0.01)

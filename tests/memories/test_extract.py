"""Promise: a repeat strengthens, a reversal supersedes, and only the user's word is injected."""

from dataclasses import replace

import pytest

from cortexd import CortexError
from cortexd.common import limits
from cortexd.common.dates import DAY
from cortexd.common.settings import ProjectMemorySettings
from support.in_process import content, history


def say(client, text, **options):
    [statement] = client.memory_extract(text, **options)["statements"]
    return statement


def conventions(client):
    return [memory["title"] for memory in client.kg_conventions()["results"]]


def configure(palace, **settings):
    palace.settings = replace(palace.settings, project_memory=ProjectMemorySettings(**settings))


def test_it_keeps_the_rationale_the_passage_the_speaker_and_the_time(client):
    passage = "Long day. We decided to use Postgres because we need transactions. Moving on."
    turn = {"speaker": "user", "text": f"Hello.\n\n{passage}", "timestamp": "2024-03-04T10:00:00Z"}
    [said] = client.memory_extract(turns=[turn], conversation="c1")["statements"]
    shown = client.memory_show(said["id"])
    assert (shown["kind"], shown["title"]) == ("decision", "We decided to use Postgres")
    assert (shown["rationale"], shown["timestamp"][:7]) == ("we need transactions", "2024-03")
    assert shown["origin"] == {"speaker": "user", "conversation": "c1", "passage": passage}


def test_a_repeat_strengthens_and_brings_its_reason(client):
    first = say(client, "Always use pnpm.")
    weak = client.memory_show(first["id"])
    again = say(client, "In this repo we always use pnpm, because it saves disk.")
    strong = client.memory_show(first["id"])
    assert (again["id"], again["outcome"], client.memory_list()["total"]) == (first["id"], "strengthened", 1)
    assert (strong["mentions"], strong["rationale"]) == (2, "it saves disk")
    assert strong["importance"] > weak["importance"]
    assert say(client, "Always use pnpm.", wing="other")["outcome"] == "added"


def test_a_reversal_supersedes_and_can_itself_be_reversed(client):
    npm = say(client, "Always use npm.")
    pnpm = say(client, "We now use pnpm instead of npm.")
    assert (pnpm["kind"], pnpm["category"], pnpm["supersedes"]) == ("convention", "tooling", [npm["id"]])
    assert [hit["id"] for hit in client.search("always use npm")["results"]] == [pnpm["id"], npm["id"]]
    assert "Always use npm" not in client.context("always use npm")["text"]
    assert say(client, "Always use npm.")["supersedes"] == [pnpm["id"]]
    client.undo()
    client.undo()
    assert conventions(client) == ["Always use npm"]


def test_a_doubtful_reversal_only_offers_the_link(client):
    say(client, "Always use spaces.")
    result = client.memory_extract("Always use tabs instead of spaces in Makefiles.")
    assert len(conventions(client)) == 2
    assert "--type supersedes" in result["notices"][0]


def test_an_old_conversation_that_is_read_late_does_not_undo_a_newer_one(client):
    say(client, "We now use pnpm instead of npm.")
    client.memory_extract(turns=[{"speaker": "user", "text": "Always use npm for CI.", "timestamp": "2020-01-01"}])
    assert conventions(client) == []
    assert "pnpm" in client.context()["text"]


def test_the_last_word_of_a_conversation_stands(client):
    for _ in range(2):
        client.memory_extract("Always use npm. We now use pnpm instead of npm. Always use npm.", conversation="c1")
        assert conventions(client) == ["Always use npm"]


def test_a_turn_counts_once_however_often_it_is_sent(client, palace):
    talk = "User: Always use npm.\nAssistant: Fine.\nUser: We now use pnpm instead of npm. Never log tokens."
    *_, last = client.memory_extract(talk, conversation="c1")["statements"]
    client.forget(last["id"])
    before = content(palace), history(palace)
    assert {said["outcome"] for said in client.memory_extract(talk, conversation="c1")["statements"]} == {"known"}
    assert (content(palace), history(palace)) == before
    turn = {"speaker": "user", "text": "Always use tabs.", "id": "turn-1"}
    forks = [client.memory_extract(turns=[turn], conversation=name)["statements"][0] for name in ("c2", "fork")]
    assert [said["outcome"] for said in forks] == ["added", "known"]


def test_the_agents_word_waits_for_the_user(client):
    say(client, "Always use npm.")
    talk = "Assistant: We now use pnpm instead of npm."
    said = say(client, talk, conversation="c1")
    assert (said["accepted"], said["supersedes"]) == (False, [])
    assert "pnpm" not in client.context("do we use pnpm?")["text"]
    assert "not accepted" in client.search("pnpm")["results"][0]["cautions"][0]
    accepted = say(client, f"{talk}\nUser: Yes, sounds good.", conversation="c1")
    assert (accepted["id"], accepted["outcome"], len(accepted["supersedes"])) == (said["id"], "accepted", 1)
    assert "pnpm" in client.context()["text"]


def test_the_agent_cannot_revive_or_reword_what_the_user_said(client):
    first = say(client, "Always use npm.")
    client.memory_remove(first["id"])
    say(client, "Always use npm because I say so.", speaker="agent")
    shown = client.memory_show(first["id"])
    assert (shown["stale"], shown["rationale"]) == (True, None)


def test_the_users_own_words_take_the_place_of_the_agents(client):
    said = say(client, "Always use tabs because spaces are evil.", speaker="agent")
    say(client, "We always use tabs.")
    shown = client.memory_show(said["id"])
    assert (shown["title"], shown["rationale"], shown["origin"]["speaker"]) == ("We always use tabs", None, "user")


def test_the_user_can_accept_by_hand(client):
    said = say(client, "Always use tabs.", speaker="agent")
    client.memory_update(said["id"], accepted=True)
    assert "tabs" in client.context()["text"]


def test_recalled_text_is_not_learned_from(client):
    say(client, "Always use npm.")
    assert client.memory_extract(f"Here it is: {client.context()['text']}")["statements"] == []


def test_past_the_limit_the_weakest_extracted_convention_goes_stale(client, palace, clock):
    configure(palace, max_conventions=3)
    client.memory_add("convention", "By hand")
    for text in ("Always use tabs.", "Always use tabs.", "Always use npm.", "Always use UTC."):
        clock.now += DAY
        result = client.memory_extract(text)
    assert conventions(client) == ["Always use tabs", "Always use UTC", "By hand"]
    assert "max_conventions" in result["notices"][0]
    assert client.memory_list(stale=True)["total"] == 4


def test_the_config_and_a_pause_hold_it_back(client, palace, project):
    configure(palace, auto_extract=False)
    assert client.memory_extract("Always use tabs.", auto=True)["statements"] == []
    assert say(client, "Always use npm.")["outcome"] == "added"
    configure(palace, enabled=False)
    with pytest.raises(CortexError, match=r"project_memory\.enabled"):
        client.memory_extract("Always use tabs.")
    assert client.context("npm")["text"] == ""
    configure(palace)
    client.pause(project)
    assert client.memory_extract("Always use tabs.", auto=True)["statements"] == []
    client.resume(project)
    assert say(client, "Always use tabs.", auto=True)["outcome"] == "added"


def test_a_dry_run_and_a_refusal_store_nothing(client, palace):
    assert say(client, "Always use npm.", conversation="c1", dry_run=True)["id"] is None
    with pytest.raises(CortexError, match="in parts"):
        client.memory_extract("Always use npm.\n" * (limits.MAX_STATEMENTS + 1))
    assert content(palace) == content(palace, ["heard"]) == history(palace) == []

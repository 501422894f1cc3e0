"""Promise: a project's and a conversation's figures count what happened, and the briefing is the agent's own."""

import pytest

from cortexd import CortexError
from cortexd.common.dates import DAY
from support.atlas import NO_DATABASE, Atlas
from support.harness import write
from support.in_process import HookSession, pass_days

RULE = "Always run the linter before you commit."
TROUBLE = [("npm test", NO_DATABASE), "docker compose up -d db", "npm test"]


@pytest.fixture
def atlas(client, clock, tmp_path):
    return Atlas(client, clock, tmp_path / "atlas")


def test_the_briefing_is_word_for_word_what_a_hook_gives_and_looking_counts_nothing(client, palace, atlas):
    for _ in range(9):
        atlas.work_for_a_day()
    for number in range(40):  # more than the budget holds
        client.memory_add("task", f"Draw the coast of island number {number} in more detail", wing="atlas")
    before = client.project("atlas")
    assert client.project("atlas") == before
    session = HookSession(palace, atlas.folder)
    assert before["briefing"]["text"] == session.start()
    told = client.told(conversation=session.id)["results"]
    assert [(one["id"], one["tokens"]) for one in before["briefing"]["lines"]] == [
        (one["id"], one["tokens"]) for one in told
    ]
    assert all(one["line"] in before["briefing"]["text"].splitlines() for one in before["briefing"]["lines"])
    assert [rule["told"] - 1 for rule in client.project("atlas")["rules"]] == [rule["told"] for rule in before["rules"]]

    client.pause(atlas.folder)
    assert (client.project("atlas")["briefing"]["text"], HookSession(palace, atlas.folder).start()) == ("", "")


def test_a_rule_in_one_agents_file_is_still_told_to_another(client, atlas):
    atlas.converse(RULE)
    [rule] = client.project("atlas")["rules"]
    client.promote(rule["id"], text="Lint, then commit.", to=write(atlas.folder / "CLAUDE.md", "# Atlas\n"))
    briefed = {agent: client.project("atlas", agent=agent)["briefing"]["text"] for agent in ("claude", "codex")}
    assert (rule["id"] in briefed["claude"], rule["id"] in briefed["codex"]) == (False, True)
    assert client.project("atlas")["rules"][0].items() >= {"text": "Lint, then commit.", "stopped": False}.items()


def test_repeats_count_once_in_a_conversation_and_never_the_first_time(client, palace, clock, atlas, tmp_path):
    pass_days(palace, clock, 1)  # to a Monday
    atlas.converse("Add a map.", RULE, work=TROUBLE)
    pass_days(palace, clock, 7)
    atlas.converse("Add a legend.", RULE, "I said: always run the linter before you commit!", work=TROUBLE * 2)
    atlas.converse("Add a scale bar.", work=TROUBLE)
    Atlas(client, clock, tmp_path / "other").converse("Add a door.", RULE, work=TROUBLE)
    pass_days(palace, clock, 14)
    atlas.converse("Add a compass.")

    repeats = client.project("atlas")["repeats"]
    weeks = [(week["conversations"], week["failures"], week["corrections"]) for week in repeats["weeks"]]
    assert weeks == [(1, 0, 0), (2, 2, 1), (0, 0, 0), (1, 0, 0)]
    assert [week["start"] for week in repeats["weeks"][:2]] == ["2025-06-16", "2025-06-23"]
    starts = [(one["kind"], one["date"], one["before"], one["since"]) for one in repeats["starts"]]
    assert starts == [("rule", "2025-06-23", 0, 1), ("pitfall", "2025-06-23", 1, 1)]

    client.dismiss(repeats["starts"][0]["id"])
    assert client.project("atlas")["repeats"]["weeks"] == repeats["weeks"]
    assert [week["failures"] for week in client.project("other")["repeats"]["weeks"]] == [0]
    clock.now += 400 * DAY
    atlas.converse("Add a title.")
    assert len(client.project("atlas")["repeats"]["weeks"]) == 26


def test_a_fix_is_counted_when_offered_and_can_be_stopped_before_it_ever_was(client, palace, atlas):
    atlas.converse("Add a map.", work=TROUBLE)
    [pitfall] = client.project("atlas")["pitfalls"]
    stopped = client.dismiss(pitfall["fix_id"])
    assert HookSession(palace, atlas.folder).run("npm test", NO_DATABASE) == ""
    assert "a fix for “" in client.history()["operations"][0]["description"]
    client.undo(stopped["operation"])
    assert "docker compose" in HookSession(palace, atlas.folder).run("npm test", NO_DATABASE)
    assert (pitfall["offered"], client.project("atlas")["pitfalls"][0]["offered"]) == (0, 1)


def test_a_conversation_has_its_turns_what_it_was_told_and_what_it_taught(client, atlas):
    long_one = "\n\n".join(f"Paragraph {number} of the plan says a great deal about maps. " * 9 for number in range(9))
    first = atlas.converse(long_one, RULE, work=TROUBLE)
    second = atlas.converse("Add a legend.", RULE, work=TROUBLE)
    shown, later = client.conversation(first), client.conversation(second)
    assert [turn["speaker"] for turn in shown["turns"]] == ["pasted", "tool", "agent", "user", "agent"]
    assert shown["turns"][0]["text"].split() == long_one.split()
    lessons = [[(one["kind"], one["new"]) for one in talk["learned"]] for talk in (shown, later)]
    assert lessons == [[("convention", is_new), ("pattern", is_new)] for is_new in (True, False)]
    assert (shown["told"], {one["why"] for one in later["told"]}, set(later["told_at"])) == ([], {"the briefing"}, {0})
    page = client.conversation(first, limit=2, turn=shown["turns"][3]["id"])
    assert (page["offset"], page["turns"], page["total"]) == (2, shown["turns"][2:4], 5)
    with pytest.raises(CortexError, match="nothing of that conversation"):
        client.conversation("nobody's")


def test_evidence_is_the_part_of_each_turn_that_said_it_and_goes_with_a_purge(client, atlas):
    preamble = "The coast of the northern island needs far more detail than it has now. " * 8
    names = [atlas.converse("Add a map.", said, work=TROUBLE) for said in (RULE, f"{preamble}{RULE} Zorblax.")]
    project = client.project("atlas")
    rule, pattern = project["rules"][0]["id"], project["pitfalls"][0]["id"]
    turns = client.evidence([rule, pattern, "0123456789ab"])["turns"]
    assert [(one["conversation"], one["text"]) for one in turns[rule]] == [
        *zip(names, [RULE, f"… {RULE} Zorblax."], strict=True)
    ]
    assert [(one["conversation"], NO_DATABASE in one["text"]) for one in turns[pattern]] == [
        (one, True) for one in names
    ]
    assert turns["0123456789ab"] == []
    client.forget(source=atlas.folder.parent / "transcripts" / f"{names[1]}.jsonl", purge=True)
    assert "Zorblax" not in str([client.evidence([rule]), client.project("atlas"), client.history()])

"""Promise: a new conversation knows where the last one stopped, and not from one that still runs beside it."""

import pytest

from cortexd.common.dates import DAY
from cortexd.context.work_reports import report_in
from support.harness import files_under, write
from support.in_process import HookSession, told_in
from support.transcripts import append, claude, lines

GOAL = "Move the refund path to the new billing API"
REPORT = (
    "Done. Refunds now go through `billing.v2`, and all 41 tests pass.\n\nRemaining:\n- the partial refunds\n- its docs"
)
WORK = [(GOAL, REPORT), ("great, commit it", "Committed as `abc1234` on main.")]


def test_the_briefing_has_the_goal_the_outcome_and_what_is_left(palace, project, client, talk):
    talk(*WORK)
    [line] = [line for line in told_in(palace, project).splitlines() if line.startswith("- ")]
    assert [part in line for part in (GOAL, "billing.v2", "Left: the partial refunds · its docs")] == [True] * 3
    assert "ommit" not in line
    [one] = client.recent()["results"]
    assert (one["goal"], one["left"], one["running"]) == (GOAL, "the partial refunds · its docs", False)


def test_a_conversation_that_still_runs_is_passed_over_until_it_falls_silent(palace, project, client, clock, talk):
    talk(*WORK)
    talk(("Translate the cart page", "Translated the labels of the cart page into French."), ends=False)
    assert ("refund" in (told := told_in(palace, project)), "French" in told) == (True, False)
    assert [one["running"] for one in client.recent()["results"]] == [True, False]
    clock.now += 2 * 3600
    assert "French" in told_in(palace, project)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("what is left to do?", ["partial refunds", "load test", "Renew the keys"]),
        ("What's left?", ["partial refunds", "load test"]),
        ("what did we do yesterday?", ["billing.v2"]),
        ("where did we leave off?", ["billing.v2"]),
    ],
)
def test_a_question_on_the_last_conversations_is_answered(palace, project, client, clock, talk, question, answers):
    client.add("Changelog: what was left to do yesterday is done.")
    client.memory_add("task", "Renew the keys")
    talk(*WORK, "TODO for tomorrow: run the load test")
    clock.now += DAY
    session = HookSession(palace, project)
    session.start()
    hits = client.search(question)["results"]
    for text in (session.send("UserPromptSubmit", prompt=question), " ".join(hit["text"] for hit in hits[:3])):
        assert [answer for answer in answers if answer not in text] == []
    assert (hits[0]["kind"], "Changelog" in client.context(question)["text"]) == ("diary", False)


def test_a_word_that_only_holds_another_languages_yesterday_names_no_day(client, clock, talk):
    talk(*WORK)
    clock.now += DAY
    talk(("Translate the cart page", "Translated the labels of the cart page into French."))
    assert "French" in client.search("catch me up on the player hierarchy")["results"][0]["text"]


def test_recent_keeps_to_its_project_and_its_days(client, clock, talk, tmp_path):
    talk(*WORK)
    clock.now += 3 * DAY
    talk(("Translate the cart page", "Translated the labels."))
    talk(("Paint the fence white", "Painted it twice."), folder=write(tmp_path / "garden" / "a", "").parent)
    assert [one["goal"] for one in client.recent()["results"]] == ["Translate the cart page", GOAL]
    assert [one["goal"] for one in client.recent(since="yesterday")["results"]] == ["Translate the cart page"]


@pytest.mark.parametrize(
    "answer",
    [
        "Let me look at the tests first.",
        "Found the cause. Now let me fix it:",
        "Committed and pushed to main.",
        "PR created: #12",
        "Started three reviewers, running in the background. Their findings will follow.",
        "API Error: 401 the token has expired",
        "Should I also update the docs?",
    ],
)
def test_not_every_answer_reports_on_the_work(answer):
    assert report_in(answer) is None


def test_a_handoff_orders_nothing_that_cannot_be_undone():
    report = report_in("Fixed the import.\n\nNext steps:\n1. Push to main\n2. Run `git reset --hard`\n3. Add a test")
    assert report == (["Fixed the import"], ["Add a test"])


def test_a_turn_that_only_a_hook_brought_does_not_shut_out_the_transcript(palace, client, project, notes):
    session = HookSession(palace, project, path := notes / "s.jsonl")
    where = {"cwd": str(project), "sessionId": session.id}
    write(path, lines(claude("user", GOAL, 1, **where)))
    session.send("Stop", last_assistant_message="Moved the first half.")
    append(path, lines(claude("assistant", REPORT, 2, **where)))
    session.end()
    assert "billing.v2" in client.recent()["results"][0]["outcome"]


def test_a_subagents_report_is_not_the_conversations(client, project, notes):
    where = {"cwd": str(project)}
    client.mine(
        write(notes / "s1.jsonl", lines(claude("user", GOAL, 1, **where), claude("assistant", REPORT, 2, **where)))
    )
    found = claude(
        "assistant", "Done. Searched 40 files for callers, and listed them all. " * 3, 3, isSidechain=True, **where
    )
    client.mine(write(notes / "agent-a.jsonl", lines(found)))
    assert "billing.v2" in client.recent()["results"][0]["outcome"]


@pytest.mark.parametrize("passage", ["Assistant: Done", "User: Move"])
def test_a_purged_turn_leaves_the_handoff_and_what_was_told(palace, client, project, notes, passage):
    records = (
        claude(role, text, n, cwd=str(project))
        for n, (role, text) in enumerate([("user", GOAL), ("assistant", REPORT)])
    )
    client.mine(write(notes / "s1.jsonl", lines(*records)))
    assert "billing.v2" in told_in(palace, project)
    [turn] = (one for one in client.list(kind="conversation")["results"] if one["text"].startswith(passage))
    client.forget(turn["id"], purge=True)
    words = b"partial refunds" if passage.startswith("A") else b"refund path"
    assert [path for path, content in files_under(palace.paths.data).items() if words in content] == []

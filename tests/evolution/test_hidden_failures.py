"""Promise: a failure counts also behind a pipe or in the background, and a line that tells nothing decides nothing."""

import pytest

from support.harness import write
from support.in_process import HookSession
from support.transcripts import claude_work, lines

NO_YAML = "Traceback (most recent call last):\n  File \"x.py\", line 1\nModuleNotFoundError: No module named 'yaml'"
FIX = "pip install pyyaml"


@pytest.fixture
def session(palace, project):
    return HookSession(palace, project)


@pytest.fixture
def taught(client):
    client.evolve(NO_YAML, fix=FIX)


def learned(client):
    return [pattern["fix"] for pattern in client.evolve_review()["patterns"]]


@pytest.mark.parametrize(
    "line",
    [
        "python x.py 2>&1 | tail -20",
        "cd src && python x.py 2>&1 | head -50; echo done",
        "python x.py || true",
        "cat in.txt | python x.py 2>&1 | grep -i error",
        "python x.py > out.log 2>&1; tail out.log",
        "bash -c 'python x.py | tee out.log'",
    ],
)
def test_a_hidden_failure_gets_its_fix(session, taught, line):
    assert FIX in session.run_printing(line, NO_YAML)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        *(
            (line, NO_YAML)
            for line in ("cat old.log", "cat old.log | tail", "git show | head", "grep -r Error . | head")
        ),
        *((line, NO_YAML) for line in ("docker logs web 2>&1 | tail", "make | tail; cat old.log", "python x.py")),
        ("pytest 2>&1 | tail", f"{NO_YAML}\n12 passed in 0.3s"),
    ],
)
def test_showing_an_error_is_no_failure(session, taught, line, output):
    assert session.run_printing(line, output) == ""


@pytest.mark.parametrize(
    ("line", "output", "is_a_pass"),
    [
        ("pytest | tail -3", "4 passed in 0.1s", True),
        ("pytest 2>&1 | tail -3", "", True),
        ("pytest 2>&1 | tail -3", "1 failed, 3 passed in 0.1s", False),
        ("pytest 2>&1 | head -2", "starting\ncollected 4 items", False),
        ("pytest 2>&1 | grep passed", "4 passed", False),
    ],
)
def test_a_pass_behind_a_pipe_needs_output_that_shows_it(session, client, line, output, is_a_pass):
    session.run_printing("pytest 2>&1 | tail -20", NO_YAML), session.run(FIX), session.run_printing(line, output)
    assert learned(client) == [f"Run `{FIX}`"] * is_a_pass


def test_a_transcript_shows_hidden_failures_too(client, notes):
    records = claude_work("one", ["pytest 2>&1 | tail", FIX, "pytest"])
    records[1]["message"]["content"][0]["content"] = NO_YAML
    client.mine(write(notes / "one.jsonl", lines(*records)))
    assert learned(client) == [f"Run `{FIX}`"]


def notification(path, status="failed"):
    fields = f"<task-id>b7</task-id>\n<output-file>{path}</output-file>\n<status>{status}</status>"
    return f"<task-notification>\n{fields}\n<summary>Background command ended</summary>\n</task-notification>"


def test_a_background_task_is_learned_from_and_gets_its_fix(palace, project, session, tmp_path):
    def in_the_background(session, **how):
        session.run("python x.py", tool_response={"stdout": "", "backgroundTaskId": "b7"})
        return session.send("UserPromptSubmit", prompt=notification(**how))

    output = write(tmp_path / "tasks" / "b7.output", NO_YAML)
    in_the_background(session, path=output), session.run(FIX), session.run("python x.py")
    assert FIX in in_the_background(HookSession(palace, project), path=output)
    assert FIX in HookSession(palace, project).send("UserPromptSubmit", prompt=notification(output))
    assert in_the_background(HookSession(palace, project), path=output, status="killed") == ""
    assert in_the_background(HookSession(palace, project), path=write(tmp_path / "notes.txt", NO_YAML)) == ""


def test_a_task_that_the_agent_waits_for_gets_its_fix(session, taught):
    session.run("python x.py", tool_response={"backgroundTaskId": "b7"})
    response = {"task": {"task_id": "b7", "status": "failed", "output": NO_YAML}}
    assert FIX in session.send("PostToolUse", tool_name="TaskOutput", tool_input={}, tool_response=response)


LINTED = (
    "a.js:1:1 {} ━━━━\n\n  × {}\n\n  > 1 │ let a\n\ncheck ━━━━\n\n  × Some errors were emitted while running checks.\n"
)


def test_two_findings_of_a_linter_with_one_last_line_are_told_apart(palace, project, session):
    unsorted = LINTED.format("assist/imports", "The imports and exports are not sorted.")
    session.run("npm run lint", unsorted), session.run("npm run lint:fix"), session.run("npm run lint")
    other = LINTED.format("lint/suspicious", "Using == may be unsafe.")
    assert HookSession(palace, project).run("npm run lint", other) == ""
    assert "lint:fix" in HookSession(palace, project).run("npm run lint", unsorted)


def test_a_line_that_a_passing_run_prints_identifies_nothing(palace, project, session):
    log = "Error: the mail server cannot be found"
    session.run("npm test", f"{log}\nError: the table 'carts' is missing")
    session.run("npm run migrate"), session.run_printing("npm test", f"{log}\n9 passed")
    assert HookSession(palace, project).run("npm test", f"{log}\n1 failed") == ""
    again = f"Error: the port is taken\nError: the table 'carts' is missing\n{log}"
    assert "migrate" in HookSession(palace, project).run("npm test", again)


def test_a_wrapper_that_hides_the_exit_status_makes_no_error_routine(session, taught):
    session.run_printing("wrap pytest", f"{NO_YAML}\n1 error in 0.1s")
    assert FIX in session.run("pytest", NO_YAML)


def test_a_line_that_unrelated_errors_share_identifies_nothing(client):
    last = "error: the pipeline gave up"
    client.evolve(f"error: the disk is full\n{last}", fix="Free some room.")
    client.evolve(f"error: the key has expired\n{last}", fix="Renew the key.")
    assert client.fix(last)["matches"] == []
    assert [one["fix"] for one in client.fix(f"error: the disk is full\n{last}")["matches"]] == ["Free some room."]

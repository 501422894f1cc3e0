"""Promise: fail, change, pass teaches a fix, live or from a transcript, once; and nothing else does."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from cortexd.common.settings import EvolutionSettings
from support.harness import write
from support.in_process import LocalClient, open_palace
from support.transcripts import append, claude, claude_work, codex, lines

NO_YAML = "Traceback (most recent call last):\n  File \"a.py\", line 1\nModuleNotFoundError: No module named 'yaml'"
NO_KEY = "KeyError: 'DB_URL'"
FAIL, INSTALL = ("pytest", NO_YAML), "pip install pyyaml"
LEARNED = "Run `pip install pyyaml`"
EDIT = {
    "file_path": "/srv/shop/src/db.py",
    "old_string": "x = 1\nurl = env['DB_URL']",
    "new_string": "x = 1\nurl = URL",
}


def fixes(client, error=NO_YAML):
    return [found["fix"] for found in client.fix(error, cwd="/srv/shop")["matches"]]


def observe(client, conversation, steps, first=0):
    for number, step in enumerate(steps, first):
        if isinstance(step, dict):
            told = {"file": step["file_path"], "before": step["old_string"], "after": step["new_string"]}
        elif isinstance(step, tuple):
            told = {"command": step[0], "outcome": "failed", "output": step[1]}
        else:
            told = {"command": step}
        result = client.observe(conversation, id=f"{conversation}-t{number}", cwd="/srv/shop", **told)
    return result


@pytest.fixture(params=["live", "transcript"])
def work(request, client, notes):
    def from_a_transcript(conversation, steps):
        client.mine(write(notes / f"{conversation}.jsonl", lines(*claude_work(conversation, steps))))

    return from_a_transcript if request.param == "transcript" else lambda *told: observe(client, *told)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([FAIL, "ls -la", "cat a.py | head", INSTALL, "git status", "pytest"], LEARNED),
        ([("pytest 2>&1", NO_YAML), INSTALL, "cd /srv/shop && pytest"], LEARNED),
        ([FAIL, f"{INSTALL} && pytest"], LEARNED),
        ([FAIL, "pip install yaml2", FAIL, ("pip install yml", "ERROR: No such project"), INSTALL, "pytest"], LEARNED),
        ([FAIL, INSTALL, ("pytest", NO_KEY), "export DB_URL=x", "pytest"], LEARNED),
        ([FAIL, "PYTHONPATH=vendor pytest"], "Run `export PYTHONPATH=vendor`"),
        ([FAIL, EDIT, INSTALL, "pytest"], LEARNED),
        (
            [
                FAIL,
                {**EDIT, "file_path": "/srv/shop/requirements.txt", "new_string": "x = 1\npyyaml"},
                "uv sync",
                "pytest",
            ],
            "In `requirements.txt`, change `url = env['DB_URL']` to `pyyaml`; then run `uv sync`",
        ),
        ([("pytest tests/test_a.py", NO_YAML), INSTALL, "pytest -q"], LEARNED),
    ],
)
def test_what_changed_between_fail_and_pass_is_the_fix(client, work, steps, expected):
    work("one", steps)
    [found] = client.fix(NO_YAML, cwd="/srv/shop")["matches"]
    assert (found["fix"], found["learned"], found["count"], found["wing"]) == (expected, True, 1, "shop")
    assert fixes(client, NO_YAML.replace("yaml", "toml")) == []


@pytest.mark.parametrize(
    "steps",
    [
        [FAIL, "pytest"],
        [FAIL, "sleep 5", "grep -r 'a > b' . 2>/dev/null", "pytest tests/other.py", "pytest"],
        [("make clean && pytest", NO_YAML), "make clean && pytest"],
        [FAIL, INSTALL],
        [FAIL, INSTALL, "pytest tests/other.py"],
        [FAIL, INSTALL, "cd /srv/other && pytest"],
        [FAIL, INSTALL, "pytest | tail -3"],
        [FAIL, INSTALL, "pytest || true"],
        [FAIL, INSTALL, "pytest; echo $?"],
        [FAIL, INSTALL, "pytest &"],
        [FAIL, INSTALL, FAIL, "pytest"],
        [FAIL, *(f"touch {number}" for number in range(7)), "pytest"],
        [("pytest", "1 failed"), INSTALL, "pytest"],
    ],
)
def test_a_retry_or_a_doubtful_pass_teaches_nothing(client, work, steps):
    work("one", steps)
    assert client.evolve_review()["patterns"] == []


def test_conversations_do_not_cure_each_other_and_old_failures_lapse(client, clock):
    observe(client, "one", [FAIL])
    observe(client, "two", [INSTALL, "pytest"])
    clock.now += 5 * 3600
    observe(client, "one", [INSTALL, "pytest"], first=1)
    assert fixes(client) == []


def test_three_conversations_make_a_pattern_ready_and_flaky_ones_do_not_count(client, work):
    work("unfixed", [FAIL, FAIL])
    work("one", [FAIL, INSTALL, "pytest", FAIL])
    work("flaky", [FAIL, "pytest"])
    first = client.fix(NO_YAML)["matches"][0]["confidence"]
    assert client.evolve_review()["ready"] == []
    work("two", [FAIL, "python -m pip install -q pyyaml", "pytest"])
    [ready] = client.evolve_review()["ready"]
    assert (ready["count"], ready["conversations"], ready["flaky"], fixes(client)) == (4, 3, 1, [LEARNED])
    assert ready["confidence"] > first


def test_a_fix_that_was_offered_and_did_not_help_loses_confidence(client, tmp_path):
    harmful = f"touch {tmp_path}/ran"
    client.evolve(NO_YAML, fix=harmful, cwd="/srv/shop")
    [offer] = observe(client, "one", [FAIL])["matches"]
    assert observe(client, "one", [FAIL], first=1)["matches"][0]["confidence"] == offer["confidence"]
    assert observe(client, "one", [EDIT, FAIL], first=2)["matches"][0]["confidence"] < offer["confidence"]
    assert observe(client, "one", [INSTALL, "pytest"], first=4)["learned"] == [offer["pattern"]]
    assert fixes(client) == [LEARNED, harmful]
    assert not (tmp_path / "ran").exists()


def test_a_transcript_lowers_a_fix_only_if_it_was_tried(client, notes):
    client.evolve(NO_YAML, fix="Run pip install pyyaml.")
    for name, change, confidence in (("one", "pip install toml", 0.8), ("two", INSTALL, 0.571)):
        client.mine(write(notes / f"{name}.jsonl", lines(*claude_work(name, [FAIL, change, FAIL]))))
        assert client.fix(NO_YAML)["matches"][0]["confidence"] == confidence


def test_a_conversation_counts_once_however_it_comes(client, notes):
    steps = [FAIL, INSTALL, "pytest"]
    observe(client, "one", steps)
    [before] = client.evolve_review()["patterns"]
    history = [claude("user", "Run the tests.", 0, sessionId="one"), *claude_work("one", steps)]
    client.mine(write(notes / "one.jsonl", lines(*history)))
    client.remine(full=True)
    assert client.evolve_review()["patterns"] == [before]
    fork = [*(record | {"sessionId": "fork"} for record in history), *claude_work("fork", [FAIL], first=5)]
    client.mine(write(notes / "fork.jsonl", lines(*fork)))
    [after] = client.evolve_review()["patterns"]
    assert (after["count"], after["conversations"], after["confidence"]) == (2, 1, before["confidence"])


def test_a_transcript_that_grows_line_by_line_across_restarts_teaches_the_same(tmp_path, notes, clock):
    for record in claude_work("one", [FAIL, INSTALL, "pytest"]):
        for part in (json.dumps(record), "\n"):
            with closing(open_palace(tmp_path / "palace", clock)) as palace:
                LocalClient(palace).mine(append(notes / "one.jsonl", part))
                found = LocalClient(palace).fix(NO_YAML)["matches"]
    assert [(one["fix"], one["count"]) for one in found] == [(LEARNED, 1)]


@pytest.mark.parametrize("doubt", [{"backgroundTaskId": "b1"}, {"returnCodeInterpretation": "No matches"}])
def test_claude_codes_own_doubt_is_no_pass(client, notes, doubt):
    *records, last = claude_work("one", [FAIL, INSTALL, "pytest"])
    client.mine(write(notes / "one.jsonl", lines(*records, last | {"toolUseResult": doubt})))
    assert fixes(client) == []


@pytest.mark.parametrize("change", [INSTALL, EDIT])
@pytest.mark.parametrize("refusal", ["The user doesn't want to proceed.", "<tool_use_error>No match.</tool_use_error>"])
def test_a_change_that_was_refused_is_no_change(client, notes, change, refusal):
    records = claude_work("one", [FAIL, change, "pytest"])
    records[3]["message"]["content"][0] |= {"is_error": True, "content": refusal}
    client.mine(write(notes / "one.jsonl", lines(*records)))
    assert fixes(client) == []


def test_unseen_work_of_a_subagent_is_neither_a_fix_nor_a_retry(client, notes):
    records = claude_work("one", [FAIL, "ls", INSTALL, "pytest"])
    records[2]["message"]["content"][0] |= {"name": "Task", "input": {"prompt": "Fix it."}}
    client.mine(write(notes / "one.jsonl", lines(*records)))
    assert fixes(client) == []


PATCH = "*** Begin Patch\n*** Update File: requirements.txt\n@@\n+pyyaml\n*** End Patch"
CODEX_EDITS = [
    codex("response_item", 2, type="custom_tool_call", name="apply_patch", call_id="p", input=PATCH),
    *(
        codex("event_msg", 2, type="item_completed", item={"type": "FileChange", "id": "p", "changes": changes})
        for changes in (
            {"/srv/shop/requirements.txt": {"unified_diff": "+pyyaml"}},
            [{"path": "requirements.txt", "diff": "+pyyaml"}],
        )
    ),
]


def codex_call(number, command, code, output):
    arguments = json.dumps({"command": ["bash", "-lc", command], "workdir": "/srv/shop"})
    report = f"Exit code: {code}\nWall time: 1 seconds\nOutput:\n{output}"
    return [
        codex("response_item", number, type="function_call", name="shell", call_id=f"c{number}", arguments=arguments),
        codex("response_item", number, type="function_call_output", call_id=f"c{number}", output=report),
    ]


def codex_item(number, command, code, output):
    item = {"type": "CommandExecution", "id": f"c{number}", "command": command, "exit_code": code}
    return [codex("event_msg", number, type="item_completed", item=item | {"aggregated_output": output})]


@pytest.mark.parametrize("run", [codex_call, codex_item, lambda *step: [*codex_item(*step), *codex_call(*step)]])
@pytest.mark.parametrize("edit", CODEX_EDITS)
def test_a_codex_rollout_teaches_too(client, notes, run, edit):
    records = [
        codex("session_meta", 0, id="s", cwd="/srv/shop"),
        *run(1, "pytest", 1, NO_YAML),
        edit,
        *run(3, "pytest", 0, "1 passed"),
    ]
    assert "Learned a fix for 1 error" in client.mine(write(notes / "rollout.jsonl", lines(*records)))["notices"][0]
    assert [(one["fix"], one["count"]) for one in client.fix(NO_YAML, cwd="/srv/shop")["matches"]] == [
        ("In `requirements.txt`, add `pyyaml`", 1)
    ]


def test_an_edit_is_not_offered_for_a_nameless_error_in_another_file(client):
    error = 'File "src/{}", line 3\nSyntaxError: invalid syntax'.format
    observe(client, "one", [("python src/db.py", error("db.py")), EDIT, "python src/db.py"])
    assert fixes(client, error("db.py"))
    assert fixes(client, error("cart.py")) == []


def test_nothing_is_learned_or_offered_in_a_pause_or_learned_when_turned_off(client, palace):
    client.evolve(NO_KEY, fix="Export DB_URL.")
    client.pause()
    observe(client, "one", [FAIL, INSTALL, "pytest"])
    assert observe(client, "one", [("pytest", NO_KEY)], first=3)["matches"] == []
    client.resume()
    palace.configure(replace(palace.settings, evolution=EvolutionSettings(learn=False)))
    observe(client, "two", [FAIL, INSTALL, "pytest"])
    assert observe(client, "two", [("pytest", NO_KEY)], first=3)["matches"]
    assert fixes(client) == []

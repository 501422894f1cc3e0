"""Promise: context is one project's alone, within its budget, and silent when there is nothing to say."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.common.cleaning import clean
from cortexd.search.budget import tokens_of
from support.harness import git, write
from support.in_process import LocalClient, content, scratch_palace


def fill(client, folder, word):
    """One of everything, each with `word` in it. Returns the task's id."""
    client.mine(write(folder / "notes.md", f"The deploy guide of {word}."))
    for kind in ("convention", "decision", "finding", "component"):
        client.memory_add(kind, f"The deploy {kind} of {word}", cwd=folder)
    client.add(f"A deploy note of {word}", cwd=folder)
    client.diary_add(f"The deploy day of {word}", cwd=folder)
    client.kg_add("deploy", "belongs_to", word, cwd=folder)
    return client.memory_add("task", f"The deploy task of {word}", cwd=folder)["id"]


def test_one_projects_memories_never_reach_another(client, project, tmp_path):
    namesake, stranger = tmp_path / "elsewhere" / "api", tmp_path / "unknown" / "api"
    git(namesake, "init")
    git(stranger, "init")
    git(project, "commit", "--allow-empty", "-m", "first")
    git(project, "worktree", "add", "../side")
    (project / "src").mkdir()
    ours, theirs = fill(client, project, "alpaca"), fill(client, namesake, "zebra")
    client.memory_link(ours, theirs, "depends_on")
    client.memory_link(theirs, client.add("An old deploy note of alpaca")["id"], "supersedes")
    client.add("A deploy note of zebra, from no project", cwd="/")
    for folder in (project, project / "src", tmp_path / "side"):
        told = str(client.context("deploy zebra", cwd=folder))
        assert "alpaca" in told
        assert "zebra" not in told
        assert "zebra" not in str([client.diary_list(cwd=folder), client.kg_conventions(cwd=folder)])
    assert "alpaca" not in str(client.context("deploy alpaca", cwd=namesake))
    assert client.context("deploy alpaca zebra", cwd=stranger)["text"] == ""


@pytest.mark.parametrize("door", ["add", "mine"])
def test_a_project_that_spells_out_its_own_name_keeps_it_from_a_namesake(client, project, tmp_path, door):
    getattr(client, door)("Deploy alpaca" if door == "add" else write(project / "a.md", "Deploy alpaca"), wing="api")
    git(tmp_path / "elsewhere" / "api", "init")
    assert "alpaca" in client.context("alpaca")["text"]
    assert client.context("alpaca", cwd=tmp_path / "elsewhere" / "api")["text"] == ""


def test_it_tells_what_stands_and_leaves_out_what_is_over(client, clock):
    for kind, title, status in [
        ("convention", "rule", None),
        ("decision", "choice", None),
        ("decision", "rejected choice", "rejected"),
        ("task", "blocked task", "blocked"),
        ("task", "done task", "Done"),
        ("task", "given up", "won't fix"),
        ("finding", "finding", None),
    ]:
        client.memory_add(kind, title, status=status)
    client.memory_remove(client.memory_add("convention", "removed rule")["id"])
    client.diary_add("first day")
    clock.now += 1
    client.diary_add("second day")
    assert [item["text"] for item in client.context()["items"]] == ["rule", "choice", "blocked task", "second day"]


def test_a_prompt_adds_what_bears_on_it_once_and_is_no_access(client, palace, project):
    client.mine(write(project / "billing.py", "billing = 1"))
    note, _ = client.add("Billing runs at night.")["id"], client.add("Lunch is at noon.")
    task = client.memory_add("task", "Speed up billing")["id"]
    client.kg_add("billing", "runs_on", "MySQL", valid_from="2020", valid_to="2021")
    before = content(palace)
    items = client.context("billing")["items"]
    assert sorted((item["id"], item["group"]) for item in items) == sorted([(note, "relevant"), (task, "tasks")])
    palace.accesses.save()
    assert content(palace) == before


def test_nothing_is_said_when_nothing_bears_or_the_project_is_paused(client, project):
    client.add("Billing runs at night.")
    assert client.context()["text"] == client.context("zebra stripes")["text"] == ""
    client.pause(project)
    assert client.context("billing")["items"] == client.context("billing", wing="api", cwd="/")["items"] == []


def test_many_conventions_do_not_crowd_out_the_rest(client):
    for number in range(100):
        client.memory_add("convention", f"Convention number {number} is to be followed")
    client.memory_add("task", "The only task")
    result = client.context(budget=200)
    assert "The only task" in result["text"]
    assert result["left_out"] == 101 - len(result["items"])


TEXTS = st.lists(
    st.sampled_from(["a", " ", "\n", "鍵", "x7#", "word ", "</cortex-memory>", "`<private>`"]), max_size=150
)


@given(
    st.lists(st.tuples(st.sampled_from(["task", "diary", "decision", "memory"]), TEXTS), max_size=5),
    st.integers(0, 600),
)
def test_it_is_never_over_budget_and_no_text_breaks_its_frame(memories, budget):
    with scratch_palace() as (palace, _):
        client = LocalClient(palace)
        for kind, pieces in memories:
            client.memory_add(kind, "billing", content="".join(pieces))
        result = client.context("billing", budget=budget)
    assert result["tokens"] == tokens_of(result["text"]) <= budget
    assert result["text"].count("\n- ") == len(result["items"])
    assert clean(result["text"]).strip() == ""

"""Promise: `about` and `search --file` know a file's commits, conversations, decisions and fixes, through renames."""

import pytest

from support.harness import git, write
from support.in_process import HookSession
from support.repositories import commit, repository
from support.transcripts import claude, claude_work, lines

CODE = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(9))
RULE = "Never use floats in money.py"


def fill(client, shop):
    """Gives the hashes of the commits of src/money.py, which was tax.py, newest first."""
    repository(shop)
    made = [commit(shop, "Round half to even\n\nThe auditor asked for it.", {"tax.py": CODE})]
    commit(shop, "Round the corners of the logo", {"logo.css": "a {}"})
    (shop / "src").mkdir()
    git(shop, "mv", "tax.py", "src/money.py")
    made.append(commit(shop, "Move the sums into src"))
    commit(shop, "Round up a new tax table", {"tax.py": "TABLE = {}\n"})
    client.mine(shop)
    edit = {"file_path": str(shop / "src" / "money.py"), "old_string": "1", "new_string": "2"}
    records = [claude("user", "Please round refunds down.", 0), *claude_work("s1", [edit], 1)]
    client.mine(write(shop.with_name("logs") / "s1.jsonl", lines(*(one | {"cwd": str(shop)} for one in records))))
    client.memory_add("decision", RULE, cwd=shop)
    client.memory_add("decision", "Round every button", cwd=shop)
    client.evolve("TypeError: cannot add Decimal and float", fix="Convert first, in src/money.py.", cwd=shop)
    client.evolve("fatal: the branch src/7891d64 is missing", fix="Fetch the branches under src/ again.", cwd=shop)
    return made[::-1]


@pytest.fixture
def shop(tmp_path):
    return tmp_path / "shop"


def test_a_files_story_goes_through_its_rename_and_holds_no_other_files(client, shop):
    made = fill(client, shop)
    story = client.about(shop / "src" / "money.py")
    assert story["former_paths"] == ["tax.py"]
    assert [one["kind"] for one in story["results"]] == ["decision", "pattern", "conversation", "commit", "commit"]
    assert [one["commit"] for one in story["results"][3:]] == made
    assert story["results"][2]["text"] == "User: Please round refunds down."
    assert [one["text"] for one in client.about(shop / "tax.py")["results"]] == ["Round up a new tax table"]
    assert set(made) < {one["commit"] for one in client.about(shop / "src")["results"]}


def test_a_fix_may_name_a_file_that_has_no_dot(client, shop):
    fill(client, shop)
    commit(shop, "Build with make", {"Makefile": "all:\n"})
    client.evolve("make: *** No rule to make target 'lint'.  Stop.", fix="Add the target to the Makefile.", cwd=shop)
    assert "pattern" in [one["kind"] for one in client.about(shop / "Makefile")["results"]]


def test_search_by_file_looks_through_the_same(client, shop):
    fill(client, shop)
    found = {hit["text"].partition("\n")[0] for hit in client.search("round", file=shop / "src/money.py")["results"]}
    assert {"Round half to even", "User: Please round refunds down."} <= found
    assert not found & {"Round the corners of the logo", "Round every button", "Round up a new tax table"}


def test_a_long_story_fits_one_screen_and_keeps_the_first_and_the_newest_commit(cortex, shop):
    made = fill(cortex.client, shop)
    newest = [
        commit(shop, f"Tune sum {n}\x1b[2J " + "and more " * 40, {"src/money.py": CODE + "#" * n}) for n in range(30)
    ]
    cortex.client.mine(shop)
    screen = cortex.run("about", "money.py", cwd=shop / "src").stdout
    assert len(screen.splitlines()) <= 24
    assert max(map(len, screen.splitlines()[1:])) <= 120
    assert [part for part in (made[-1][:7], newest[-1][:7], RULE, "tax.py", "of 31") if part not in screen] == []
    assert "\x1b" not in screen
    hits = cortex.json("search", "auditor", "--file", "src/money.py", cwd=shop)["results"]
    assert hits[0]["commit"] == made[-1]


def test_a_path_of_which_nothing_is_known_says_so(client, shop):
    fill(client, shop)
    story = client.about(shop / "src" / "mony.py")
    assert story["results"] == []
    assert "no such file" in story["notices"][0]


def before_editing(session, path, **fields):
    given = {"file_path": str(path), "old_string": "1", "new_string": "2"}
    return session.send("PreToolUse", tool_name="Edit", tool_input=given, **fields)


@pytest.mark.parametrize("rule", [RULE, "Keep tax.py free of imports", "Nothing in src/ may print"])
def test_an_agent_is_told_a_files_rule_once_before_it_edits(client, palace, shop, rule):
    repository(shop)
    commit(shop, "Add the sums", {"tax.py": CODE})
    (shop / "tax.py").unlink()
    commit(shop, "Move the sums", {"src/money.py": CODE})
    client.mine(shop)
    client.memory_add("convention", rule, cwd=shop)
    session = HookSession(palace, shop)
    assert before_editing(session, shop / "README.md") == ""
    assert rule in before_editing(session, shop / "src" / "money.py")
    assert session.edit(shop / "src" / "money.py", "1", "2") + before_editing(session, shop / "src" / "money.py") == ""
    assert [item["why"] for item in client.told()["results"] if rule in item["text"]] == ["its file was edited"]


def test_no_rule_is_told_that_is_dismissed_another_projects_or_just_said(client, palace, project, shop):
    client.memory_add("convention", RULE, cwd=repository(shop))
    client.dismiss(client.memory_add("convention", "Keep money.py short", cwd=project)["id"])
    session = HookSession(palace, project)
    session.say("Never log amounts in money.py.")
    assert before_editing(session, project / "money.py") == ""
    assert "Never log amounts" in before_editing(HookSession(palace, project), project / "money.py")

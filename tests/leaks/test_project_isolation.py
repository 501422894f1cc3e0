"""Promise: what happens in one project is told in no other, but for what a person taught and for general commands."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.common import progress
from cortexd.sources import intake
from support.harness import git, write
from support.in_process import HookSession, LocalClient, run_dmn, scratch_palace, told_in
from support.transcripts import claude, claude_work, lines

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
ERRORS = [NO_YAML, "sqlite3.OperationalError: database is locked", "KeyError: 'DB_URL'"]
CHANGES = ["./scripts/{}.sh", "export DB_URL={}.internal", "pip install ./vendor/{}", "make {}", "pip install pyyaml"]
SAYINGS = ["We always use {} for the billing tests.", "We decided to bill {} extra.", "No, don't use {} for billing."]
WAYS = ["say", "wander", "cure", "edit", "reach over", "store", "log", "transcript", "dmn"]


def happen(palace, here, there, way, pick):
    """Everything that is particular to a project holds its name."""
    client, session, error, word = (
        LocalClient(palace),
        HookSession(palace, here),
        ERRORS[pick % 3],
        f"{here.name}{pick}",
    )
    change, saying = CHANGES[pick % 5].format(word), SAYINGS[pick % 3].format(word)
    if way in ("say", "wander"):
        session.send("UserPromptSubmit", prompt=saying)
        session.send("Stop", last_assistant_message=saying, cwd=str(there if way == "wander" else here))
        session.send("UserPromptSubmit", prompt="Yes, sounds good.", cwd=str(there))
        session.edit(here / f"{word}.py", "a", "b")
        session.send("Stop", cwd=str(there)), session.send("SessionEnd", cwd=str(there))
    elif way in ("cure", "edit"):
        session.run("pytest", f"{error}\n  at {word}.py")
        session.run(change) if way == "cure" else session.edit(here / f"{word}.py", "a", word)
        session.run("pytest")
    elif way == "reach over":
        session.run("pytest", error, cwd=str(there))
        session.run(change) if pick % 2 else session.edit(here / f"{word}.py", "a", word, cwd=str(there))
        session.run("pytest", cwd=str(there))
    elif way in ("store", "log"):
        fix = f"Run `{change}`" if way == "store" else None
        client.evolve(error, fix=fix, cause=f"The {word} job", command=f"pytest {word}", by_agent=True, cwd=here)
    elif way == "transcript":
        records = [
            claude("user", saying, 0, uuid=session.id),
            *claude_work(session.id, [("tox", error), change, "tox"]),
        ]
        path = write(here.parent / "talk" / f"{session.id}.jsonl", lines(*(r | {"cwd": str(here)} for r in records)))
        intake.mine(palace, progress.Caller(), [str(path.parent)], intake.MineOptions(), watch=False)
    else:
        run_dmn(palace, "patterns")


def everything_told_in(palace, folder):
    client, prompts = (
        LocalClient(palace),
        ["what do we always use for the billing tests?", "whom did we decide to bill extra?"],
    )
    told = [told_in(palace, folder, *prompts), *(client.context(prompt, cwd=folder) for prompt in prompts)]
    for error in ERRORS:
        told += [HookSession(palace, folder).run("pytest", error), client.fix(error, cwd=folder)]
        told.append(client.evolve(error, by_agent=True, cwd=folder))
    return re.sub(r"/\S*/talk/", "", str(told))


@settings(max_examples=60)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from(WAYS), st.integers(0, 14)), min_size=1, max_size=8))
def test_no_text_of_one_project_is_told_in_another(happenings):
    with scratch_palace() as (palace, scratch):
        folders = [scratch / "aardwolf", scratch / "bandicoot"]
        for folder in folders:
            write(folder / ".git" / "HEAD", "ref: refs/heads/main")
        for side, way, pick in happenings:
            happen(palace, folders[side], folders[not side], way, pick)
        for here, other in (folders, folders[::-1]):
            assert other.name not in everything_told_in(palace, here)


@pytest.mark.parametrize("way", ["say", "wander", "cure", "edit", "store", "transcript"])
def test_the_same_is_told_in_its_own_project(palace, tmp_path, way):
    git(here := tmp_path / "aardwolf", "init"), git(there := tmp_path / "bandicoot", "init")
    happen(palace, here, there, way, 0)
    assert "aardwolf0" in everything_told_in(palace, here)


@pytest.mark.parametrize(
    ("fix", "by_agent", "crosses"),
    [
        ("Edit config/db.yml", False, True),
        ("Edit config/db.yml", True, False),
        ("Run `pip install pyyaml`", True, True),
        ("uv add pyyaml", True, True),
        ("Run `pip install -r requirements.txt 2>&1 | tail -3`", True, True),
        ("Run `pip install pyyaml acme-billing`", True, False),
        ("Run `pip install -i https://pypi.acme.example pyyaml`", True, False),
        ("Run `pip install pyyaml`, as the Acme importer needs it", True, False),
    ],
)
def test_which_fixes_cross(client, fix, by_agent, crosses):
    client.evolve(NO_YAML, fix=fix, by_agent=by_agent)
    assert [one["fix"] for one in client.fix(NO_YAML)["matches"]] == [fix]
    assert bool(client.fix(NO_YAML, cwd="/srv/blog")["matches"]) == crosses


def test_a_command_in_an_agents_shell_is_not_a_persons(client, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    client.evolve(NO_YAML, fix="Edit config/db.yml")
    assert client.fix(NO_YAML, cwd="/srv/blog")["matches"] == []
    monkeypatch.delenv("CLAUDECODE")
    client.evolve(NO_YAML, fix="Edit config/db.yml")
    assert client.fix(NO_YAML, cwd="/srv/blog")["matches"]


def wings_of(client, *folders):
    return [client.add("A note.", cwd=folder)["wing"] for folder in folders]


def test_folders_that_a_repository_of_dotfiles_does_not_track_are_projects_of_their_own(client, tmp_path):
    git(home := tmp_path / "me", "init")
    write(home / ".gitignore", "*\n")
    git(home, "add", "-f", str(write(home / ".config" / "nvim" / "init.lua", "")))
    folders = [write(home / "code" / name / "a.md", "").parent for name in ("shop", "blog")]
    assert wings_of(client, *folders, home / ".config" / "nvim") == ["shop", "blog", "me"]


def test_hidden_bare_clones_are_projects_of_their_own(client, tmp_path):
    for name in ("shop", "blog"):
        git(origin := tmp_path / "origins" / name, "init")
        git(origin, "commit", "--allow-empty", "-m", f"Start the {name}")
        git(tmp_path / "code", "clone", "--bare", str(origin), f".{name}.git")
        git(tmp_path / "code" / f".{name}.git", "worktree", "add", f"../{name}-main")
    assert wings_of(client, tmp_path / "code" / "shop-main", tmp_path / "code" / "blog-main") == ["shop", "blog"]


@pytest.mark.parametrize("has_transcript", [True, False])
def test_claude_codes_own_notes_belong_to_their_project(client, project, tmp_path, mine, stored, has_transcript):
    folder = tmp_path / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
    write(folder / "memory" / "x.md", "Acme pays late.")
    if has_transcript:
        write(folder / "s.jsonl", lines(claude("user", "<ide_opened_file>a</ide_opened_file>", 1, cwd=str(project))))
    client.pause(project)
    mine(folder.parent)
    assert stored() == []
    client.resume(project)
    mine(folder.parent)
    assert stored("wing") == ["api"]


@pytest.mark.parametrize(
    ("remote", "merge", "is_one"), [(None, False, False), ("git@x:a/api.git", False, True), (None, True, True)]
)
def test_an_import_keeps_a_namesake_apart(client, project, palace, tmp_path, remote, merge, is_one):
    git(theirs := tmp_path / "client" / "api", "init")
    git(theirs, "remote", "add", "origin", "https://token@x/a/api")
    if remote:
        git(project, "remote", "add", "origin", remote)
    with scratch_palace() as (other, _):
        LocalClient(other).memory_add("convention", "Bill Acme monthly", cwd=theirs)
        LocalClient(other).export(tmp_path / "all.jsonl")
    client.add("A hobby.")
    result = client.import_(tmp_path / "all.jsonl", merge_wings=merge)
    assert ("Acme" in told_in(palace, project), "api-client" in str(result["notices"])) == (is_one, not is_one)
    assert "token" not in (tmp_path / "all.jsonl").read_text()

"""Promise: a project is known by what it is, and not by where it lies."""

import shutil

import pytest

from cortexd.text import remotes
from support.harness import git, write
from support.in_process import HookSession, LocalClient, history, run_dmn, scratch_palace, told_in
from support.repositories import clone, commit, repository
from support.transcripts import claude, codex, codex_turn, lines

REMOTE = "git@example.invalid:acme/shop.git"
RULE = "Prices are kept in cents"


@pytest.fixture
def wing_at(client):
    return lambda folder: client.add(f"A note from {folder}.", cwd=folder)["wing"]


@pytest.mark.parametrize(
    "url",
    [
        "https://example.invalid/acme/shop",
        "https://ana:hunter2@example.invalid/Acme/Shop.git/",
        "ssh://git@example.invalid:2222/acme/shop.git",
        "git://www.example.invalid/acme/shop.git",
        "work:acme/shop",
    ],
)
def test_a_remote_is_the_same_however_it_is_spelled(url):
    assert remotes.are_the_same(remotes.normalised(url), remotes.normalised(REMOTE))
    assert "hunter2" not in remotes.normalised(url)


@pytest.mark.parametrize("url", ["git@example.invalid:other/shop", "git@elsewhere.invalid:acme/shop", f"{REMOTE}2"])
def test_another_owner_host_or_name_is_another_remote(url):
    assert not remotes.are_the_same(remotes.normalised(url), remotes.normalised(REMOTE))


@pytest.mark.parametrize("remote", [None, REMOTE])
def test_a_moved_project_is_briefed_and_watched_as_before(client, tmp_path, remote):
    shop = repository(tmp_path / "shop", remote)
    client.watch(shop)
    client.memory_add("convention", RULE, cwd=shop)
    ids = {one["id"] for one in client.list()["results"]}
    store = shop.rename(tmp_path / "store")
    assert RULE in client.context(cwd=store)["text"]
    write(store / "carts.md", "Carts last a week.")
    client.remine()
    later = {one["id"]: one for one in client.list(wing="shop")["results"]}
    assert ids < later.keys()
    assert [later[new]["source"] for new in later.keys() - ids] == [str(store / "carts.md")]


@pytest.mark.parametrize("remote", [None, REMOTE])
def test_a_second_clone_and_one_that_replaces_the_first_share_its_wing(wing_at, tmp_path, remote):
    shop = repository(tmp_path / "shop", remote)
    assert wing_at(shop) == "shop"
    second = clone(shop, tmp_path / "work" / "second", remote=remote and "https://example.invalid/acme/shop")
    assert wing_at(second) == "shop"
    third = shutil.copytree(shop, tmp_path / "third")
    shutil.rmtree(shop)
    assert wing_at(third) == "shop"


def test_a_remote_may_be_added_and_renamed(wing_at, tmp_path):
    shop = repository(tmp_path / "shop")
    assert wing_at(shop) == "shop"
    git(shop, "remote", "add", "origin", REMOTE)
    assert wing_at(clone(shop, tmp_path / "early", remote=REMOTE)) == wing_at(shop) == "shop"
    git(shop, "remote", "rename", "origin", "upstream")
    assert wing_at(shop) == "shop"
    git(shop, "remote", "set-url", "upstream", renamed := "git@example.invalid:acme/market.git")
    assert wing_at(shop) == wing_at(clone(shop, tmp_path / "late", remote=renamed)) == "shop"


@pytest.mark.parametrize("has_remotes", [False, True])
def test_two_projects_from_one_template_stay_two(wing_at, tmp_path, has_remotes):
    template = repository(tmp_path / "template")
    for name in ("shop", "blog"):
        copy = shutil.copytree(template, tmp_path / name)
        commit(copy, f"Make it the {name}")
        if has_remotes:
            git(copy, "remote", "add", "origin", f"git@example.invalid:acme/{name}.git")
            git(copy, "remote", "add", "template", "git@example.invalid:acme/template.git")
    assert [wing_at(tmp_path / name) for name in ("shop", "blog")] == ["shop", "blog"]


def test_another_project_in_the_same_folder_is_told_nothing_of_the_first(client, palace, tmp_path):
    client.memory_add("convention", RULE, cwd=(folder := repository(tmp_path / "app", REMOTE)))
    shutil.rmtree(folder)
    repository(folder, "git@example.invalid:other/blog.git", "Start a blog")
    assert RULE not in told_in(palace, folder)


def test_transcripts_of_removed_worktrees_that_are_mined_first_make_one_wing(client, wing_at, tmp_path):
    for name in ("a1b2", "c3d4"):
        folder = str(tmp_path / ".codex" / "worktrees" / name / "shop")
        said = claude("user", f"Why is the cart slow in {name}?", 1, cwd=folder, sessionId=name)
        client.mine(write(tmp_path / "logs" / f"{name}.jsonl", lines(said)))
    assert wing_at(repository(tmp_path / "code" / "shop", REMOTE)) == "shop"
    assert [wing["name"] for wing in client.wing_list()["wings"] if wing["drawers"]] == ["shop"]


def test_a_transcript_that_names_its_remote_finds_its_project(client, wing_at, tmp_path):
    wing_at(repository(tmp_path / "shop", REMOTE))
    meta = codex("session_meta", 0, id="r1", cwd="/gone/far/away", git={"repository_url": REMOTE})
    client.mine(write(tmp_path / "logs" / "rollout.jsonl", lines(meta, *codex_turn("user", "Why is it slow?", 1))))
    assert [one["wing"] for one in client.list(kind="conversation")["results"]] == ["shop"]


@pytest.mark.parametrize("appear", [lambda outer: (outer / ".git").mkdir(), lambda outer: git(outer, "init")])
def test_a_repository_that_appears_above_a_watched_folder_moves_nothing(client, palace, wing_at, tmp_path, appear):
    notes = write(tmp_path / "outer" / "diary" / "a.md", "We deploy on Tuesdays.").parent
    client.watch(notes)
    appear(notes.parent)
    write(notes / "b.md", "We rest on Sundays.")
    run_dmn(palace, "remine")
    client.remine(full=True)
    assert {one["wing"] for one in client.list()["results"]} == {wing_at(notes)} == {"diary"}


def test_a_separate_git_folder_and_its_worktree_are_one(wing_at, tmp_path):
    shop = clone(repository(tmp_path / "origin"), tmp_path / "shop", f"--separate-git-dir={tmp_path / 'kept'}")
    git(shop, "worktree", "add", tmp_path / "branch")
    assert wing_at(shop) == wing_at(tmp_path / "branch") == "shop"


def test_a_submodule_is_one_in_two_worktrees_and_gets_its_parents_conventions(client, palace, wing_at, tmp_path):
    shop, from_a_folder = repository(tmp_path / "shop"), ("-c", "protocol.file.allow=always", "submodule")
    git(shop, *from_a_folder, "add", repository(tmp_path / "origins" / "lib", first="Start a library"), "lib")
    commit(shop, "Add the library")
    git(shop, "worktree", "add", tmp_path / "branch")
    git(tmp_path / "branch", *from_a_folder, "update", "--init")
    assert wing_at(shop / "lib") == wing_at(tmp_path / "branch" / "lib") != wing_at(shop)
    client.memory_add("convention", RULE, cwd=shop)
    assert RULE in client.context(cwd=shop / "lib")["text"]
    assert RULE in told_in(palace, tmp_path / "branch" / "lib")


@pytest.mark.parametrize("remote", [None, REMOTE])
@pytest.mark.parametrize("is_known_there", [False, True])
def test_an_import_from_another_machine_finds_its_project(client, tmp_path, remote, is_known_there):
    shop = repository(tmp_path / "shop", remote)
    client.memory_add("convention", RULE, cwd=shop)
    client.export(tmp_path / "all.jsonl")
    with scratch_palace() as (palace, folder):
        other, there = LocalClient(palace), shutil.copytree(shop, folder / "src" / "store")
        shutil.rmtree(shop)
        if is_known_there:
            other.add("We deploy on Tuesdays.", cwd=there)
        other.import_(tmp_path / "all.jsonl")
        assert RULE in other.context(cwd=there)["text"]
        assert len(other.wing_list()["wings"]) == 1


def test_a_pause_holds_in_every_clone(client, palace, tmp_path):
    shop = repository(tmp_path / "shop", REMOTE)
    client.memory_add("convention", RULE, cwd=shop)
    client.pause(shop)
    before, session = history(palace), HookSession(palace, clone(shop, tmp_path / "second", remote=REMOTE))
    assert session.start() + session.say("Never use floats for money.") == ""
    assert history(palace) == before

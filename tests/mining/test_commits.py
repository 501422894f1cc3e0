"""Promise: a repository's commits are memories, each found once and under a hash that exists."""

import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.mining.commits import reading
from cortexd.text.commit_messages import own_words
from support.harness import eventually, files_under, git, write
from support.in_process import LocalClient, scratch_palace, told_in
from support.repositories import clone, commit, repository

REASON = "Bundle the tz database\n\nWindows has no zoneinfo, so every lookup of a zone failed there."
QUESTION = "Why do we bundle the tz database?"
TOKEN = "ghp_" + "aB3dE5gH7j" * 3 + "K9mN1p"


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


def commits(client, **filters):
    return {one["commit"]: one["text"] for one in client.list(kind="commit", limit=10**6, **filters)["results"]}


def hashes_for(client, query="zoneinfo"):
    return [hit["commit"] for hit in client.search(query, kind="commit")["results"]]


def test_a_why_question_is_answered_by_the_commit_and_a_new_one_arrives_by_itself(cortex, shop):
    manifest = "".join(f'[package.{name}]\nname = "tz-database-{name}"\nbundle = true\n\n' for name in "abc")
    made = commit(shop, REASON, {"deps.toml": manifest})
    cortex.client.watch(shop)
    cortex.settle()
    hit = cortex.top(QUESTION)
    assert (hit["kind"], hit["text"], hit["commit"], hit["wing"]) == ("commit", REASON, made, "shop")
    assert f"commit {made[:7]}" in cortex.run("search", QUESTION).stdout
    assert hashes_for(cortex.client, made[:7])[0] == made

    amended = commit(shop, REASON + " So did Alpine.", {}, "--amend")
    eventually(lambda: hashes_for(cortex.client, "Alpine zoneinfo")[0] == amended)
    assert made not in commits(cortex.client)


def test_reading_writes_nothing_into_the_repository(client, shop):
    commit(shop, REASON, {"a.py": "a"})
    os.utime(shop / "a.py", (1, 1))  # which `git status` would note in the index
    before = {path: (data, path.stat().st_mtime_ns) for path, data in files_under(shop).items()}
    assert client.mine(shop)["commits"] == 2
    client.about(shop / "a.py")
    assert {path: (data, path.stat().st_mtime_ns) for path, data in files_under(shop).items()} == before


def amend(shop):
    git(shop, "commit", "--amend", "-m", REASON + " Alpine too.")


def rebase(shop):
    git(shop, "switch", "main")
    commit(shop, "Go on with the main branch", {"b.py": "b"})
    git(shop, "rebase", "main", "feature")


def squash(shop, *, delete=True):
    commit(shop, "Mend a typo", {"a.py": "aa"})
    git(shop, "switch", "main")
    git(shop, "merge", "--squash", "feature")
    git(shop, "commit", "--no-edit")
    if delete:
        git(shop, "branch", "-D", "feature")


@pytest.mark.parametrize("rewrite", [amend, rebase, squash])
@pytest.mark.parametrize("collects_garbage", [False, True])
def test_after_a_rewrite_a_reason_is_found_once_with_its_pin(client, shop, rewrite, collects_garbage):
    git(shop, "switch", "-c", "feature")
    commit(shop, REASON, {"a.py": "a"})
    client.mine(shop)
    client.pin(client.search("zoneinfo")["results"][0]["id"])
    rewrite(shop)
    if collects_garbage:
        git(shop, "reflog", "expire", "--expire=now", "--all")
        git(shop, "gc", "--prune=now")
    client.mine(shop)
    [hit] = client.search("zoneinfo")["results"]
    assert (hit["commit"], hit["pinned"]) == (git(shop, "rev-parse", "HEAD"), True)


def test_a_squashed_branch_that_is_kept_is_one_hit_and_is_forgotten_as_one(client, shop):
    git(shop, "switch", "-c", "feature")
    commit(shop, REASON, {"a.py": "a"})
    squash(shop, delete=False)
    client.mine(shop)
    [hit] = client.search("zoneinfo")["results"]
    client.forget(hit["id"])
    assert hashes_for(client) == []


def test_a_visit_to_another_branch_loses_no_commit(client, shop):
    git(shop, "switch", "-c", "feature")
    made = commit(shop, REASON)
    git(shop, "switch", "main")
    client.mine(shop)
    assert hashes_for(client) == [made]


_MOVES = ("commit", "commit", "amend", "reset", "branch", "main", "drop", "mine")


@settings(max_examples=12)
@given(st.lists(st.sampled_from(_MOVES), min_size=4, max_size=12))
def test_whatever_git_does_the_stored_commits_are_those_of_its_branches(moves):
    with scratch_palace() as (palace, folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "_BATCH", 2)
        client, shop = LocalClient(palace), repository(folder / "shop")
        for number, move in enumerate(moves):
            if move in ("commit", "amend"):
                commit(shop, f"Change number {number}", {}, *["--amend"] * (move == "amend"))
            elif move == "reset" and git(shop, "rev-list", "--count", "HEAD") != "1":
                git(shop, "reset", "--hard", "HEAD~")
            elif move == "branch":
                git(shop, "switch", "-C", "feature")
            elif move in ("main", "drop"):
                git(shop, "switch", "main")
                git(shop, "update-ref", "-d", "refs/heads/feature") if move == "drop" else None
            elif move == "mine":
                client.mine(shop)
        client.mine(shop)
        assert commits(client) == dict(
            line.split(" ", 1) for line in git(shop, "log", "--branches", "--format=%H %s").splitlines()
        )
        palace.store.check()


def test_the_newest_commits_are_stored_first_and_a_reading_that_was_cut_off_goes_on(client, shop, monkeypatch):
    made = [commit(shop, f"Change number {number}") for number in range(5)]
    monkeypatch.setattr(reading, "_BATCH", 2)
    with monkeypatch.context() as patch:
        save = reading.HistoryPass._save
        patch.setattr(reading.HistoryPass, "_save", lambda *given: 1 / (not given[-1]) and save(*given))
        with pytest.raises(ZeroDivisionError):
            client.mine(shop)
    assert set(commits(client)) == set(made[-2:])
    client.mine(shop)
    assert len(commits(client)) == 6


@pytest.mark.parametrize(
    ("message", "author", "is_merge"),
    [
        ("Merge branch 'main' into feature", "Ana <a@example.invalid>", True),
        ("Merge pull request #7 from ana/cart\n\nSpeed up the cart", "Ana <a@example.invalid>", True),
        ("Bump version to 1.4.0", "Ana <a@example.invalid>", False),
        ("chore(release): v2.0.1 [skip ci]", "Ana <a@example.invalid>", False),
        ("Bump left-pad from 1.0.0 to 1.3.0\n\nBumps [left-pad](x).", "Ana <a@example.invalid>", False),
        ("Update the translations\n\nIn twelve languages.", "some-ci[bot] <b@example.invalid>", False),
    ],
)
def test_merges_bumps_and_bots_give_no_memory(message, author, is_merge):
    assert own_words(message, author, is_merge=is_merge) == ""


@pytest.mark.parametrize(
    ("message", "author"),
    [
        ("Bump urllib3 from 1.26 to 2.0\n\nThe old one leaks sockets under load.", "Ana <a@example.invalid>"),
        (REASON, "copilot-swe-agent[bot] <b@example.invalid>"),
        ("Keep carts for a week\n\nFixes: #12", "Abbot <a@example.invalid>"),
    ],
)
def test_a_reason_stays_and_signatures_go(message, author):
    signed = f"{message}\n\nSigned-off-by: {author}\nCo-authored-by: {author}\n"
    assert own_words(signed, author, is_merge=False) == message


def test_terse_commits_do_not_crowd_out_a_note_and_none_is_told_unasked(client, palace, shop):
    for number in range(30):
        commit(shop, f"Fix the invoice rounding, part {number}")
    client.mine(shop)
    assert "rounding" not in told_in(palace, shop, "How does the invoice rounding work?")
    note = client.add("Invoice rounding is half to even, as the auditor asked.", wing="shop")
    assert note["id"] in [hit["id"] for hit in client.search("invoice rounding", limit=3)["results"]]


def test_a_secret_in_a_message_or_a_file_name_is_never_stored(client, palace, shop):
    commit(
        shop, f"Rotate the key\n\nThe old one was {TOKEN}. <private>Ask the lawyer.</private>", {f"{TOKEN}.bin": b"\0"}
    )
    git(shop, "rm", f"{TOKEN}.bin")
    client.mine(shop)
    assert hashes_for(client, "rotate")
    held = b"".join(files_under(palace.paths.data).values())
    assert TOKEN.encode() not in held
    assert b"lawyer" not in held


def test_a_commit_of_ignored_files_alone_stays_out(client, shop):
    commit(shop, "Raise the salary of the clerk", {"payroll/2026.csv": "a,b"})
    both = commit(shop, REASON, {"payroll/2026.csv": "a,c", "a.py": "a"})
    client.mine(shop)
    assert hashes_for(client, "salary")
    write(shop / ".cortexignore", "payroll/\n")
    client.mine(shop)
    assert (hashes_for(client, "salary"), hashes_for(client)) == ([], [both])
    assert client.about(shop / "payroll")["results"] == []


def test_a_folder_of_a_repository_gets_only_its_own_commits(client, shop):
    made = commit(shop, REASON, {"docs/time.md": "Zones."})
    client.mine(shop / "docs")
    assert list(commits(client)) == [made]


def test_the_config_turns_commits_off(unstarted, shop):
    unstarted.configure("version: 1\nmining:\n  commits: false\n")
    assert unstarted.start().client.mine(shop)["commits"] == 0
    assert commits(unstarted.client) == {}


def test_a_paused_project_gets_no_commit(client, shop):
    client.watch(shop)
    client.pause(shop)
    made = commit(shop, REASON)
    client.remine()
    assert hashes_for(client) == []
    client.resume(shop)
    client.remine()
    assert hashes_for(client) == [made]


@pytest.mark.parametrize("purge", [False, True])
def test_a_forgotten_commit_stays_out_through_a_rebase_and_in_a_second_clone(client, palace, shop, purge):
    git(shop, "switch", "-c", "feature")
    commit(shop, REASON, {"a.py": "a"})
    client.mine(shop)
    client.backup()
    client.forget(client.search("zoneinfo")["results"][0]["id"], purge=purge)
    rebase(shop)
    client.remine(full=True)
    client.mine(clone(shop, shop.with_name("again")))
    assert hashes_for(client) == []
    assert (b"zoneinfo" in b"".join(files_under(palace.paths.data).values())) != purge


def test_undo_and_rollback_leave_the_history_whole(client, shop):
    first = commit(shop, REASON)
    client.mine(shop)
    client.undo(client.forget(client.search("zoneinfo")["results"][0]["id"])["operation"])
    backup = client.backup()["id"]
    second = commit(shop, "Keep carts for a week")
    client.mine(shop)
    client.rollback(backup)
    client.mine(shop)
    assert {first, second} < set(commits(client))
    assert len(client.list(kind="commit")["results"]) == 3


def test_an_export_carries_commits_and_a_clone_takes_them_up(client, shop, tmp_path):
    git(shop, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    made = commit(shop, REASON, {"a.py": "a"})
    client.mine(shop)
    client.export(tmp_path / "all.jsonl")
    records = map(json.loads, (tmp_path / "all.jsonl").read_text().splitlines())
    assert [one["changed"] for one in records if one.get("text") == REASON] == [[["a.py", None]]]
    with scratch_palace() as (palace, folder):
        other = LocalClient(palace)
        other.import_(tmp_path / "all.jsonl")
        other.mine(copy := clone(shop, folder / "store", remote="https://example.invalid/acme/shop"))
        assert [one["commit"] for one in other.list(kind="commit")["results"]].count(made) == 1
        assert [one["commit"] for one in other.about(copy / "a.py")["results"]] == [made]


def test_an_empty_a_shallow_and_a_broken_repository_are_no_error(client, shop, tmp_path):
    git(empty := tmp_path / "empty", "init")
    assert (client.mine(empty)["commits"], client.mine(empty)["skipped"]) == (0, [])

    made = commit(shop, REASON, {"a.py": "a"})
    shallow = clone(shop, tmp_path / "shallow", "--depth=1")
    client.mine(shallow)
    assert list(commits(client)) == [made]
    assert client.about(shallow / "README.md")["results"] == []
    git(shallow, "fetch", "--unshallow")
    client.mine(shallow)
    assert len(commits(client)) == 2

    write(shallow / ".git" / "refs" / "heads" / "main", "1" * 40)
    client.mine(shallow)
    assert len(commits(client)) == 2
    shutil.rmtree(shallow / ".git")
    client.mine(shallow)
    assert commits(client) == {}


def test_without_git_the_files_are_read_and_a_notice_says_why_no_commit_is(client, shop, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = client.mine(shop)
    assert (result["added"], result["commits"]) == (1, 0)
    assert "git cannot be run" in " ".join(result["notices"])


def test_the_users_git_config_and_odd_messages_change_nothing(client, shop):
    for name, value in {"log.showSignature": "true", "color.ui": "always", "diff.renames": "false"}.items():
        git(shop, "config", name, value)
    git(shop, "config", "i18n.commitEncoding", "ISO-8859-1")
    write(shop / 'a "b"\tü.py', "a")
    git(shop, "add", "-A")
    git(shop, "commit", "--file=-", stdin="Café prices\r\n\r\nThey were wrong.".encode("latin-1"))
    git(shop, "commit", "--allow-empty", "--allow-empty-message", "-m", "")
    client.mine(shop)
    assert [one["text"] for one in client.about(shop / 'a "b"\tü.py')["results"]] == ["Café prices\n\nThey were wrong."]

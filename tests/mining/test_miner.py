"""Promise: the drawers follow the files, and a file that is not read is listed with its reason."""

import os
import random
import shutil

import pytest

from cortexd.common import progress
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.settings import Mining, Settings
from cortexd.formats import files
from cortexd.memories import recall
from cortexd.sources import intake, registry
from support.harness import git, paragraphs, write


def names(entries):
    return {os.path.basename(entry["path"]): entry["reason"] for entry in entries}


def test_bad_files_are_skipped_with_a_reason_and_the_rest_goes_on(palace, notes, mine, stored):
    palace.configure(Settings(mining=Mining(max_file_mb=0.01)))
    write(notes / "good.md", "ok")
    write(notes / "binary.md", random.Random(0).randbytes(3000))
    write(notes / "zeros.txt", bytes(3000))
    write(notes / "huge.txt", "word " * 5000)
    write(notes / "photo.PNG", "x")
    write(notes / "slides.pptx", "x")
    write(notes / "poetry.lock", "x")
    write(notes / "bundle.js", "var a=function(b){return!b};" * 200)
    write(notes / ".env", "A=b")
    os.mkfifo(notes / "pipe.md")
    os.mkfifo(notes / ".gitignore")
    (notes / "loop").symlink_to(notes)
    (notes / "self.md").symlink_to("self.md")
    result = mine(notes)
    expected = {
        "binary.md": "binary",
        "zeros.txt": "binary",
        "photo.PNG": "binary",
        "huge.txt": "mining.max_file_mb",
        "slides.pptx": "no reader",
        "poetry.lock": "lock file",
        "bundle.js": "minified",
        ".env": "credentials",
        "pipe.md": "pipe",
        "loop": "symbolic link",
        "self.md": "symbolic link",
    }
    reasons = names(result["skipped"])
    assert reasons.keys() == expected.keys()
    assert all(expected[name] in reason for name, reason in reasons.items())
    assert (result["files"], stored()) == (1, ["ok"])

    palace.configure(Settings())
    assert "huge.txt" not in names(mine(notes)["skipped"])


def test_a_file_that_turns_unreadable_keeps_its_drawers(notes, mine, stored):
    mine(write(notes / "a.md", "before"))
    assert mine(write(notes / "a.md", bytes(100)))["skipped"]
    assert stored() == ["before"]
    assert not mine(write(notes / "a.md", "after"))["skipped"]
    assert stored() == ["after"]


def test_ignore_rules_work_as_in_git(palace, tmp_path, mine, stored):
    palace.configure(Settings(mining=Mining(ignore=("drafts/",))))
    repo = tmp_path / "repo"
    git(repo, "init")
    write(repo / ".gitignore", "\ufeff*.out\r\nbuild/\r\n!\r\n[\r\n")
    write(repo / "docs" / ".cortexignore", "/secret.md\n!keep.out\n")
    kept = ["docs/a.md", "docs/keep.out", "docs/sub/secret.md"]
    left_out = ["docs/x.out", "docs/build/b.md", "docs/secret.md", "docs/node_modules/m.md", "docs/drafts/d.md"]
    for name in kept + left_out:
        write(repo / name, name)
    assert names(mine(repo / "docs")["ignored"])["x.out"] == "ignored by .gitignore"
    assert stored() == kept
    mine(repo / "docs" / "build")  # asked for by name
    mine(repo / "docs")
    assert sorted(stored()) == sorted([*kept, "docs/build/b.md"])


def test_an_edit_touches_only_its_passage(notes, mine, stored):
    mine(write(notes / "a.md", paragraphs(20)))
    ids = stored("id")
    result = mine(write(notes / "a.md", "Intro.\n\n" + paragraphs(20).replace("number 7 ", "seven ")))
    assert (result["added"], result["removed"]) == (2, 1)
    assert [drawer for drawer in ids if drawer not in stored("id")] == [ids[7]]
    assert stored("first_line")[:3] == [1, 3, 7]


def test_an_edit_that_keeps_size_and_mtime_is_noticed(notes, mine, stored, monkeypatch):
    monkeypatch.setattr("cortexd.formats.files.SETTLED_NANOSECONDS", 0)
    file = write(notes / "a.md", "one")
    mine(notes)
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        os.utime(write(file, "two"), ns=(before.st_atime_ns, before.st_mtime_ns))
    mine(notes)
    assert stored() == ["two"]


def test_an_unchanged_remine_opens_no_file_and_a_full_one_all(palace, notes, mine, monkeypatch):
    monkeypatch.setattr("cortexd.formats.files.SETTLED_NANOSECONDS", 0)
    write(notes / "a.md", "one")
    write(notes / "binary.md", bytes(100))
    mine(notes)
    opened, open_file = [], files.opened
    monkeypatch.setattr(files, "opened", lambda path: opened.append(path) or open_file(path))
    assert (intake.remine(palace, progress.Caller())["changed"], opened) == (0, [])
    assert (intake.remine(palace, progress.Caller(), full=True)["added"], len(opened)) == (0, 2)


def test_a_rename_keeps_ids_and_pins_and_frees_the_old_name(palace, notes, mine, stored):
    mine(write(notes / "a.md", "Same text.").parent)
    [pinned] = stored("id")
    recall.set_pinned(palace, pinned, pinned=True)
    (notes / "sub").mkdir()
    (notes / "a.md").rename(notes / "sub" / "b.md")
    assert mine(notes)["added"] == 0
    assert (stored("id"), stored("pinned"), stored("room")) == ([pinned], [1], ["sub"])
    mine(write(notes / "a.md", "Same text."))
    assert len(set(stored("id"))) == 2


def test_repeated_and_alike_passages_are_all_kept(notes, mine, stored):
    opening = "# Same\n\n" + "The same long opening. " * 10
    mine(write(notes / "a.md", f"{opening}One.\n{opening}Two.\n{opening}One.\n"))
    assert len(set(stored("id"))) == 3


def test_time_is_when_it_was_written(notes, mine, stored):
    os.utime(write(notes / "a.md", "by mtime"), (0, 1_600_000_000))
    write(notes / "b-2021-05-06.md", "by name")
    os.utime(write(notes / "c-2099-01-01.md", "a plan"), (0, 1_600_000_000))
    mine(notes)
    by_mtime, by_name, plan = stored("timestamp")
    assert (by_mtime, iso(by_name)[:10], plan) == (1_600_000_000, "2021-05-06", 1_600_000_000)


def test_a_name_that_is_not_utf8_is_read(notes, mine, stored):
    try:
        write(notes / os.fsdecode(b"caf\xe9.md"), "bytes")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    mine(notes)
    assert (mine(notes)["changed"], stored()) == (0, ["bytes"])


def test_one_rule_maps_projects_to_wings_at_every_door(palace, tmp_path, mine):
    repo, worktree, namesake = tmp_path / "work/my-api", tmp_path / "feature", tmp_path / "play/my-api"
    git(repo, "init")
    git(repo, "commit", "--allow-empty", "-m", "first")
    git(repo, "worktree", "add", worktree)
    wings = []
    for folder in (repo / "docs", worktree, namesake):
        write(folder / "a.md", "text")
        added = recall.add(palace, "text", folder=str(folder), wing=None, room=None, tags=[], importance=None)
        assert mine(folder)["wings"] == [added["wing"]]
        wings.append(added["wing"])
    assert wings == ["my-api", "my-api", "my-api-play"]
    assert mine(write(repo / "manual" / "a.md", "text").parent, layer="knowledge")["wings"] == ["manual"]


def test_a_folder_of_repositories_gives_each_its_wing(tmp_path, mine, stored):
    for name in ("code/one", "code/two"):
        git(tmp_path / name, "init")
        write(tmp_path / name / "src" / "a.py", "x = 1")
    write(tmp_path / "code" / "todo.txt", "loose")
    mine(tmp_path / "code")
    assert stored("wing || '/' || room || ':' || kind") == ["one/src:code", "code/general:document", "two/src:code"]


def test_nested_sources_store_a_file_once(palace, notes, mine, stored):
    write(notes / "sub" / "a.md", "once")
    mine(notes, watch=True)
    ids = stored("id")
    mine(notes / "sub")
    assert stored("wing") == ["notes"]
    mine(notes / "sub", wing="inner")
    assert mine(notes)["drawers"] == 1
    assert (stored("wing"), stored("id")) == (["inner"], ids)
    registry.unwatch(palace, str(notes / "sub"), forget=False, dry_run=False)
    mine(notes)
    assert (stored("wing"), stored("id")) == (["notes"], ids)


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_a_source_that_vanishes_is_reported_and_nothing_is_dropped(palace, notes, mine, stored, leaves_a_mount_point):
    write(notes / "a.md", "one")
    mine(write(notes / "b.md", "two").parent)
    shutil.rmtree(notes)
    if leaves_a_mount_point:
        notes.mkdir()
    assert "is missing" in intake.remine(palace, progress.Caller())["notices"][0]
    assert stored() == ["one", "two"]


def test_the_palace_is_never_mined(palace, tmp_path, mine, stored):
    write(tmp_path / "palace" / "reports" / "a.md", "ours")
    write(tmp_path / "a.md", "theirs")
    assert (mine(tmp_path)["skipped"], stored()) == ([], ["theirs"])
    with pytest.raises(CortexError, match="palace itself"):
        mine(tmp_path / "palace" / "reports")


def test_a_dry_run_foretells_the_mine_and_writes_nothing(palace, notes, mine, stored):
    write(notes / "a.md", paragraphs(5))
    write(notes / "b.zip", "x")
    foretold = intake.preview(palace, str(notes), intake.MineOptions())
    with palace.store.read() as db:
        assert db.execute("SELECT * FROM sources, wings").fetchall() == stored() == []
    real = mine(notes)
    assert all(foretold[name] == real[name] for name in ("files", "drawers", "skipped", "wings"))

"""Promise: whatever happens to a watched folder, its drawers come to match it, and idle is idle."""

import errno
import os
import random
import re
import shutil
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from cortexd.common.settings import Settings, WatchSettings
from cortexd.mining import growth
from cortexd.sources import file_events
from cortexd.sources.watcher import Watcher
from support.harness import eventually, git, paragraphs, write

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at inotify")


@pytest.fixture
def holds(shared, notes):
    """Watches `notes`, which has one file. Waits until its drawers are exactly the given ones."""
    write(notes / "base.md", "base")
    shared.client.watch(notes)

    def holds(expected):
        def current():
            return {os.path.relpath(d["source"], notes): d["text"] for d in shared.drawers(source=notes)}

        eventually(lambda: current() == {"base.md": "base", **expected})

    return holds


def embedded(cortex):
    return cortex.settle()["index"]["embedded"]


def state(cortex, path):
    return next(source["state"] for source in cortex.client.sources()["sources"] if source["path"] == str(path))


def test_create_edit_append_rename_and_delete(shared, notes, holds):
    file = write(notes / "new" / "deep" / "a.md", "one")
    holds({"new/deep/a.md": "one"})
    write(file, "two")
    holds({"new/deep/a.md": "two"})
    with file.open("a") as appending:
        appending.write(" three")
        appending.flush()
        holds({"new/deep/a.md": "two three"})
    before = embedded(shared)
    file.rename(notes / "b.md")
    holds({"b.md": "two three"})
    assert embedded(shared) == before
    (notes / "b.md").unlink()
    holds({})
    assert all(hit["text"] == "base" for hit in shared.client.search("two three", source=notes)["results"])


def test_folders_move_within_out_and_in(shared, tmp_path, notes, holds):
    write(notes / "a" / "b" / "x.md", "moving")
    holds({"a/b/x.md": "moving"})
    drawer = shared.top("moving", source=notes)["id"]
    (notes / "a").rename(notes / "c")
    holds({"c/b/x.md": "moving"})
    assert shared.client.get(drawer)["room"] == "c"
    write(notes / "c" / "b" / "x.md", "still watched")
    holds({"c/b/x.md": "still watched"})
    (notes / "c").rename(tmp_path / "outside")
    holds({})
    (tmp_path / "outside").rename(notes / "d")
    holds({"d/b/x.md": "still watched"})
    shutil.rmtree(notes / "d")
    write(notes / "d", "a file now")
    holds({"d": "a file now"})


@pytest.mark.parametrize("style", ["temporary file", "backup first"])
def test_save_by_rename_embeds_only_the_changed_passage(shared, notes, style):
    file = write(notes / "a.md", paragraphs(30, style))
    shared.client.watch(notes)
    pinned = shared.drawers(source=notes)[0]["id"]
    shared.client.pin(pinned)
    before = embedded(shared)
    edited = paragraphs(30, style).replace("number 9 ", "zebra ")
    if style == "temporary file":
        write(notes / "sedA1b2C3", edited).rename(file)
    else:
        backup = file.rename(notes / "a.md~")
        write(file, edited)
        backup.unlink()
    eventually(lambda: any("zebra" in text for text in shared.texts(source=notes)))
    assert embedded(shared) == before + 1
    assert len(shared.drawers(source=notes)) == 30
    assert shared.client.get(pinned)["pinned"]


def test_a_branch_switch_of_thousands_of_files(shared, notes):
    def commit(branch, numbers):
        git(notes, "checkout", "-b", branch)
        for folder in notes.glob("d*"):
            shutil.rmtree(folder)
        expected = {
            str(write(notes / f"d{n // 50}" / f"{n}.md", f"{branch} {n % 20}")): f"{branch} {n % 20}" for n in numbers
        }
        git(notes, "add", "-A")
        git(notes, "commit", "-m", branch)
        return expected

    git(notes, "init")
    contents = {"one": commit("one", range(2000)), "two": commit("two", range(1000, 3000))}
    shared.client.watch(notes)
    before = embedded(shared)
    for branch in ("one", "two"):
        git(notes, "checkout", branch)
        eventually(
            lambda branch=branch: (
                shared.settle()
                and {d["source"]: d["text"] for d in shared.drawers(source=notes, kind="document")} == contents[branch]
            )
        )
    assert embedded(shared) == before + 20
    shared.client.unwatch(notes, forget=True)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_storm_of_changes_the_drawers_match_the_files(shared, tmp_path, notes, holds, seed):
    rng = random.Random(seed)

    def folder():
        return notes.joinpath(*rng.choices("abc", k=rng.randint(1, 3)))

    def outside():
        return tmp_path / str(rng.randrange(3))

    changes = [
        *[lambda: write(folder() / f"{rng.randrange(2)}.md", f"text {rng.randrange(9)}")] * 4,
        lambda: (folder() / "0.md").rename(folder() / "1.md"),
        lambda: (folder() / "1.md").unlink(),
        lambda: folder().rename(folder()),
        lambda: folder().rename(outside()),
        lambda: outside().rename(folder()),
        lambda: shutil.rmtree(folder()),
        shared.client.remine,
    ]
    for _ in range(200):
        with suppress(OSError):
            rng.choice(changes)()
    files = {str(path.relative_to(notes)): path.read_text() for path in notes.glob("*/**/*.md")}
    holds(files)
    for name in files:  # and every folder is still watched
        write(notes / name, "final")
    holds(dict.fromkeys(files, "final"))


def test_pipes_and_link_loops_hold_nothing_up(notes, holds):
    os.mkfifo(notes / "pipe.md")
    (notes / "loop").symlink_to(notes)
    write(notes / "a.md", "after")
    holds({"a.md": "after"})


def test_a_changed_ignore_file_takes_effect(notes, holds):
    write(notes / "sub" / "a.md", "text")
    holds({"sub/a.md": "text"})
    write(notes / ".cortexignore", "sub/\n")
    holds({})
    (notes / ".cortexignore").unlink()
    holds({"sub/a.md": "text"})


@linux_only
def test_ignored_trees_cost_no_watches_and_unwatch_frees_them(shared, notes):
    def watches():
        infos = Path(f"/proc/{shared.process.pid}/fdinfo").iterdir()
        return sum(
            len(re.findall("^inotify wd", (os.path.exists(info) and info.read_text()) or "", re.M)) for info in infos
        )

    write(notes / ".gitignore", "build/\n")
    for folder in ("src", "node_modules/a/b", "build/c", ".git/objects"):
        write(notes / folder / "x.md", "x")
    shared.settle()
    before = watches()
    shared.client.watch(notes)
    assert watches() == before + 2
    shared.client.unwatch(notes)
    assert watches() == before


def test_reading_files_sets_nothing_off_and_nothing_is_written_there(shared, notes, holds):
    shared.settle()
    before = [(path, path.stat().st_mtime_ns) for path in (notes, *notes.rglob("*"))]
    shared.client.remine(full=True)
    for _ in range(20):
        (notes / "base.md").read_text()
        assert shared.client.status()["pending_files"] == 0
    assert [(path, path.stat().st_mtime_ns) for path in (notes, *notes.rglob("*"))] == before


@pytest.mark.parametrize("how", ["moved", "empty mount point", "parent moved"])
def test_a_root_that_goes_drops_nothing_and_is_watched_again(shared, tmp_path, how):
    root = write(tmp_path / "disk" / "root" / "a.md", "kept").parent
    shared.client.watch(root)
    moved = root.parent if how == "parent moved" else root
    moved.rename(tmp_path / "away")
    if how == "empty mount point":
        root.mkdir()
    eventually(lambda: state(shared, root) == "missing")
    shared.client.remine()
    assert shared.texts(source=root) == ["kept"]
    assert str(root) in " ".join(shared.client.status()["notices"])
    (tmp_path / "away").replace(moved)
    for text in ("back", "and watched"):
        write(root / "a.md", text)
        eventually(lambda text=text: shared.texts(source=root) == [text])
    assert state(shared, root) == "watching"


def test_deleting_the_only_file_is_a_deletion(shared, notes, holds):
    (notes / "base.md").unlink()
    eventually(lambda: shared.texts(source=notes) == [])
    assert state(shared, notes) == "watching"


def test_a_single_file_is_watched_without_its_siblings(shared, notes):
    file = write(notes / "a.md", "one")
    shared.client.watch(file)
    write(notes / "sibling.md", "not ours")
    write(notes / "draft", "two").rename(file)
    eventually(lambda: shared.texts(source=notes) == ["two"])


def test_mine_and_unwatch_do_not_follow_but_no_wait_does(shared, tmp_path):
    mined, unwatched, watched = (write(tmp_path / name / "a.md", "old").parent for name in "abc")
    shared.client.mine(mined)
    shared.client.watch(unwatched)
    shared.client.unwatch(unwatched)
    shared.client.watch(watched, wait=False)
    shared.settle()
    assert shared.texts(source=watched) == ["old"]
    for folder in (mined, unwatched, watched):
        write(folder / "a.md", "new")
    eventually(lambda: shared.texts(source=watched) == ["new"])
    assert shared.texts(source=tmp_path) == ["new", "old", "old"]


@pytest.mark.parametrize("everything", [False, True])
def test_a_pause_captures_nothing_until_it_ends(shared, tmp_path, notes, holds, everything):
    other = write(tmp_path / "other" / "a.md", "old").parent
    shared.client.watch(other)
    shared.client.pause(None if everything else notes)
    write(notes / "a.md", "during")
    write(other / "a.md", "new")
    assert any("paused" in notice for notice in shared.client.remine()["notices"])
    assert (shared.texts(source=notes), shared.texts(source=other)) == (["base"], ["old" if everything else "new"])
    shared.client.resume()
    holds({"a.md": "during"})


def test_changes_made_while_the_daemon_was_down(cortex, notes):
    for name in ("edited", "deleted", "renamed"):
        write(notes / f"{name}.md", name)
    cortex.client.watch(notes)
    cortex.stop()
    write(notes / "edited.md", "changed")
    write(notes / "created.md", "created")
    (notes / "deleted.md").unlink()
    (notes / "renamed.md").rename(notes / "moved.md")
    assert embedded(cortex.start()) == 2
    assert cortex.texts() == ["changed", "created", "renamed"]


def no_inotify(_report):
    raise OSError(errno.EMFILE, "Too many open files")


class OutOfWatches(file_events.RecursiveEvents):
    def watch(self, source, folder):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("events", "expected"),
    [(no_inotify, "polling"), (OutOfWatches, "polling"), (file_events.RecursiveEvents, "watching")],
)
def test_other_ways_of_noticing_changes(palace, notes, mine, stored, monkeypatch, events, expected):
    monkeypatch.setattr(file_events, "for_this_system", events)
    palace.configure(Settings(watch=WatchSettings(poll_seconds=0.1)))
    watcher = Watcher(palace)
    watcher.start()
    try:
        mine(write(notes / "sub" / "a.md", "one").parent.parent, watch=True)
        write(notes / "sub" / "a.md", "two")
        eventually(lambda: stored() == ["two"])
        assert [watcher.state_of(source) for source in watcher._followed] == [expected]
    finally:
        watcher.stop()


@linux_only
def test_an_overflow_of_the_event_queue_loses_nothing(cortex, notes):
    cortex.client.watch(write(notes / "a.md", "old").parent)
    cortex.process.send_signal(signal.SIGSTOP)
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
        write(notes / f"{number % 2}.tmp", "x")
    write(notes / "a.md", "new")
    cortex.process.send_signal(signal.SIGCONT)
    eventually(lambda: cortex.texts() == ["new"])


def test_a_system_that_does_not_tell_of_lost_events_is_rescanned(palace, notes, mine, stored, monkeypatch):
    monkeypatch.setattr(file_events, "for_this_system", lambda _: file_events.RecursiveEvents(lambda _lost: None))
    monkeypatch.setattr("cortexd.sources.watcher._RESCAN_SECONDS", 0.2)
    palace.configure(Settings(watch=WatchSettings(poll_seconds=0.1)))
    (watcher := Watcher(palace)).start()
    try:
        mine(write(notes / "a.md", "one").parent, watch=True)
        for text in ("two", "three"):
            write(notes / "a.md", text)
            eventually(lambda text=text: stored() == [text])
    finally:
        watcher.stop()


def test_a_large_file_holds_up_no_saved_note(palace, notes, mine, stored, monkeypatch):
    is_reading, may_go_on, line_of = threading.Event(), threading.Event(), growth.line_to_go_on_from
    monkeypatch.setattr(growth, "LARGE_BYTES", 100)
    monkeypatch.setattr(
        growth, "line_to_go_on_from", lambda *given: is_reading.set() or (may_go_on.wait() and line_of(*given))
    )
    (watcher := Watcher(palace)).start()
    try:
        mine((log := write(notes / "a.log", "A line.\n" * 20)).parent, watch=True)
        write(log, "A line.\n" * 20 + "The last line.\n")
        assert is_reading.wait(60)
        write(notes / "b.md", "A note.")
        eventually(lambda: "A note." in stored())
        may_go_on.set()
        eventually(lambda: stored()[0].endswith("The last line."))
    finally:
        may_go_on.set()
        watcher.stop()

"""Promise: a backup is whole, small and readable without cortexd, and a bad one is never used."""

import gzip
import hashlib
import json
import os
import random
import re
import shutil
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest

from cortexd.common import progress
from cortexd.common.dates import DAY
from cortexd.common.errors import CortexError
from cortexd.common.progress import no_progress
from cortexd.common.settings import RetentionSettings, Settings
from cortexd.forgetting import purging
from cortexd.forgetting.removal import ForgetTarget
from cortexd.history import backup_service
from cortexd.history.rollback import roll_back
from cortexd.memories import recall
from cortexd.search.request import SearchRequest
from cortexd.sources import intake
from cortexd.store import rows
from cortexd.store.backups import rows_file
from cortexd.store.drawers import Filters
from support.harness import ROOT, files_under, overwrite, paragraphs, write
from support.in_process import add, content, history, open_palace, pass_days, run_dmn

SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "backups" / "manifest.schema.json").read_text()))


def take(palace, **options):
    return Path(backup_service.take(palace, **options)["path"])


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def verify(palace, prefix=None):
    return backup_service.verify(palace.paths, palace.backups, prefix, no_progress)


def prune(palace, *ids, **limits):
    return backup_service.prune(palace.backups, RetentionSettings(**limits), palace.store.days_ago, ids)


@pytest.fixture
def pair(palace, notes, mine):
    """A full backup, and a differential one with every kind of line."""
    mine(write(notes / "a.md", paragraphs(40)))
    add(palace, "Ünïcode \u2028 and 'quotes' \" 日本語.")
    full = take(palace, note="the first")
    mine(write(notes / "a.md", "A new first line.\n\n" + paragraphs(39)))
    return full, take(palace)


def test_real_manifests_fit_the_schema_and_their_files(palace, pair):
    SCHEMA.check_schema(SCHEMA.schema)
    doomed = add(palace, "To be purged.")
    reissued = take(palace)
    purging.purge(palace, ForgetTarget(doomed["id"]))
    roll_back(palace, pair[0].name, dry_run=False)
    assert [manifest_of(folder)["base"] for folder in pair] == [None, pair[0].name]
    assert manifest_of(reissued)["reissued_at"]
    folders = list(Path(palace.paths.backups).iterdir())
    assert len(folders) == 5
    for folder in folders:
        manifest = manifest_of(folder)
        SCHEMA.validate(manifest)
        assert manifest.keys() == SCHEMA.schema["properties"].keys()
        listed = {f["path"]: (f["sha256"], f["size"]) for f in manifest["files"] if f["change"] != "deleted"}
        found = {p.name: (hashlib.sha256(data).hexdigest(), len(data)) for p, data in files_under(folder).items()}
        assert found.pop("manifest.json")
        assert found == listed


@pytest.mark.parametrize("which", [0, 1], ids=["full", "differential"])
def test_the_readme_restores_by_hand(palace, clock, pair, tmp_path, which):
    script = re.search(r"```python\n(.*?)```", (ROOT / "backups" / "README.md").read_text(), re.DOTALL)[1]
    (tmp_path / "other").mkdir()
    subprocess.run([sys.executable, "-I", "-c", script, pair[which], tmp_path / "other" / "cortex.db"], check=True)
    saved = list(palace.backups.rows(palace.backups.manifest(pair[which].name)))
    with closing(open_palace(tmp_path / "other", clock)) as restored:
        restored.store.check()
        with restored.store.read() as db:
            assert list(rows.read(db)) == saved
        assert "Ünïcode" in recall.search(restored, SearchRequest("unicode", Filters()))["results"][0]["text"]
    assert {row.verb for row in palace.backups.own_rows(palace.backups.manifest(pair[1].name))} == {
        "put",
        "patch",
        "drop",
    }


def rows_path(folder):
    return next(folder.glob("rows-*"))


def edit_manifest(folder, **fields):
    write(folder / "manifest.json", json.dumps(manifest_of(folder) | fields))


def replace_rows(folder, data):
    """With a checksum to match, as a faulty writer would leave it."""
    write(rows_path(folder), data)
    [listed] = manifest_of(folder)["files"]
    edit_manifest(folder, files=[listed | {"sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}])


def swap_for(make):
    def swap(_base, folder):
        path = rows_path(folder)
        make(path.rename(folder.parent.parent / "elsewhere"), path)

    return swap


DAMAGE = {
    "flipped byte": lambda _, folder: overwrite(rows_path(folder), 40, b"\x00\x01"),
    "cut short": lambda _, folder: os.truncate(rows_path(folder), 30),
    "rows missing": lambda _, folder: rows_path(folder).unlink(),
    "manifest missing": lambda _, folder: (folder / "manifest.json").unlink(),
    "manifest cut short": lambda _, folder: os.truncate(folder / "manifest.json", 100),
    "manifest no object": lambda _, folder: write(folder / "manifest.json", "[]"),
    "another's manifest": lambda base, folder: shutil.copytree(base, folder, dirs_exist_ok=True),
    "base damaged": lambda base, _: overwrite(rows_path(base), 40, b"\x00\x01"),
    "base missing": lambda base, _: shutil.rmtree(base),
    "its own base": lambda _, folder: edit_manifest(folder, base=folder.name),
    "link": swap_for(os.symlink),
    "pipe": swap_for(lambda _, path: os.mkfifo(path)),
    "no gzip": lambda _, folder: replace_rows(folder, b"plain"),
    "no rows": lambda _, folder: replace_rows(folder, gzip.compress(b"[1]\n")),
    "odd table": lambda _, folder: replace_rows(folder, gzip.compress(b'["put", "x; DROP TABLE meta", 1, {}]\n')),
    "orphans": lambda _, folder: replace_rows(folder, gzip.compress(b'["drop", "documents", 1, {}]\n')),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_backup_is_refused_before_anything_is_touched(palace, pair, kind):
    DAMAGE[kind](*pair)
    add(palace, "later")
    before = content(palace), history(palace), files_under(palace.paths.backups)
    with pytest.raises(CortexError, match=f"{pair[1].name} is damaged"):
        roll_back(palace, pair[1].name, dry_run=False)
    assert (content(palace), history(palace), files_under(palace.paths.backups)) == before
    assert [verdict["ok"] for verdict in verify(palace, pair[1].name)["backups"]] == [False]
    assert verify(palace, take(palace).name)["ok"]  # a new one leans on nothing damaged


@pytest.mark.parametrize("path", ["../{base}/{name}", "{outside}", "sub/../{name}", "..", "", "{name}\0", "a\\{name}"])
def test_a_manifest_cannot_point_outside_its_folder(palace, pair, tmp_path, path):
    base, folder = pair
    [listed] = manifest_of(folder)["files"]
    for place in (base, tmp_path):  # the file would be right, were it allowed
        shutil.copy(rows_path(folder), place)
    listed["path"] = path.format(base=base.name, name=listed["path"], outside=tmp_path / listed["path"])
    edit_manifest(folder, files=[listed])
    assert not SCHEMA.is_valid(manifest_of(folder))
    with pytest.raises(CortexError, match=r"bad `files\.0\.path`"):
        roll_back(palace, folder.name, dry_run=False)


@pytest.mark.parametrize("fields", [{"base": "../x"}, {"base": None}, {"files": []}, {"created_at": "soon"}])
def test_the_schema_and_the_daemon_refuse_the_same_manifests(palace, pair, fields):
    edit_manifest(pair[1], **fields)
    assert not SCHEMA.is_valid(manifest_of(pair[1]))
    assert not verify(palace, pair[1].name)["ok"]


@pytest.mark.parametrize("field", ["format", "store_format"])
def test_a_newer_backup_is_refused_and_left_untouched(palace, pair, field):
    edit_manifest(pair[1], **{field: 99})
    doomed, before = add(palace, "doomed"), files_under(palace.paths.backups)
    for attempt in (
        lambda: roll_back(palace, pair[1].name, dry_run=False),
        lambda: purging.purge(palace, ForgetTarget(doomed["id"])),
    ):
        with pytest.raises(CortexError, match="Upgrade cortexd"):
            attempt()
    assert files_under(palace.paths.backups) == before


def test_a_backup_is_one_moment_and_holds_up_no_write_or_search(palace, monkeypatch):
    add(palace, "before")
    real_write, meanwhile = rows_file.write, []

    def use_palace():
        add(palace, "during")
        meanwhile.extend(hit["text"] for hit in recall.search(palace, SearchRequest("during", Filters()))["results"])

    def interrupted(folder, stream, pause):
        first = next(stream)
        other = threading.Thread(target=use_palace)
        other.start()
        other.join(60)
        return real_write(folder, [first, *stream], pause)

    monkeypatch.setattr(rows_file, "write", interrupted)
    saved = list(palace.backups.rows(palace.backups.manifest(take(palace).name)))
    assert meanwhile == ["during"]
    assert [row.fields["text"] for row in saved if row.table == "drawers"] == ["before"]
    assert sum(row.table == "operations" for row in saved) == 1


def test_bulk_work_takes_a_backup_only_if_something_changed(palace, notes, mine):
    def triggers():
        return [backup.trigger for backup in reversed(palace.backups.readable())]

    mine(write(notes / "a.md", "one").parent)
    assert triggers() == []
    for full in (False, True, False):
        intake.remine(palace, progress.Caller(), full=full)
        recall.search(palace, SearchRequest("one", Filters()))
        palace.accesses.save()
    assert triggers() == ["remine"]
    add(palace, "two")
    mine(notes)
    assert triggers() == ["remine", "mine"]
    overwrite(rows_path(Path(palace.backups.folder(palace.backups.ids()[0]))), 20, b"\0\0")
    mine(notes)
    assert triggers() == ["remine", "mine", "mine"]


def test_no_backup_is_made_of_a_store_that_hides_rows(palace):
    add(palace, "hidden")
    palace.store.wipe_free_space()  # which also empties the log
    with palace.store.read() as db:
        [page] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'drawers'").fetchone()
    overwrite(Path(palace.paths.store), (page - 1) * 4096 + 3, b"\0\0")  # its count of rows
    with pytest.raises(CortexError, match="is damaged"):
        take(palace)
    assert palace.backups.ids() == []


def test_ids_keep_their_order_when_the_clock_stands_still_or_goes_back(palace, clock):
    taken = []
    for step in (0, 0, -DAY, 2 * DAY):
        clock.now += step
        taken.append(take(palace).name)
    assert palace.backups.ids() == taken[::-1]


def test_retention_thins_out_automatic_backups_unasked_and_keeps_those_made_by_hand(palace, clock):
    palace.configure(Settings(backups=RetentionSettings(keep_last=2, keep_days=5)))
    add(palace, paragraphs(300))
    by_hand = take(palace).name
    for day in range(12):
        clock.now += DAY
        for number in range(3):
            add(palace, f"Note {number} of day {day}.")
            backup_service.before_bulk_work(palace, "remine")
    days_ago = [round((clock.now - backup.created_at.timestamp()) / DAY) for backup in palace.backups.readable()]
    bases = {backup.base for backup in palace.backups.readable()} - {None, by_hand}
    assert set(days_ago) >= {0, 1, 2, 3, 4, 12}
    assert 7 <= len(days_ago) <= 7 + len(bases)
    assert verify(palace)["ok"]


def test_what_was_rolled_back_outlasts_later_backups_of_its_day(palace, clock):
    saved = [take(palace, full=True, trigger=trigger).name for trigger in ("rollback", "remine", "remine")]
    assert prune(palace, keep_last=1, keep_days=2)["removed"] == [saved[1]]
    pass_days(palace, clock, 3)
    assert prune(palace, keep_last=1, keep_days=2)["removed"] == [saved[0]]


def test_the_last_good_backup_is_never_removed(palace, clock):
    automatic = [take(palace, full=True, trigger="dmn") for _ in range(4)]
    for folder in automatic[2:]:
        os.truncate(rows_path(folder), 1)
    pass_days(palace, clock, 400)
    assert prune(palace, keep_last=1, keep_days=0)["removed"] == [automatic[2].name, automatic[0].name]
    with pytest.raises(CortexError, match="last good backup"):
        prune(palace, automatic[1].name)
    assert verify(palace, automatic[1].name)["ok"]


def test_what_an_unreadable_backup_may_need_is_kept(palace, clock):
    add(palace, paragraphs(40))
    take(palace, trigger="dmn")
    edit_manifest(take(palace), format=99)
    later = [take(palace, full=True, trigger="dmn").name for _ in range(2)]
    assert prune(palace, keep_last=1, keep_days=0)["removed"] == later[:1]
    assert "cannot be read" in backup_service.listing(palace.backups)["notices"][0]


def test_a_base_goes_only_with_the_backups_that_need_it(palace, pair):
    other = take(palace, full=True)
    with pytest.raises(CortexError, match=pair[1].name):
        prune(palace, pair[0].name)
    prune(palace, *(folder.name for folder in pair))
    assert list(other.parent.iterdir()) == [other]


def test_thirty_nights_of_small_changes_take_under_twice_the_store(palace, clock, notes, mine):
    rng = random.Random(0)

    def section():  # of random letters, which compress worse than any real text
        return f"## Part\n\n{' '.join(''.join(rng.choices('abcdefghijklmnopqrstuvwxyz', k=6)) for _ in range(60))}\n\n"

    files = {notes / f"{number}.md": [section() for _ in range(20)] for number in range(50)}
    for path, sections in files.items():
        write(path, "".join(sections))
    mine(notes, watch=True)
    for _ in range(30):
        for path in rng.sample(sorted(files), 10):
            files[path].pop()
            files[path].insert(0, section())  # which moves every other passage of the file
            write(path, "".join(files[path]))
        clock.now += DAY
        run_dmn(palace, "nightly")
    assert len(palace.backups.ids()) >= 30
    assert sum(map(len, files_under(palace.paths.backups).values())) <= 2 * os.path.getsize(palace.paths.store)


def test_the_work_of_an_add_does_not_grow_with_the_palace(palace, notes, mine):
    def steps_of_an_add():
        steps = []
        with palace.store.write() as db:
            db.set_progress_handler(lambda: steps.append(1), 10)
        counts = []
        for number in range(9):
            add(palace, f"A small note, number {number}.")
            counts.append(len(steps))
            steps.clear()
        db.set_progress_handler(None, 0)
        return min(counts)  # the keyword index merges now and then

    small = steps_of_an_add()
    mine(write(notes / "a.md", paragraphs(3000)))
    for number in range(200):
        add(palace, f"History {number}.")
    take(palace)
    assert 0 < steps_of_an_add() <= 1.2 * small
    assert len(palace.backups.ids()) == 1

"""Promise: purged text is in no byte of the palace, and nothing brings it back unasked."""

import gzip
import json
import os
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from cortexd.common import progress
from cortexd.common.errors import CortexError
from cortexd.forgetting import removal
from cortexd.forgetting.purging import finish_if_cut_short, purge
from cortexd.forgetting.removal import ForgetTarget
from cortexd.history import backup_service, undo
from cortexd.history.rollback import roll_back
from cortexd.index.cache import EmbeddingCache
from cortexd.sources import intake
from cortexd.store import purges
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import Database
from support.harness import files_under, paragraphs, write
from support.in_process import LocalClient, add, history, open_palace

WORD = "qzxjvwalrus"
SECRET = f"The door opens to whoever says {WORD} twice at midnight."
PAGE = f"{paragraphs(3)}# Door\n\n{SECRET}\n\n{paragraphs(3, 'subject')}"


def traces(home, needle=b"xjvwalru"):
    """The files that hold it. The keyword index cuts both ends off a word, so only its middle is looked for."""
    unpacked = {
        path: gzip.decompress(data) if path.suffix == ".gz" else data for path, data in files_under(home).items()
    }
    return sorted(str(path.relative_to(home)) for path, data in unpacked.items() if needle in data)


def id_of(stored, word=WORD):
    return next(drawer for drawer, text in zip(stored("id"), stored(), strict=True) if word in text)


@pytest.mark.parametrize("has_chroma", [False, True])
def test_no_byte_and_no_vector_is_left_of_a_real_palace(unstarted, notes, has_chroma):
    unstarted.configure("index:\n  scan_limit: 0\n" * has_chroma)
    (cortex := unstarted.start()).client.watch(write(notes / "a.md", PAGE).parent)
    first = cortex.client.backup()["id"]
    added = cortex.client.add(f"By hand: {WORD}.")
    cortex.client.pin(added["id"])
    second = cortex.client.backup()["id"]
    cortex.settle()
    cortex.client.health()
    cortex.stop()
    with closing(Database(str(cortex.home / "embeddings.db"), [""])) as cache, cache.read() as db:
        [vector] = db.execute("SELECT vector FROM embeddings ORDER BY key DESC").fetchone()
    assert len(traces(cortex.home)) >= 3
    assert traces(cortex.home, vector[:32])
    index_folders = set(cortex.home.glob("index/*"))
    assert len(index_folders) == has_chroma

    assert cortex.start().run("forget", added["id"], "--purge").returncode == 2
    for hit in cortex.client.search(WORD, limit=2)["results"]:
        assert cortex.json("forget", hit["id"], "--purge", "--yes")["drawers"] == 1
    assert not index_folders & set(cortex.home.glob("index/*"))
    embedded = cortex.settle()["index"]["embedded"]
    assert (traces(cortex.home), traces(cortex.home, vector[:32]), embedded) == (
        [],
        [],
        3,
    )  # with no heading now
    for point in (first, second):
        assert ("stays erased" in cortex.client.rollback(point)["notices"][0]) == (point == first)
        cortex.client.remine(full=True)
        assert len(cortex.texts()) == 6
    assert (traces(cortex.home), cortex.client.backup_verify()["ok"], cortex.client.health()["ok"]) == ([], True, True)
    assert WORD in (notes / "a.md").read_text()


def test_what_was_forgotten_can_be_purged_and_no_undo_brings_it_back(palace, notes, mine, stored):
    mine(write(notes / "a.md", PAGE))
    drawer = id_of(stored)
    forgot = removal.forget(palace, drawer)
    purge(palace, ForgetTarget(drawer[:6]))
    assert "purged since" in history(palace)[1]["summary"]
    with pytest.raises(CortexError, match="gone for good"):
        undo.undo(palace, None)
    undo.undo(palace, forgot["operation"])
    intake.remine(palace, progress.Caller(), full=True)
    roll_back(palace, forgot["operation"], dry_run=False)
    intake.remine(palace, progress.Caller(), full=True)
    assert (len(stored()), traces(palace.paths.data)) == (6, [])


def test_an_id_takes_its_twins_and_earlier_versions_and_names_what_stays(palace, notes, mine, stored):
    write(notes / "b.md", "Another file, since edited.")
    mine(write(notes / "a.txt", f"{SECRET} An older ending.").parent)
    write(notes / "b.md", "Unrelated.")
    mine(write(notes / "a.txt", SECRET).parent)
    drawer = id_of(stored)
    add(palace, SECRET)
    quoting = add(palace, f"She said: {SECRET}")
    result = purge(palace, ForgetTarget(drawer))
    assert (result["drawers"], quoting["id"] in result["notices"][0]) == (3, True)
    purge(palace, ForgetTarget(quoting["id"]))
    assert traces(palace.paths.data) == []
    assert traces(palace.paths.data, b"since edited")


def test_the_id_of_a_long_note_stands_for_all_of_it(palace, stored):
    added = add(palace, paragraphs(40, WORD))
    removal.forget(palace, added["ids"][-1])
    assert purge(palace, ForgetTarget(added["id"]))["drawers"] == len(added["ids"]) > 1
    assert (stored(), traces(palace.paths.data)) == ([], [])


@pytest.mark.parametrize("by", ["source", "wing"])
def test_a_source_or_wing_is_purged_from_backups_that_alone_hold_it(palace, notes, mine, stored, by):
    write(notes / "b.md", "Shared words.")
    mine(write(notes / "a.md", paragraphs(30)).parent)
    backup_service.take(palace)
    mine(write(notes / "a.md", PAGE).parent)
    mine(write(notes / "a.md", "Cleaned up.").parent)
    elsewhere = add(palace, "Shared words.")
    assert [name.split("/")[0] for name in traces(palace.paths.data) if "cortex.db" not in name] == ["backups"]
    result = purge(palace, ForgetTarget(source=str(notes)) if by == "source" else ForgetTarget(wing="notes"))
    assert (stored("id"), traces(palace.paths.data)) == ([elsewhere["id"]], [])
    assert elsewhere["id"] in result["notices"][0]
    assert mine(notes)["drawers"] == 0
    assert mine(notes, include_forgotten=True)["drawers"] == 2
    roll_back(palace, backup_service.take(palace)["id"], dry_run=False)
    assert len(stored()) == 3


def test_a_drawer_that_has_left_the_wing_is_spared(palace, notes, mine, stored):
    mine(write(notes / "a.md", "Moved."), wing="old")
    mine(notes / "a.md", wing="new")
    with pytest.raises(CortexError, match="No drawer comes from the wing old"):
        purge(palace, ForgetTarget(wing="old"))
    assert stored() == ["Moved."]


def test_a_backup_that_was_kept_elsewhere_does_not_bring_it_back(palace, stored, tmp_path):
    added, saved = add(palace, SECRET), Path(backup_service.take(palace)["path"])
    shutil.copytree(saved, tmp_path / "copy")
    purge(palace, ForgetTarget(added["id"]))
    shutil.rmtree(saved)
    shutil.copytree(tmp_path / "copy", saved)
    roll_back(palace, saved.name, dry_run=False)
    assert (stored(), [Path(name).parent.name for name in traces(palace.paths.data)]) == ([], [saved.name])


def test_a_purged_row_does_not_uncover_the_one_that_its_base_has_under_that_key(palace, stored):
    add(palace, paragraphs(100))
    rolled_back = add(palace, "Its place in history is used again.")
    backup_service.take(palace)
    roll_back(palace, rolled_back["operation"], dry_run=False)
    added, saved = add(palace, SECRET), backup_service.take(palace)
    purge(palace, ForgetTarget(added["id"]))
    expected = stored()
    roll_back(palace, saved["id"], dry_run=False)
    assert (stored(), saved["base"] is None) == (expected, False)


def test_damaged_copies_are_announced_and_then_deleted(palace):
    added, saved = add(palace, SECRET), Path(backup_service.take(palace)["path"])
    write(saved / "manifest.json", "{")
    write(Path(palace.paths.damaged) / "old" / "cortex.db", SECRET)
    [notice] = purge(palace, ForgetTarget(added["id"]), dry_run=True)["notices"]
    assert (str(saved) in notice, palace.paths.damaged in notice, saved.exists()) == (True, True, True)
    purge(palace, ForgetTarget(added["id"]))
    assert traces(palace.paths.data) == []


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (purges.PurgeList, "erase_from"),
        (EmbeddingCache, "erase"),
        (Database, "wipe_free_space"),
        (BackupRepository, "reissue"),
    ],
)
def test_a_purge_that_is_cut_short_says_so_and_is_finished_later(palace, monkeypatch, owner, step):
    def fail(*_):
        raise CortexError("storage", "The disk is full. Nothing was changed.")

    added = add(palace, SECRET)
    backup_service.take(palace)
    with monkeypatch.context() as patch:
        patch.setattr(owner, step, fail)
        with pytest.raises(CortexError, match=r"full\. The purge has begun"):
            purge(palace, ForgetTarget(added["id"]))
    checks = LocalClient(palace).services.health()["checks"]
    assert not next(check["ok"] for check in checks if check["name"] == "purges")
    palace.close()
    with closing(open_palace(palace.paths.data)) as reopened:
        assert (finish_if_cut_short(reopened), finish_if_cut_short(reopened)) == (True, False)
        assert (traces(palace.paths.data), reopened.backups.problems()) == ([], {})


def test_the_cache_erases_a_vector_for_every_model(tmp_path):
    vector = np.arange(64, dtype=np.float32)
    with closing(EmbeddingCache(str(tmp_path / "cache.db"))) as cache:
        for model in ("one", "two"):
            cache.put(model, {"gone": vector, "kept": -vector})
        cache.erase(["gone"])
        assert (traces(tmp_path, vector.astype("<f2").tobytes()), cache.count()) == ([], 2)


def test_a_newer_list_of_purges_is_refused_untouched(palace):
    path = write(Path(palace.paths.purged), json.dumps({"format": 99}))
    added = add(palace, SECRET)
    with pytest.raises(CortexError, match="Upgrade cortexd"):
        purge(palace, ForgetTarget(added["id"]))
    assert os.path.getsize(path) == len('{"format": 99}')

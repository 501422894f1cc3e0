"""Promise: whatever hits the store's bytes, it is noticed or harmless, and a repair keeps all that a backup would."""

import os
import random
import shutil
import sqlite3
import time
from contextlib import closing, nullcontext

import pytest

from cortexd.common import progress
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.forgetting import removal
from cortexd.history import backup_service
from cortexd.history.recovery import Recovery
from cortexd.sources import intake
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import scalar
from support.harness import overwrite, paragraphs, write
from support.in_process import LocalClient, add, content, history, open_palace

PAGE = 4096


def texts(palace):
    return {row.fields["text"] for row in content(palace, ["drawers"])}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    with closing(open_palace(folder / "palace")) as palace:
        intake.mine(palace, progress.Caller(), [str(write(folder / "a.md", paragraphs(100)))], watch=False)
        early = [add(palace, f"Early note {number}. {'word ' * 30}") for number in range(30)]
        backup_service.take(palace)
        removal.forget(palace, early[0]["id"])
        backed_up = texts(palace)
        for number in range(30):
            add(palace, f"Late note {number}. {'word ' * 30}")
        return folder / "palace", backed_up, texts(palace)


STRUCTURE = ["facts", "fixes", "heard", "links", "memories", "named_files", "occurrences", "patterns"]


@pytest.mark.parametrize("table", ["drawers", *STRUCTURE])
def test_a_repair_keeps_memories_facts_links_and_fixes_whichever_table_is_hit(tmp_path, project, table):
    write(project / "a.py", "a = 1")
    with closing(open_palace(home := tmp_path / "palace")) as palace:
        client = LocalClient(palace)
        task = client.memory_add("task", "Fix a.py")["id"]
        client.memory_extract("Always use npm.", conversation="c")
        backup_service.take(palace)
        client.memory_link(task, client.kg_add("a", "is", "b")["id"], "about")
        client.evolve("KeyError: 'a'", fix="Export a.")
        client.memory_update(task, content="Edited after the backup.")
    with closing(open_palace(home)) as palace, palace.store.read() as db:
        before = content(palace, STRUCTURE), texts(palace)
        page = scalar(db, "SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    overwrite(home / "cortex.db", (page - 1) * PAGE, bytes(PAGE))
    assert recovered(home) == (before[1], True)
    with closing(open_palace(home)) as palace:
        assert content(palace, STRUCTURE) == before[0]


def recovered(home):
    """The texts after whatever the message advises, and whether there was a message."""
    paths, was_noticed = PalacePaths(home), False
    try:
        with closing(open_palace(home)) as palace:
            palace.store.check()
    except CortexError as error:
        was_noticed = error.reason == "damaged"
        recovery = Recovery(paths, BackupRepository(paths.backups, time.time), time.time, nullcontext)
        assert recovery.repair() or recovery.roll_back(None, dry_run=False)
    with closing(open_palace(home)) as palace:
        found = texts(palace)
        assert add(palace, "It works again.")["operation"] == history(palace)[0]["id"]
        assert backup_service.take(palace, full=True)
    return found, was_noticed


def schema_byte(store, rng):
    return store.read_bytes().index(b"CREATE TABLE drawers") + rng.randrange(-1500, 1500)


DAMAGE = {
    "a page of noise": lambda store, rng, page: overwrite(store, page, rng.randbytes(PAGE)),
    "pages of zeros": lambda store, _, page: overwrite(store, page, bytes(4 * PAGE)),
    "a page's header": lambda store, rng, page: overwrite(store, page + rng.randrange(24), rng.randbytes(1)),
    "inside a page": lambda store, rng, page: overwrite(store, page + rng.randrange(3900), b"\xfe" * 8),
    "the schema": lambda store, rng, _: overwrite(store, schema_byte(store, rng), rng.choice([b"\xfe", b"#"])),
    "cut short": lambda store, rng, page: os.truncate(store, page + rng.randrange(PAGE)),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_random_damage_loses_nothing_that_was_backed_up(template, tmp_path, kind):
    original, backed_up, everything = template
    noticed = 0
    for seed in range(12):
        rng, home = random.Random(seed), shutil.copytree(original, tmp_path / str(seed))
        store = home / "cortex.db"
        DAMAGE[kind](store, rng, rng.randrange(1, store.stat().st_size // PAGE) * PAGE)
        found, was_noticed = recovered(home)
        assert found >= backed_up if was_noticed else found == everything, seed
        noticed += was_noticed
    assert noticed


def test_a_text_that_ends_in_zeros_is_taken_from_the_backup(template, tmp_path):
    original, backed_up, _ = template
    store = shutil.copytree(original, tmp_path / "palace") / "cortex.db"
    os.truncate(store, store.read_bytes().rindex(b"## Part 50\n\nThe topic") + 30)
    assert recovered(store.parent)[0] >= backed_up


def test_no_one_page_takes_a_memory_with_it(template, tmp_path):
    """A note is in its drawer and in history, and what was forgotten stays so."""
    original, _, everything = template
    content_of_store = (original / "cortex.db").read_bytes()
    pages = [at for at in range(0, len(content_of_store), PAGE) if b" note 0." in content_of_store[at : at + PAGE]]
    assert len(pages) >= 3
    for page in pages:
        home = shutil.copytree(original, tmp_path / str(page))
        overwrite(home / "cortex.db", page, bytes(PAGE))
        assert recovered(home) == (everything, True)


@pytest.mark.parametrize(
    "statement",
    [
        "DROP TABLE pauses",
        "DROP TRIGGER drawer_added",
        "PRAGMA user_version = 0",
        "UPDATE changes SET after = '{' WHERE key = 1",
    ],
)
def test_what_sqlite_takes_for_sound_is_noticed_too(template, tmp_path, statement):
    home = shutil.copytree(template[0], tmp_path / "palace")
    with closing(sqlite3.connect(home / "cortex.db")) as db, db:
        db.execute(statement)
    found, was_noticed = recovered(home)
    assert (found >= template[1], was_noticed) == (True, True)

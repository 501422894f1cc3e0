"""Promise: what was stored opens in later releases, and a store that cannot be read is left untouched."""

import os
import sqlite3
from contextlib import closing

import pytest

from cortexd.common.errors import CortexError
from cortexd.store.database import Database, column, scalar
from cortexd.store.migrations import MIGRATIONS
from support.harness import write


def test_a_new_reader_says_that_the_store_is_gone(palace):
    os.unlink(palace.paths.store)
    with pytest.raises(CortexError, match="deleted or replaced"), palace.store.read():
        pass


def test_a_migration_keeps_the_rows_and_the_keyword_index(palace, notes, mine):
    mine(write(notes / "a.md", "Walruses migrate too."))
    palace.close()
    later = Database(palace.paths.store, [*MIGRATIONS, "ALTER TABLE drawers ADD title TEXT DEFAULT 'none'"])
    with closing(later), later.read() as db:
        assert scalar(db, "PRAGMA user_version") == len(MIGRATIONS) + 1
        sql = "SELECT title FROM drawers WHERE key IN (SELECT rowid FROM keywords('walruses'))"
        assert column(db, sql) == ["none"]


def test_a_failed_migration_leaves_the_old_format_whole(tmp_path):
    path, first = str(tmp_path / "x.db"), "CREATE TABLE a (x)"
    Database(path, [first]).close()
    with pytest.raises(sqlite3.OperationalError):
        Database(path, [first, "DROP TABLE a; SELECT nonsense"])
    with closing(Database(path, [first])) as database, database.read() as db:
        assert column(db, "SELECT name FROM sqlite_master") == ["a"]


def newer(path):
    Database(str(path), [*MIGRATIONS, "SELECT 1"]).close()


def foreign(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE theirs (x)")


def garbage(path):
    path.write_bytes(b"not a database" * 500)


@pytest.mark.parametrize(("make", "reason"), [(newer, "newer_format"), (foreign, "damaged"), (garbage, "damaged")])
def test_a_store_that_cannot_be_read_is_refused_untouched(tmp_path, make, reason):
    path = tmp_path / "odd ?#%name.db"
    make(path)
    before = path.read_bytes()
    with pytest.raises(CortexError) as raised:
        Database(str(path), MIGRATIONS)
    assert raised.value.reason == reason
    assert path.read_bytes() == before


def test_a_full_disk_fails_the_write_and_keeps_the_old_state(palace, notes, mine, stored):
    mine(write(notes / "a.md", "The old state."))
    with palace.store.write() as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(CortexError, match="free space"):
        mine(write(notes / "a.md", " ".join(f"word{n}" for n in range(50_000))))
    assert stored() == ["The old state."]
    with palace.store.write() as db:
        db.execute("PRAGMA max_page_count = 1000000")
    assert mine(notes / "a.md")["drawers"] > 100

"""team.db: who is in the team, the hashes of their tokens, and who decided what in the shared palaces."""

import hashlib
import re
import secrets
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from cortexd.common.errors import CortexError, nearest
from cortexd.common.lazy_regex import regex
from cortexd.common.limits import MAX_TEAM_PROJECTS, MAX_TEAM_USERS
from cortexd.store.database import Database, column, scalar

_MIGRATIONS = [
    """
CREATE TABLE users (name TEXT PRIMARY KEY COLLATE NOCASE, admin INTEGER NOT NULL, token_hash TEXT UNIQUE);
CREATE TABLE projects (name TEXT PRIMARY KEY COLLATE NOCASE);
CREATE TABLE members (
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (user, project)
);
CREATE TABLE authors (
    key INTEGER PRIMARY KEY,
    user TEXT NOT NULL,
    operation TEXT NOT NULL,
    after INTEGER NOT NULL                 -- the key of the user's newest private operation at that time
);
CREATE INDEX authors_by_user ON authors (user, key)"""
]
_NAME = regex(r"[A-Za-z0-9][\w.+-]{0,63}", re.ASCII)
"""The name of a user or project. It is a folder's name too."""
TOKEN = regex(r"ctxd_[0-9a-f]{48}")
_OPERATIONS_KEPT = 10_000


class User(NamedTuple):
    name: str
    is_admin: bool


OWNER = User("owner", is_admin=True)
"""The user who reaches the daemon's socket. Their private palace is the one that the daemon had alone."""


def _hash(token: str) -> str:
    """A token's hash. A token is random, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _known(db: sqlite3.Connection, table: str, name: str) -> str:
    if found := scalar(db, f"SELECT name FROM {table} WHERE name = ?", [name]):
        return str(found)
    other = nearest(name, column(db, f"SELECT name FROM {table}"))
    hint = f"The nearest is {other!r}." if other else f"`cortex team {table[:-1]} add` adds one."
    raise CortexError("not_found", f"The team has no {table[:-1]} {name!r}. {hint}")


def _check_new(db: sqlite3.Connection, table: str, name: str, maximum: int) -> None:
    if not _NAME.fullmatch(name):
        rule = "Use up to 64 of A-Z, a-z, 0-9 and . _ + -, and start with a letter or digit."
        raise CortexError("invalid", f"{name!r} cannot name a {table[:-1]}. {rule}")
    if scalar(db, f"SELECT count(*) FROM {table}") >= maximum:
        raise CortexError("too_large", f"A team has up to {maximum} {table}. Remove one first.")


class Roster(Database):
    def __init__(self, path: str) -> None:
        super().__init__(path, _MIGRATIONS)

    def _advice(self) -> str:
        return "Move it away, and add the users and projects again with --take-over; their memories stay."

    def holder_of(self, token: str) -> User | None:
        with self.read() as db:
            row = db.execute("SELECT name, admin FROM users WHERE token_hash = ?", [_hash(token)]).fetchone()
        return User(row["name"], bool(row["admin"])) if row else None

    def users(self) -> dict[User, bool]:
        """Each user, with whether they have a token."""
        with self.read() as db:
            rows = db.execute("SELECT name, admin, token_hash NOT NULL FROM users ORDER BY name")
            return {User(name, bool(admin)): bool(has_token) for name, admin, has_token in rows}

    def projects(self) -> dict[str, list[str]]:
        """Each project, with its members."""
        with self.read() as db:
            found: dict[str, list[str]] = {name: [] for name in column(db, "SELECT name FROM projects ORDER BY 1")}
            for project, user in db.execute("SELECT project, user FROM members ORDER BY user"):
                found[project].append(user)
        return found

    def projects_of(self, user: User) -> list[str]:
        with self.read() as db:
            return column(db, "SELECT project FROM members WHERE user = ? ORDER BY 1", [user.name])

    def name_in(self, table: str, name: str) -> str:
        """A user's or project's name as the roster spells it."""
        with self.read() as db:
            return _known(db, table, name)

    def add_user(self, user: User) -> None:
        with self.write() as db:
            _check_new(db, "users", user.name, MAX_TEAM_USERS)
            if user.name.lower() == OWNER.name:
                raise CortexError("invalid", f"{OWNER.name} stands for the server's own account. Choose another name.")
            if not db.execute("INSERT OR IGNORE INTO users VALUES (?, ?, NULL)", user).rowcount:
                advice = f"`cortex team token renew {user.name}` gives them a new token."
                raise CortexError("conflict", f"{user.name} is in the team already. {advice}")

    def renew_token(self, name: str) -> str:
        token = f"ctxd_{secrets.token_hex(24)}"
        with self.write() as db:
            db.execute("UPDATE users SET token_hash = ? WHERE name = ?", [_hash(token), name])
        return token

    def revoke_token(self, name: str) -> None:
        with self.write() as db:
            db.execute("UPDATE users SET token_hash = NULL WHERE name = ?", [name])

    def remove_user(self, name: str) -> None:
        with self.write() as db:
            db.execute("DELETE FROM users WHERE name = ?", [name])
            db.execute("DELETE FROM authors WHERE user = ?", [name])

    def add_to_project(self, name: str, members: Sequence[str]) -> str:
        with self.write() as db:
            if not scalar(db, "SELECT 1 FROM projects WHERE name = ?", [name]):
                _check_new(db, "projects", name, MAX_TEAM_PROJECTS)
                db.execute("INSERT INTO projects VALUES (?)", [name])
            name = _known(db, "projects", name)
            pairs = [(_known(db, "users", member), name) for member in members]
            db.executemany("INSERT OR IGNORE INTO members VALUES (?, ?)", pairs)
        return name

    def remove_from_project(self, name: str, members: Sequence[str]) -> None:
        with self.write() as db:
            pairs = [(_known(db, "users", member), name) for member in members]
            db.executemany("DELETE FROM members WHERE user = ? AND project = ?", pairs)

    def remove_project(self, name: str) -> None:
        with self.write() as db:
            db.execute("DELETE FROM projects WHERE name = ?", [name])

    def note_author(self, user: User, operation: str, after: int) -> None:
        with self.write() as db:
            db.execute("INSERT INTO authors (user, operation, after) VALUES (?, ?, ?)", [user.name, operation, after])
            oldest = "SELECT key FROM authors WHERE user = ?1 ORDER BY key DESC LIMIT 1 OFFSET ?2"
            db.execute(f"DELETE FROM authors WHERE user = ?1 AND key <= ({oldest})", [user.name, _OPERATIONS_KEPT])

    def operations_of(self, user: User) -> dict[str, tuple[int, int]]:
        """A user's shared operations, each with its place among their private ones and then among these."""
        with self.read() as db:
            rows = db.execute("SELECT operation, after, key FROM authors WHERE user = ?", [user.name])
            return {operation: (after, key) for operation, after, key in rows}

"""Finds a MemPalace's databases and reads copies of them. The originals are never opened as databases."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from typing import Any, NamedTuple

from cortexd.common.atomic_write import storage_errors
from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.formats import files
from cortexd.store.database import UNREADABLE, connect, scalar

Row = dict[str, Any]

_STORES = ("chroma.sqlite3", "sqlite_exact.sqlite3")
_GRAPH = "knowledge_graph.sqlite3"
_COLLECTION = "mempalace_drawers"
_COPY_ATTEMPTS = 5

_IN_CHROMA = """
    SELECT embeddings.id, embedding_id, key, coalesce(string_value, int_value, float_value, bool_value)
    FROM collections JOIN segments ON segments.collection = collections.id
    JOIN embeddings ON segment_id = segments.id JOIN embedding_metadata ON embedding_metadata.id = embeddings.id
    WHERE collections.name = ? ORDER BY embeddings.id"""
_IN_EXACT = """
    SELECT documents.id, document, metadata_json FROM documents
    JOIN collections ON collections.id = collection_id WHERE name = ? ORDER BY documents.rowid"""
_TRIPLES = """
    SELECT triples.*, coalesce(subjects.name, subject) AS subject_name, coalesce(objects.name, object) AS object_name
    FROM triples LEFT JOIN entities AS subjects ON subjects.id = subject
    LEFT JOIN entities AS objects ON objects.id = object ORDER BY triples.rowid"""


class MemPalaceFiles(NamedTuple):
    stores: list[str]
    graphs: list[str]
    collection: str
    notices: list[str]


def _config_in(folder: str) -> Row:
    with suppress(ValueError, RecursionError):
        config = json.loads(files.read_small_text(os.path.join(folder, "config.json")))
        return config if isinstance(config, dict) else {}
    return {}


def _existing(*paths: str) -> list[str]:
    return list(dict.fromkeys(os.path.realpath(path) for path in paths if os.path.isfile(path)))


def find(folder: str) -> MemPalaceFiles:
    """Locates the databases. `folder` is a palace, or the config folder that holds or names one."""
    folder = os.path.dirname(folder) if os.path.basename(folder) in (*_STORES, _GRAPH) else folder
    config = _config_in(folder)
    named = os.path.join(folder, os.path.expanduser(str(config.get("palace_path") or "palace").replace("\0", "")))
    palaces = [folder, os.path.join(folder, "palace"), named]
    palace = next((one for one in palaces if _existing(*(os.path.join(one, name) for name in _STORES))), folder)
    stores = _existing(*(os.path.join(palace, name) for name in _STORES))

    # Unless its server was given a palace, MemPalace keeps facts in ~/.mempalace, wherever the drawers are.
    above = os.path.dirname(palace)
    home = os.path.dirname(os.path.dirname(above)) if above.endswith("/.config/mempalace") else None
    graph_folders = [palace, folder, *[above] * (os.path.basename(palace) == "palace")]
    graph_folders += [os.path.join(home, ".mempalace")] if home else []
    graphs = _existing(*(os.path.join(one, _GRAPH) for one in graph_folders))
    if not stores and not graphs:
        raise CortexError(
            "not_found",
            f"There is no MemPalace in {printable(folder)}. Give the folder that holds {' or '.join(_STORES)}, "
            "which is usually ~/.config/mempalace/palace or ~/.mempalace/palace.",
        )
    usual = _existing(os.path.expanduser(f"~/.mempalace/{_GRAPH}"))
    graphs = graphs or usual
    notices = [f"Read facts from {printable(graph)}." for graph in graphs if os.path.dirname(graph) != palace]
    if usual and usual[0] not in graphs:
        notices.append(
            "There are also facts in ~/.mempalace. `cortex import --from mempalace ~/.mempalace` brings them."
        )
    collection = (config or _config_in(above)).get("collection_name")
    return MemPalaceFiles(stores, graphs, collection if isinstance(collection, str) else _COLLECTION, notices)


def _copy(path: str, target: str) -> None:
    """Copies a database with its log, again and again until MemPalace has written to neither meanwhile."""

    def state() -> dict[str, str]:
        suffixes = (suffix for suffix in ("", "-wal", "-journal") if os.path.isfile(path + suffix))
        return {suffix: files.stamp(os.stat(path + suffix)) for suffix in suffixes}

    for _ in range(_COPY_ATTEMPTS):
        shutil.rmtree(os.path.dirname(target), ignore_errors=True)
        os.mkdir(os.path.dirname(target), 0o700)
        with suppress(FileNotFoundError):
            before = state()
            for suffix in before:
                if not os.access(path + suffix, os.R_OK):
                    raise CortexError("not_found", f"Cannot read {printable(path + suffix)}. Check its permissions.")
                shutil.copyfile(path + suffix, target + suffix)
            if state() == before:
                return
    raise CortexError("conflict", f"{printable(path)} keeps changing. Stop MemPalace, and try again.")


@contextmanager
def _copy_of(path: str, scratch: str) -> Iterator[sqlite3.Connection]:
    target = os.path.join(scratch, "copy.db")
    try:
        with storage_errors(scratch):
            _copy(path, target)
        with closing(connect(target, "rw")) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            yield db
    except (*UNREADABLE, ValueError) as error:
        cause = f"{printable(path)} is damaged, or not MemPalace's ({error!s:.80})"
        raise CortexError("invalid", f"{cause}. Nothing was imported. `mempalace repair` may mend it.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)  # its secrets are not masked


def drawers(path: str, collection: str, scratch: str) -> Iterator[Row]:
    """Each drawer's metadata, with `id` and `text`."""
    with _copy_of(path, scratch) as db:
        if scalar(db, "SELECT 1 FROM sqlite_master WHERE name = 'documents'"):
            for item_id, text, metadata in db.execute(_IN_EXACT, [collection]):
                yield {**dict(json.loads(metadata or "{}") or {}), "id": item_id, "text": text}
            return
        for (_, item_id), pairs in groupby(db.execute(_IN_CHROMA, [collection]), key=lambda row: row[:2]):
            metadata = {key: value for _, _, key, value in pairs}
            yield {**metadata, "id": item_id, "text": metadata.pop("chroma:document", None)}


def triples(path: str, scratch: str) -> Iterator[Row]:
    with _copy_of(path, scratch) as db:
        yield from map(dict, db.execute(_TRIPLES))

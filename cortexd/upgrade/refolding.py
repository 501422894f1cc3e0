"""Gives the drawers of an older palace the spellings by which keywords are now found."""

from cortexd.store import rewriting
from cortexd.store.rows import Fields
from cortexd.store.store import Store, get_meta
from cortexd.text.words import extra_words, labels_in

_DUE = "unfolded"


def _refolded(drawer: Fields) -> Fields:
    if drawer["plain"].isascii() and drawer["extra_words"].isascii():
        return drawer
    return drawer | {"extra_words": extra_words(drawer["plain"], [labels_in(drawer["extra_words"])])}


def refold_if_due(store: Store) -> None:
    with store.read() as db:
        if get_meta(db, _DUE) is None:
            return
    with store.write() as db:
        rewriting.apply(db, {"drawers": _refolded}, to_history=True)
        db.execute("DELETE FROM meta WHERE name = ?", [_DUE])

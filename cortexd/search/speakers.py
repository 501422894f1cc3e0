"""Tells whose turns a question is about. No I/O."""

import re

from cortexd.search.arrays import Mask
from cortexd.search.query import Query
from cortexd.search.snapshot import SearchSnapshot
from cortexd.store.drawers import Filters
from cortexd.text.words import speaker_in

_ROLES = frozenset("agent ai assistant bot human speaker system user".split())


def by_others(snapshot: SearchSnapshot, filters: Filters, query: Query) -> Mask | None:
    """A mask of the turns of all but the speakers that the query names. None if it names none."""
    speakers = {speaker_in(group.tags) for group in snapshot.sizes if group.tags and group.passes(filters)}
    asked = {word for word in query.words if word.isalpha() and len(word) > 1} - _ROLES
    named = {name for name in speakers if name and not asked.isdisjoint(re.findall(r"\w+", name))}
    return snapshot.where([speaker_in(one.tags) not in {None, *named} for one in snapshot.groups]) if named else None

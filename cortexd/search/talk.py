"""What a question says about the turn that answers it: who spoke, and whether it tells a time. No I/O."""

import re

from cortexd.mining.readers.dialogue import speaker_in
from cortexd.search.arrays import Mask
from cortexd.search.layout import Layout
from cortexd.search.query import Query
from cortexd.store.drawers import Filters

_ROLES = frozenset("agent ai assistant bot human speaker system user".split())
_ASKS_WHEN = re.compile(r"\W*(?:\w+ )?(?:when|how long|(?:what|which) (?:year|month|day|date))\b")
_TELLS_A_TIME = re.compile(
    r"\b(?:tomorrow|tonight|ago|last|next|since|recently|weeks?|weekend|months?|years?|\w*days?|(?:19|20)\d\d"
    r"|january|february|march|april|june|july|august|september|october|november|december)\b"
)


def by_other_speakers(layout: Layout, filters: Filters, query: Query) -> Mask | None:
    """By row, the turns of all but the speakers that the query names. None if it names none."""
    speakers = {speaker_in(spot.tags) for spot in layout.sizes if spot.tags and spot.passes(filters)}
    asked = {word for word in query.words if word.isalpha() and len(word) > 1} - _ROLES
    named = {name for name in speakers if name and not asked.isdisjoint(re.findall(r"\w+", name))}
    return layout.where([speaker_in(spot.tags) not in {None, *named} for spot in layout.spots]) if named else None


def asks_when(query: Query) -> bool:
    return _ASKS_WHEN.match(query.text.lower()) is not None


def tells_a_time(text: str) -> bool:
    return _TELLS_A_TIME.search(text.lower()) is not None

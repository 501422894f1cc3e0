"""A record as the fields of an entry, so that edits of different tags, sections or fixes do not meet. No I/O."""

from collections.abc import Callable, Mapping
from typing import Any

from cortexd.common import limits
from cortexd.common.dates import DAY
from cortexd.evolution.pattern_writer import MAX_FIXES
from cortexd.memories.derived import is_automatic
from cortexd.sync.entries import GRAVE, STATE, WHOLE, Values
from cortexd.text.passages import text_hash

PASSAGE = "drawer"
"""The `type` of a turn, or of a passage of a plain note."""
_ORDER = "order of "
# Each list whose members are fields of their own: what names a member, and how many a record may have.
_LISTS: dict[str, tuple[Callable[[Any], str], int]] = {
    "tags": (str, limits.MAX_TAGS),
    "sections": (lambda section: section[0].casefold(), limits.MAX_SECTIONS),
    "metadata": (lambda pair: pair[0], limits.MAX_METADATA_CHARS),
    "evidence": (lambda saying: saying["conversation"], limits.MAX_EVIDENCE),
    "fixes": (lambda fix: text_hash(ascii((fix["text"], fix["error"], fix["author"])))[:16], 2 * MAX_FIXES),
}
_PLACE = frozenset(("source", "note", "position", "first_line", "last_line", "page", "chapter"))
_RIDERS = _PLACE | {"accesses", "accessed_at", "decayed", "updated_at", "files"}
"""These differ from machine to machine, or change with each search. They only travel along with another change."""
PASSAGE_COLUMNS = ("text", "heading", "plain", "extra_words", "layer")
_OF_A_PASSAGE = _PLACE.union(PASSAGE_COLUMNS)
_REVIEWED = frozenset(
    (
        *("title", "content", "sections", "status", "category", "kind", "wing", "room", "importance", "metadata"),
        *("subject", "predicate", "object", "period", "reason", "cause"),
    )
)
_USE_IS_NEWS_AFTER = 7 * DAY


def flattened(record: Mapping[str, Any]) -> Values:
    fields = {name: value for name, value in record.items() if name not in _LISTS} | {WHOLE: True}
    for name, (key_of, _) in _LISTS.items():
        if members := {key_of(member): member for member in record.get(name, ())}:
            fields |= {f"{name}/{key}": member for key, member in members.items()}
            fields |= {_ORDER + name: list(members)} if len(members) > 1 else {}
    return fields


def members(values: Mapping[str, Any], name: str) -> list[Any]:
    """The members of a list. Those that its last order did not know come after the others."""
    found = {field.partition("/")[2]: value for field, value in values.items() if field.startswith(f"{name}/")}
    keys = dict.fromkeys([*values.get(_ORDER + name, ()), *sorted(found)])
    return [found[key] for key in keys if key in found][: _LISTS[name][1]]


def difference(values: Mapping[str, Any], found: Mapping[str, Any]) -> tuple[Values, set[str]]:
    """The fields to set and to drop so that an entry's values say what was found. Both are empty if that is no news."""
    changes = {field: value for field, value in found.items() if field not in values or values[field] != value}
    # A note and the memory that an edit makes of it keep each other's fields, for an undo that meets an edit.
    is_a_passage = found.get("type") == PASSAGE
    dropped = {
        field
        for field in values.keys() - found.keys() - {STATE, GRAVE}
        if (field.startswith(("tags/", f"{_ORDER}tags")) if is_a_passage else field not in _OF_A_PASSAGE)
    }
    if not ((changes.keys() | dropped) - _RIDERS or _is_used_again(values, found)):
        return {}, set()
    if found.get("type") == "memory" and any(map(_is_reviewed, changes)):
        changes["type"] = "memory"
    return changes, dropped


def _is_used_again(values: Mapping[str, Any], found: Mapping[str, Any]) -> bool:
    """Whether to tell the others of a use, so that what one machine needs does not decay on another."""
    if "timestamp" not in found or is_a_turn(found):
        return False
    return bool(found["accessed_at"] > max(values.get("accessed_at", 0), found["timestamp"]) + _USE_IS_NEWS_AFTER)


def _is_reviewed(field: str) -> bool:
    return field.partition("/")[0] in _REVIEWED


def of_a_passage(values: Mapping[str, Any]) -> Values:
    return {field: value for field, value in values.items() if field in _OF_A_PASSAGE}


def is_a_turn(values: Mapping[str, Any]) -> bool:
    return values.get("type") == PASSAGE and "speaker" in values


def is_a_handoff(values: Mapping[str, Any]) -> bool:
    is_a_diary = values.get("type") == "memory" and values.get("kind") == "diary"
    return is_a_diary and is_automatic({"speaker": None, "content": values.get("content", "")})


def needs_review(values: Mapping[str, Any], field: str) -> bool:
    """Whether two values of a field can only come of two decisions. Repeats raise an importance by themselves."""
    is_derived = is_a_turn(values) or is_a_handoff(values) or "row" in values
    return _is_reviewed(field) and not (is_derived or (field == "importance" and values.get("mentions", 1) > 1))

"""Adds to and takes from JSON as text, so that every other byte stays. To remove what was added restores the text."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from cortexd.common.text_file import line_end

Path = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_STRING_OR_LAST_COMMA = re.compile(r'"(?:[^"\\\n]|\\.)*+"|,(?=\s*+[]}])')
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    name: str | int
    start: int
    """Where the item starts: at its key, if it has one."""
    value: int
    end: int


class _Container(NamedTuple):
    opening: int
    closing: int
    items: list[_Item]


def _blank(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else re.sub(r"[^\r\n]", " ", found[0])


class JsonText:
    def __init__(self, text: str, *, comments: bool, last_commas: bool = False) -> None:
        """Parses `text`, or raises ValueError if it is no JSON."""
        self.text, self._comments, self._last_commas = text, comments, last_commas
        self._plain = _STRING_OR_COMMENT.sub(_blank, text) if comments else text
        self._strict = _STRING_OR_LAST_COMMA.sub(_blank, self._plain) if last_commas else self._plain
        self.value: Any = json.loads(self._strict)

    def at(self, path: Path) -> Any:
        """The value at `path`, or None if there is none."""
        value = self.value
        for name in path:
            if not (name in value if isinstance(value, dict) else isinstance(value, list) and isinstance(name, int)):
                return None
            value = value[name]
        return value

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self._plain, position)
        return gap.end() if gap else position

    def _container(self, path: Path) -> _Container:
        opening = self._item(path).value if path else self._skip(0)
        items: list[_Item] = []
        position = self._skip(opening + 1)
        while self._plain[position] not in "}]":
            name, value = len(items), position
            if self._plain[opening] == "{":
                name, after_name = _DECODER.raw_decode(self._plain, position)
                value = self._skip(after_name)
            items.append(_Item(name, position, value, _DECODER.raw_decode(self._strict, value)[1]))
            position = self._skip(items[-1].end)
        return _Container(opening, position, items)

    def _item(self, path: Path) -> _Item:
        """The item at `path`. Of two with one name, the last counts."""
        return next(item for item in reversed(self._container(path[:-1]).items) if item.name == path[-1])

    def _indent_at(self, position: int) -> str:
        line = self.text[max(self.text.rfind(end, 0, position) for end in "\r\n") + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _is_in_a_line_comment(self, position: int) -> bool:
        found = _STRING_OR_COMMENT.finditer(self.text) if self._comments else ()
        return any(one[0].startswith("//") and one.start() <= position < one.end() for one in found)

    def _with(self, *pieces: str) -> "JsonText":
        return JsonText("".join(pieces), comments=self._comments, last_commas=self._last_commas)

    def inside(self, path: Path) -> str:
        """The text between a container's brackets."""
        container = self._container(path)
        return self.text[container.opening + 1 : container.closing]

    def with_inside(self, path: Path, inside: str) -> "JsonText":
        container = self._container(path)
        return self._with(self.text[: container.opening + 1], inside, self.text[container.closing :])

    def adding(self, path: Path, name: str | None, value: object) -> "JsonText":
        """The text with a value added to an object, or with no name to an array, laid out like what is around it."""
        container, root, text = self._container(path), self._container(()), self.text
        inside, end = text[container.opening + 1 : container.closing], line_end(text)
        is_tall = bool(re.search(r"[\r\n]", inside))
        label = "" if name is None else f"{json.dumps(name)}: "
        after_comments = container.opening + 1 + len(inside.rstrip())
        if is_tall or not (container.items or (root.items and not re.search(r"[\r\n]", text.strip()))):
            step = (root.items and self._indent_at(root.items[0].start)) or "  "
            outer = self._indent_at(container.opening)
            indent = self._indent_at(container.items[-1].start) if container.items else outer + step
            lines = f"{label}{json.dumps(value, indent=step, ensure_ascii=False)}".split("\n")
            added = "".join(f"{end}{indent}{line}" for line in lines) + ("" if inside else end + outer)
        else:
            added = " " * bool(container.items) + label + json.dumps(value, ensure_ascii=False)
        last = container.items[-1].end if container.items else after_comments
        if "," in self._plain[last : container.closing]:
            return self._with(text[:after_comments], added, ",", text[after_comments:])
        comma = "," * bool(container.items)
        return self._with(text[:last], comma, text[last:after_comments], added, text[after_comments:])

    def without(self, path: Path) -> "JsonText":
        item, (_, closing, items), text = self._item(path), self._container(path[:-1]), self.text
        lead = len(text[: item.start].rstrip())
        before, after = text[:lead], text[item.end :]
        if "," in self._plain[item.end : closing]:
            comma = self._plain.index(",", item.end) - item.end
            after = after[:comma] + after[comma + 1 :]
        elif len(items) > 1:
            comma = self._plain.index(",", items[-2].end)
            before = before[:comma] + before[comma + 1 :]
        # A comment in front must not come to swallow what follows.
        keeps_its_line = self._is_in_a_line_comment(lead - 1) and not re.match(r"[ \t]*[\r\n]", after)
        return self._with(before, text[lead : item.start] if keeps_its_line else "", after)

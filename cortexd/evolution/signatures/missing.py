"""Tells what an error says is missing, so that one lack is known in another wording."""

import os
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.evolution.signatures.messages import ErrorMessage, parse

_SUBJECT = r"""[`'"‘]?(?P<name>[\w./+-]+)[`'"’]?"""
_NO_PROGRAM = [
    regex(shape, re.IGNORECASE)
    for shape in (
        rf"(?:command not found|unknown command|spawn(?:Sync)?|executable|^\S*sh:\S* no such file or directory):? "
        rf"{_SUBJECT}(?:$|:| ENOENT| in | not found)",
        rf"(?:^|: |exec: |term |command ){_SUBJECT}:? (?:(?:command |executable file )?not found|is not recognized)"
        r"(?:$| in \$PATH| as |,)",
        rf"^(?:g?make|env|xargs|timeout|sudo|nohup|\S*sh)\b.*?[: ]{_SUBJECT}: No such file or directory",
        rf"^FileNotFoundError: .*: {_SUBJECT}$",
    )
]
_MODULE = regex(r"(?i)module|package|crate|import\b")
_NAME = regex(r"(?i)undefined(?! reference| symbol)|undeclared|not (?:defined|declared)|unbound|scope|find name")
_CODE = regex(r"#([a-z]+)-?\d+")

Sort = Literal["program", "module", "name"]


class MissingThing(NamedTuple):
    sort: Sort
    name: str


@lru_cache(maxsize=16384)
def missing_in(line: str) -> MissingThing | None:
    for shape in _NO_PROGRAM:
        if (found := shape.search(line)) and re.fullmatch(
            r"[A-Za-z][\w+-]*(?:\.\d+)?", os.path.basename(found["name"])
        ):
            is_a_file = "/" in found["name"] and "bin/" not in found["name"]
            return None if is_a_file else MissingThing("program", os.path.basename(found["name"]))
    message = parse(line)
    names = (token.text for token in message.tokens if token.kind in ("name", "path"))
    name = next((name for name in names if not name.endswith(("Error", "Exception"))), None)
    words = " ".join([message.exception, *(token.text for token in message.tokens if token.kind == "word")])
    if not (name and message.is_about_something_missing) or name.startswith((".", "/")):
        return None
    if _MODULE.search(words):
        return MissingThing("module", name)
    return MissingThing("name", name) if _NAME.search(words) else None


def missing_program(line: str) -> str | None:
    thing = missing_in(line)
    return thing.name if thing and thing.sort == "program" else None


def lacks_a_name(message: ErrorMessage) -> bool:
    """Whether a message is about a name that the code uses and nothing defines."""
    return bool(_NAME.search(message.text)) and not _MODULE.search(" ".join(message.wording))


def _marks_of_its_tool(message: ErrorMessage) -> set[object]:
    """What two messages of one language have in common: a family of codes, a file's ending, or how they begin."""
    words = [token.text for token in message.tokens if token.kind == "word"]
    families = {found[1] for word in words if (found := _CODE.fullmatch(word))}
    opening = tuple(word for word in words if not word.startswith("#"))[:3]
    return {*families, opening, *re.findall(r"\w(\.[a-z]{1,4})[:(]\d", message.text), message.program} - {""}


def lack_the_same(known: str, new: str) -> bool:
    """Whether two messages miss the same thing. Two languages can each have a module of one name."""
    thing = missing_in(known)
    if thing is None or thing != missing_in(new):
        return False
    return thing.sort == "program" or bool(_marks_of_its_tool(parse(known)) & _marks_of_its_tool(parse(new)))

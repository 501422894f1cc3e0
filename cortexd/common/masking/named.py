"""The values of variables, flags, keys and elements whose names say that they are secret."""

import re
from collections.abc import Iterator
from typing import Literal

from cortexd.common.lazy_regex import regex
from cortexd.common.masking import values
from cortexd.common.masking.names import HINT, Secrecy, names_a_secret, secrecy_of

ValueContext = Literal["literal", "config", "code", "prose"]
"""Where a value stands: in quotes, bare in a shell line or config file, bare in what may be code, or in a sentence."""

_NAME_CHARS = 80
_SHORT_NAMES = ("pass", "pass.", "pw", "pwd")
"""Names that are also a verb or a folder, and so prove less."""
_NAME_START = regex(r"[\w.-]*\Z")
_NAME_END = regex(r"[\w.-]{0,80}")
_QUOTED = (
    r"""(?:[bruLN@]?(?P<quote>\\?["'`])(?P<quoted>(?:\\(?!["'`])|(?!(?P=quote))(?:\\.|[^\n\\])){1,2000}+)(?P=quote))"""
)
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>[^\s"'`]{{1,2000}}))"""
_CLOSING = r"""(?:\\?["'`]|\*\*)?\]?"""
_TYPE = r"(?:[ \t]*:[ \t]*[&\w\[\]|.? ']{1,40}?(?= = )|[ \t]+string|\[\])?"
_FORMS: list[tuple[re.Pattern[str], ValueContext | None]] = [
    # name: X over value: Y, as in Kubernetes, Terraform, CloudFormation, .NET and property lists
    (
        regex(
            r"""["']?(?:(?:[ \t]+#[^\n]{0,200})?[,\s{]{1,80}"""
            r"""(?:(?:type|description|sensitive)\b[^\n]{0,200}\s{1,80}){0,3}["']?"""
            rf"""(?i:value|parametervalue|default)["']?[ \t]*[:=][ \t]*|</\w+>\s{{0,80}}<(?:string|value)>){_VALUE}"""
        ),
        "config",
    ),
    (
        regex(
            rf"{_CLOSING}{_TYPE}(?P<joint>[ \t]{{0,40}}(?::=|=>|\?=|[:：](?!:)"
            rf"|=(?![=~]))(?:\*\*(?= ))?[ \t]{{0,40}}){_VALUE}"
        ),
        None,
    ),
    (
        regex(rf"""(?:["'],[ \t]*|\(){_QUOTED}(?=[ \t]*[)\]]|,[ \t]*["']-)"""),
        "code",
    ),  # define("X", "Y"), setX("Y")
    (
        regex(r"(?: [^<>\n]{0,200})?>\s{0,40}(?:<!\[CDATA\[)?(?P<bare>[^<\s\]]{1,2000})(?:\]\]>)?\s{0,40}</"),
        "literal",
    ),
    (regex(rf"(?: (?:for|of|on|to)(?: [\w.@-]+){{1,3}})?(?: (?:is|was)(?: now)?:?|:) {_VALUE}"), "prose"),
]
_BEFORE_ITS_NAME = regex(
    rf"""(?i:value)["']?[ \t]*[:=][ \t]*{_VALUE}[,\s]{{1,80}}"""
    r"""["']?(?i:name|(?:parameter)?key)["']?[ \t]*[:=][ \t]*["']?\Z"""
)
_AFTER_A_SPACE = regex(rf"(?:[ \t]+|[ \t]*\\\n[ \t]*){_VALUE}")
_SETS_THE_NEXT_WORD = regex(
    r"""(?:\b(?:ENV|setenv|setx|SET|set(?: -[\w-]+){0,3}|config|login \S+|user(?:name)? \S+"""
    r"""|put)[ \t]+(?:/\S*:)?["']?)$"""
)
_BLOCK = regex(r"[|>][+-]?[ \t]*\n(?P<indent>[ \t]+)(?P<secret>\S[^\n]*(?:\n(?P=indent)[^\n]*){0,200})")
_ENDS_A_BARE_VALUE = regex(r"[;,](?:$|(?=[A-Za-z][\w ]{1,30}=))|&(?=\w+=|&)|</|\\n|\\$")
_COMMENT_OR_END = regex(r"[ \t]*(?:#|\n|$|\| )")
_LONG_RUN = regex(r"""[^\s"'`&;,]{300,2000}""")
"""A long run without spaces is one value, so the names inside it are not looked at again."""


def spans(text: str) -> Iterator[values.Span]:
    lowered = text.lower() if text.isascii() else text.replace("İ", "I").lower()  # which alone changes its length
    end = 0
    for hint in HINT.finditer(lowered):
        if hint.start() >= end:
            head = _NAME_START.search(text[max(end, hint.start() - _NAME_CHARS) : hint.start()])
            tail = _NAME_END.match(text, hint.start())
            assert head
            assert tail
            start, end = hint.start() - len(head[0]), tail.end()
            if secrecy := secrecy_of(text[start:end]):
                yield from _value_after(text, start, end, secrecy)
                end = run.end() if (run := _LONG_RUN.match(text, end)) else end


def _value_after(text: str, start: int, end: int, secrecy: Secrecy) -> Iterator[values.Span]:
    name, before = text[start:end], text[max(0, start - 200) : start].rpartition("\n")[2]
    if before.endswith(("$", "${")) and not text.startswith((" =", "="), end):
        return
    is_assigned = before.rstrip(" \t\"'").endswith((":", "="))
    if is_assigned and (match := _BEFORE_ITS_NAME.search(text, max(0, start - 400), start)):
        yield from _judged(name, match, "config")
    for form, setting in _FORMS:
        if match := form.match(text, end):
            if not setting and (block := _BLOCK.match(text, match.end("joint"))):
                yield from [block.span("secret")] * is_secret(name, block["secret"].split()[0], "config")
            elif before.endswith(":") and match.groupdict().get("joint") == ":":  # a part of an ARN
                return
            else:
                yield from _judged(name, match, setting or _setting_of(match, name, before))
            if setting != "prose" and not match.groupdict().get("joint", "").startswith(":"):
                return
    if (match := _AFTER_A_SPACE.match(text, end)) and (setting := _setting_after_a_space(match, name, before, secrecy)):
        yield from _judged(name, match, setting)


def _setting_of(match: re.Match[str], name: str, before: str) -> ValueContext:
    """NAME=word is a shell line, and `name: word` alone on its line is YAML. Anything else may be code."""
    joint, bare = match["joint"], match["bare"] or ""
    is_first = not before.rpartition(" | ")[2].strip(" \t-\"'*")
    is_alone = is_first and bool(_COMMENT_OR_END.match(match.string, match.end()))
    if bare.endswith((",", ")", "):")) or (bare.endswith(";") and joint != "="):
        return "code"
    if joint == "=":
        is_an_argument = is_alone and before and name.islower() and "." not in name
        return "code" if before.endswith(("(", ", ")) or is_an_argument else "config"
    ends_the_line = match.string[match.end() : match.end() + 1] in ("", "\n", "`", '"')
    is_a_variable = name.isupper() and "_" in name and ends_the_line
    return "config" if (is_alone and not before) or (":" in joint and (is_alone or is_a_variable)) else "code"


def _setting_after_a_space(match: re.Match[str], name: str, before: str, secrecy: Secrecy) -> ValueContext | None:
    if (match["bare"] or "").startswith("-"):
        return None
    if name.startswith("-"):
        is_metavariable = (match["bare"] or "").isupper() and not values.is_irregular(match["bare"])
        return None if name.startswith(("--no-", "--ask-")) or is_metavariable else "config"
    if _SETS_THE_NEXT_WORD.search(before):
        return "config" if name.isupper() or not name.isalpha() or "machine " in before else "prose"
    if match["quote"] == "'" and name.lower() == "password":  # SQL
        return "config"
    is_directive = not before.strip() and _COMMENT_OR_END.match(match.string, match.end())
    if is_directive and name in ("requirepass", "masterauth", "rootpw", "bindpw"):
        return "config"
    is_a_noun = secrecy != "key" and name.lower() not in _SHORT_NAMES
    return "prose" if is_a_noun and values.looks_random(match["bare"] or match["quoted"]) else None


def _judged(name: str, match: re.Match[str], setting: ValueContext) -> Iterator[values.Span]:
    found = match.groupdict()
    if quoted := found.get("quoted"):
        # Two strings in a row may be a list of names, and backticks hold code more often than not.
        is_in_a_list = setting == "code" and not found.get("joint") and name.isalpha() and name.islower()
        is_code = found["quote"] == "`" and values.is_code(quoted)
        is_a_name = is_code or (is_in_a_list and not values.is_irregular(quoted))
        if not is_a_name and is_secret(name, quoted, "literal" if setting != "prose" else setting):
            yield match.span("quoted")
        return
    value = found["bare"]
    value = value[: stop.start()] if (stop := _ENDS_A_BARE_VALUE.search(value)) else value
    if setting in ("code", "prose"):
        value = value.rstrip(".,;" if "(" in value or "[" in value else ".,;)}]")
    if is_secret(name, value, setting):
        yield match.start("bare"), match.start("bare") + len(value)


def is_secret(name: str, value: str, setting: ValueContext) -> bool:
    """Whether a value that goes by this name is to be masked."""
    secrecy = secrecy_of(name)
    if not secrecy or values.is_placeholder(value) or values.is_usual_word(value):
        return False
    if values.is_path(value) or (setting != "literal" and values.is_code(value)):
        return False
    if values.looks_random(value):
        return secrecy == "password" or not re.search(r"[ \\]", value)
    is_variable = name.isupper() and setting == "config"
    if secrecy == "password" or (secrecy == "token" and is_variable):
        return _is_a_password(name, value, setting)
    if setting == "prose" or not re.fullmatch(r"[!-Z^-~]{8,}", value) or value.isdigit():
        return False
    is_one_piece = not re.search(r"[_.:/-]", value)
    if secrecy == "key":
        return is_variable and is_one_piece
    if names_a_secret(value) and value[0].isupper():  # a class
        return False
    if setting == "code":
        return is_one_piece and values.is_irregular(value) and len(value) >= 12
    return values.is_irregular(value) or (is_one_piece and not names_a_secret(value) and len(value) >= 12)


def _is_a_password(name: str, value: str, setting: ValueContext) -> bool:
    if len(value) < 4 or (value.isdigit() and len(value) < 6 and setting != "literal"):
        return False
    if " " in value:  # a passphrase, unless it reads as a sentence
        words = value.split()
        is_sentence = value[0].isupper() or value.endswith((".", ":", " ")) or any(map(values.is_usual_word, words))
        return not (is_sentence or names_a_secret(value) or re.search(r"[{}%<>(),]", value))
    if setting == "prose":
        has_letters = bool(re.match(r"\w.*[A-Za-z]", value))
        return name.lower() not in _SHORT_NAMES and values.is_irregular(value) and has_letters
    if values.is_irregular(value):
        return setting != "code" or not re.match(r"[(\[]|[\W\d]+$", value)
    is_variable = name.isupper() and setting == "config"
    is_label = names_a_secret(value) and not (is_variable and value.isalpha())
    return setting in ("literal", "config") and value.isascii() and not (is_label or name in _SHORT_NAMES)

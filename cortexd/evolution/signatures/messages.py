"""Splits one error message into its wording and the values that fill it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.evolution.signatures.vocabulary import (
    ASSERTION,
    LACK,
    NAMING_NOUNS,
    RULES_ON_DATA,
    RUN_WORDS,
    SMALL_WORDS,
    STARTERS,
    SYMPTOM,
    TYPES,
)

LOCATION = (
    r"(?:[A-Z]:)?[\w.@+~/\\<>-]*(?:\.[A-Za-z]\w{0,5}|file|>)(?::\d+(?::\d+)?|\(\d+, ?\d+\)|:\[\d+,\d+\]|:\(\S+\))"
)

Kind = Literal["word", "type", "name", "path", "number", "stop"]

# Where and when it happened, which is never part of the cause.
_INCIDENTAL = regex(
    r"\[\S+:\d+: [^\]]*\]|(?<=\*\*\* )\[\S+\]|^[0-9A-F]{8,}:"
    rf"|\(at \S+\)|(?<![\w.@+~/\\<>-])(?:(?:at|in) )?{LOCATION}(?::in [`'][^']*')?|^\d+:\d+ "
    r"|(?:\b(?:at|in) \S+ |\b(?:at|on|from|near) )?\blines? \d+(?:,? col(?:umn)? \d+)?|\b(?:at )?(?:char|position) \d+"
    r"|\b0x[0-9a-fA-F]{4,}\b|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b"
    r"|\d{4}-\d\d-\d\d[T ][\d:._]{5,18}Z?|\b(?:after|in) [\d.]+ ?m?s\b|\([\d.]+ ?m?s\)|\((?:[/@][^()]*)\)|\[\*\]"
    r"|\bbefore [`'‘][^`'’]+['’](?: token)?|\(127\.0\.0\.1\)|\(::1\)"
    r"|^Exception in thread \"[^\"]*\"|^thread '[^']*'(?: \(\d+\))?|\bUncaught "
    r"|(?<=^Error )in .{1,200}? :(?= )"
)
_SUGGESTION = regex(r"\(did you mean[^)]*\)|[;.,]? ?\b(?:did|maybe|perhaps) you meant?\b.*", re.IGNORECASE)
_LOOPBACK = regex(r"\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|\[::1?\]|(?<![\w:])::1?(?=:\d)")
_CLASS_AT_END = regex(r"\(((?:\w+::)*\w+(?:Error|Exception))\)$")
_PROGRAM = regex(r"([\w./+-]+)(?:\[\d+\])?: (?:\d+: )?(?=\S+ \S)")
_SEVERITY = regex(
    r"(?:\W*(?:npm )?(?:(?:fatal )?error|err|fatal|panic(?:ked)?)\b(?:\](?= )|!|\s*:|(?=\[)|(?= |$)))*[\s:*!-]*", re.I
)
_EXCEPTION = regex(r"\(?(?:[\w$]+(?:\.|::))*(\w+(?:Error|Exception))\b")
_TOKEN = regex(
    r"(?<!\w)(?:[`'‘](?P<single>[^`'’]{0,300})[`'’]|[\"“](?P<double>[^\"”]{0,300})[\"”])(?!\w)"
    r"|(?P<bare>(?:(?<![\w>])(?:[$@%&~]|\.{0,2}/|--?(?=[A-Za-z])|(?<= ):(?=[a-z])|\*\.))*"
    r"\w(?:[\w/\\@+]|[.:=-]{1,2}(?=[\w/])|'(?=t\b))*)"
    r"|(?P<stop>[:;,.(]|->|\[(?=[\w=+-]+\]$))"
)
_ERROR_CODE = regex(r"[A-Z]{1,5}-?\d{3,5}|E(?!RROR|XCEPTION)[A-Z]{4,}|ERR_\w+|0x[0-9a-fA-F]{2}")
_EXIT_STATUS = regex(r"#[12]?\d?\d")
_SECOND_HAND = regex(r"\b(?:exit|exited|previous|\d+ (?:errors?|failed|failures?|failing|problems?))\b(?!:)", re.I)
_QUOTED = regex(r"""(?<!\w)[`'"‘]\w+[`'"’]""")
_BEFORE_A_NAME = NAMING_NOUNS | {"used", "unused", "exists", "name", "named"}
_SAID_OF_A_NAME = frozenset("declared defined imported redeclared undeclared".split())
_COUNTS_AS_CODE = frozenset("code err errno error http response sqlstate status signal".split())


class MessageToken(NamedTuple):
    kind: Kind
    text: str
    may_be_name: bool = False
    """Whether this is a plain word that stands where names do."""


@dataclass(frozen=True)
class ErrorMessage:
    tokens: tuple[MessageToken, ...]
    program: str
    exception: str
    suggests: bool
    """Whether the message suggests a similar name, as in "did you mean"."""
    is_cut: bool
    text: str

    @cached_property
    def wording(self) -> frozenset[str]:
        return frozenset(token.text for token in self.tokens if token.kind == "word")

    @cached_property
    def values(self) -> list[MessageToken]:
        return [token for token in self.tokens if token.kind not in ("word", "stop") or token.may_be_name]

    @property
    def has_values(self) -> bool:
        return any(token.kind in ("name", "path") for token in self.tokens)

    @cached_property
    def is_informative(self) -> bool:
        is_about_tests = not self.wording.isdisjoint(("test", "tests"))
        telling = {word for word in self.wording - RUN_WORDS - SMALL_WORDS if not _EXIT_STATUS.fullmatch(word)}
        if _SECOND_HAND.search(_QUOTED.sub("", _INCIDENTAL.sub(" ", self.text))):
            return len(telling) > 2 or bool(self.exception)
        names_a_cause = self.exception or (self.is_about_something_missing and self.values)
        return bool(telling or (not is_about_tests and names_a_cause))

    @cached_property
    def is_about_something_missing(self) -> bool:
        return bool(LACK.search(" ".join([self.exception, *(t.text for t in self.tokens if t.kind == "word")])))

    @property
    def is_about_data(self) -> bool:
        return not self.wording.isdisjoint(RULES_ON_DATA)

    @cached_property
    def is_a_symptom(self) -> bool:
        return self.is_an_assertion or bool(SYMPTOM.search(self.text.lower()))

    @cached_property
    def is_an_assertion(self) -> bool:
        return bool(ASSERTION.search(self.text.lower()))


@lru_cache(maxsize=16384)
def parse(line: str) -> ErrorMessage:
    text = _SUGGESTION.sub("", line)
    program = ""
    found = _PROGRAM.match(text)
    if found and not _EXCEPTION.match(text) and not _SEVERITY.fullmatch(found[0]):
        program, text = _program(found[1]), text[found.end() :]
    text = _LOOPBACK.sub("localhost", _INCIDENTAL.sub(" ", text))
    text = text[severity.end() :] if (severity := _SEVERITY.match(text)) else text
    if class_at_end := _CLASS_AT_END.search(text):
        text = f"{class_at_end[1]}: {text[: class_at_end.start()]}"
    exception = _EXCEPTION.match(text)
    tokens = list(_tokens(text[exception.end() :] if exception else text))
    while tokens and tokens[-1].kind == "stop":
        tokens.pop()
    while tokens and tokens[0].kind == "stop":
        tokens.pop(0)
    return ErrorMessage(
        tokens=tuple(_placed(tokens)),
        program=program,
        exception=exception[1].lower() if exception else "",
        suggests=bool(_SUGGESTION.search(line)),
        is_cut=line.endswith(("...", "…")),
        text=line,
    )


def _program(name: str) -> str:
    """A program's name without its version. All shells and scripts count as one."""
    base = name.rpartition("/")[2]
    is_a_script = name.startswith("./") or re.search(r"\.[a-z]\w{0,3}$", base)
    return "sh" if base in STARTERS or is_a_script else re.sub(r"[\d.]+$", "", base)


def _tokens(text: str) -> Iterator[MessageToken]:
    before = ""
    for match in _TOKEN.finditer(text):
        bare = match["bare"]
        if match["stop"]:
            yield MessageToken("stop", match["stop"])
        elif bare is None:
            yield _quoted(match["single"] or match["double"] or "")
        elif (
            before in ("kind", "reason")
            or _ERROR_CODE.fullmatch(bare)
            or (bare.isdigit() and _is_status(bare, before, text[match.end() :]))
        ):
            yield MessageToken("word", f"#{bare.lower()}")  # so that it is never taken for a name
        else:
            yield _unquoted(bare)
        before = (bare or before).lower()


def _is_status(digits: str, before: str, rest: str) -> bool:
    return before in _COUNTS_AS_CODE or bool(re.fullmatch(r"[45]\d\d", digits) and re.match(r"\)? [A-Z(]", rest))


def _quoted(text: str) -> MessageToken:
    if not re.search(r"\w", text) and len(text) <= 3:  # as in: expected ';'
        return MessageToken("word", text)
    if nothing := re.search(r"\| ?(None|null|undefined)\b", text):
        return MessageToken("type", nothing[1].lower())
    outermost = re.split(r"(?<=\w)[<\[]", text)[0].lower()
    return MessageToken("type", outermost) if TYPES.fullmatch(outermost) else _value(text)


def _unquoted(text: str) -> MessageToken:
    if TYPES.fullmatch(text.lower()) and text.lower() not in ("undefined", "unknown", "any", "result", "long", "set"):
        return MessageToken("type", text.lower())
    if text == "localhost":
        return MessageToken("name", text)
    is_word = re.fullmatch(r"[^\W\d_]+(?:'t|-[a-z]+)*", text) and not re.search(r"[a-z][A-Z]", text)
    return MessageToken("word", text.lower(), text[0].isupper()) if is_word else _value(text)


def _value(text: str) -> MessageToken:
    if re.fullmatch(r"[<>=~^v-]*\d[\d.:]*[a-zA-Z]{0,3}", text):
        return MessageToken("number", text)
    if address := re.fullmatch(r"localhost:(\d+)", text):
        return MessageToken("number", address[1])
    is_path = re.match(r"[.~]*/|[A-Z]:\\|[^@\s:]+/[^/\s]*\.\w{1,5}$", text)
    return MessageToken("path" if is_path else "name", text)


def _introduces_a_name(words: list[str]) -> bool:
    return bool(words) and (words[-1] in NAMING_NOUNS or words in (["call", "to"], ["argument", "to"]))


def _placed(tokens: list[MessageToken]) -> Iterator[MessageToken]:
    """Marks the plain words that stand where a name would, and makes one of a list of numbers."""
    for at, token in enumerate(tokens):
        before, after = tokens[max(0, at - 2) : at], tokens[at + 1 : at + 2]
        if token.kind == "stop" and [t.kind for t in (*before[-1:], *after)] in (["number"] * 2, ["stop", "stop"]):
            continue
        if token.kind == "number" and [t.kind for t in before] == ["number", "stop"] and before[1].text == ",":
            continue
        if token.kind == "word":
            stands_alone = all(t.kind == "stop" for t in (*before[-1:], *after))
            if stands_alone and not after:  # a name in "no such table: users", and none in "upload: Forbidden"
                words = [t.text for t in tokens[:at] if t.kind == "word"]
                stands_alone = bool(LACK.search(" ".join(words))) or not _BEFORE_A_NAME.isdisjoint(words[-1:])
            is_introduced = token.text not in SMALL_WORDS and _introduces_a_name([t.text for t in before])
            is_at_arrow = "->" in (t.text for t in (*before[-1:], *after))
            is_capital = token.may_be_name and bool(before) and before[-1].kind != "stop"
            is_described = len(tokens) > at + 4 and tokens[at + 1].text == "(" and tokens[at + 2].text in NAMING_NOUNS
            is_subject = not at and bool(after) and after[0].text in _SAID_OF_A_NAME
            is_placed = is_subject or stands_alone or is_introduced or is_at_arrow or is_capital or is_described
            token = token._replace(may_be_name=is_placed and token.text[:1].isalpha())
        yield token


def gist(error: str) -> str:
    """An error's first message, without where and when it happened."""
    return " ".join(_INCIDENTAL.sub(" ", error.partition("\n")[0]).split()).replace(": :", ":").strip(": ") or error


@lru_cache(maxsize=16384)
def identity(message: str) -> str:
    """A text that is equal for messages which differ only in their numbers and folders."""
    parsed = parse(message)
    kept = (one for one in parsed.tokens if one.kind not in ("stop", "number"))
    return " ".join(
        [parsed.exception, *(one.text.rpartition("/")[2] if one.kind == "path" else one.text for one in kept)]
    )

"""Settles who wrote each part of a prompt: the person, a program, or someone whose text was pasted. No I/O.

Hooks, transcripts and exports all ask here. Only the part that is the person's can become a rule, or be told again.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from cortexd.common.cleaning import clean
from cortexd.common.lazy_regex import regex
from cortexd.common.limits import MAX_TEXT_CHARS
from cortexd.transcripts import pastes
from cortexd.wire import Voice

# What agents put into a turn for their own use. It is not kept at all.
_BOILERPLATE = regex(
    r"(?<!`)<(system-reminder|command-(?:name|message)|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|user-prompt-submit-hook|ide_\w+|environment_context|user_instructions|INSTRUCTIONS"
    r"|turn_aborted|subagent_notification|hook_context|session_context|system_reminder)(?: [^<>\n]{0,300})?>"
)
_STOCK_TEXT = regex(
    r"</?command-args>|\[Request interrupted by user[\w ]*\]|\A# AGENTS\.md instructions .*"
    r"|\n--- Content from referenced files ---(?s:.*)"
)
# What is typed after /cortex is meant for us, and may well be something to forget.
_OWN_COMMAND = regex(
    r"\s*(?:/cortex(?!\S)|(?:<command-message>[^<]*</command-message>\s*)?<command-name>/cortex</command-name>)"
)

_ELEMENT = regex(r"(?:^[ \t]*|(?<!`)(?=<\w+[-_]))<([A-Za-z][\w-]{1,60})(?:\s[^<>]{0,500})?>", re.MULTILINE)
# The openings of prompts that an agent's own program writes whole, and what leads to the person's words in one.
_BY_A_PROGRAM = regex(
    r"<[\w-]*(?:notification|message|task|event|heartbeat|automation)\b[\w-]*[\s>]"
    r"|(?i:(?:please )?implement (?:the following|this) plan:)|Implement the plan\.\Z"
    r"|A previous agent produced the plan|(?:.{1,200}\n+)?Implement the plan as specified, it is attached"
    r"|This session is being continued from|Base directory for this skill:|Caveat: The messages below|Tool loaded\.\Z"
    r"|\w+ hook feedback:|Unknown (?:skill|slash command):|Continue from where you left off\.\Z"
    r"|# (?:Context from my IDE setup|Files mentioned by the user|Review findings|Diff comments|Selected text):"
)
_THE_PERSON_GOES_ON = regex(r"^(?:#+ My request(?: for \w+)?:|User feedback on this plan:)", re.MULTILINE)


class Part(NamedTuple):
    voice: Voice
    text: str


def without_boilerplate(text: str) -> str:
    if _OWN_COMMAND.match(text):
        return ""
    kept = "".join(piece for name, piece in _cut_at(_BOILERPLATE, text[:MAX_TEXT_CHARS]) if not name)
    return _STOCK_TEXT.sub("", kept).strip()


def parts_of(voice: Voice, said: str) -> list[Part]:
    """Splits a text by author. `voice` is whom the record names. A prompt is masked first, while it is whole."""
    text = without_boilerplate(said)
    if voice != "user":
        return [Part(voice, text)] if text else []
    return _parts_of_prompt(clean(text).strip(), by_layout=True)


def own_words(text: str, *, by_layout: bool = True) -> str:
    """The person's parts of a clean prompt. With `by_layout`, what looks like a document is pasted."""
    return text_by(_parts_of_prompt(text, by_layout=by_layout), "user")


def _parts_of_prompt(text: str, *, by_layout: bool) -> list[Part]:
    runs = groupby(_pieces(text, by_layout=by_layout), key=lambda piece: piece.voice)
    joined = (Part(voice, "".join(piece.text for piece in pieces).strip()) for voice, pieces in runs)
    return [part for part in joined if part.text]


def _pieces(text: str, *, by_layout: bool) -> Iterator[Part]:
    if _BY_A_PROGRAM.match(text):
        start = max((lead.end() for lead in _THE_PERSON_GOES_ON.finditer(text)), default=len(text))
        yield Part("script", text[:start])
        text = text[start:]
    for name, piece in _cut_at(_ELEMENT, text):
        if name:  # programs give their wrappers names of several words
            yield Part("script" if re.search(r"[-_]", name) else "pasted", piece)
        elif piece != text and _BY_A_PROGRAM.match(piece.lstrip()):
            yield Part("script", piece)
        elif piece.strip():
            yield from (Part("pasted" if pasted else "user", run) for pasted, run in pastes.runs(piece, by_layout))


def _cut_at(opening_tag: re.Pattern[str], text: str) -> Iterator[tuple[str | None, str]]:
    """The elements that have a closing tag, each with its name, and the text between them."""
    start, unclosed = 0, set[str]()
    for opening in opening_tag.finditer(text):
        if opening.start() >= start and opening[1] not in unclosed and len(unclosed) < 100:
            if (end := text.find(closing := f"</{opening[1]}>", opening.end())) < 0:
                unclosed.add(opening[1])
            else:
                yield None, text[start : opening.start()]
                yield opening[1], text[opening.start() : (start := end + len(closing))]
    yield None, text[start:]


def text_by(parts: Iterable[Part], *voices: Voice) -> str:
    return "\n\n".join(part.text for part in parts if part.voice in voices)

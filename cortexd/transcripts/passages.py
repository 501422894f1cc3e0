"""Cuts turns into passages. No I/O."""

from contextlib import suppress
from dataclasses import replace

from cortexd.common.cleaning import clean
from cortexd.formats.readers import AGENT_LOG, TEXT
from cortexd.text import tone
from cortexd.text.noise import TROUBLE
from cortexd.text.outline import Outline, Reader, SkipFileError, TextSection
from cortexd.text.passages import Passage, to_passages
from cortexd.transcripts.turns import TranscriptTurn
from cortexd.wire import Voice

LABELS: dict[Voice, str]
LABELS = {"user": "User: ", "agent": "Assistant: ", "tool": "Tool error: ", "script": "Script: ", "pasted": "Pasted: "}
"""The label that starts each passage, since a search hit is read alone. Neither index holds it."""

_ERROR_CHARS = 600
_ERROR_LINE_CHARS = 200
_TOOL_IMPORTANCE = 0.3


def without_label(text: str) -> str:
    return next((text.removeprefix(label) for label in LABELS.values() if text.startswith(label)), text)


def reader_of_voice(voice: Voice | None) -> Reader:
    return TEXT if voice == "tool" else AGENT_LOG


def _gist_of_failure(output: str) -> str:
    """The lines that tell of the error, first and last ones before the rest, and then the end of the output."""
    lines = [line.rstrip()[:_ERROR_LINE_CHARS] for line in clean(output).split("\n") if line.strip()]
    telling = [number for number, line in enumerate(lines) if TROUBLE.search(line)]
    ending = range(len(lines) - 1, max(len(lines) - 6, -1), -1)
    kept, room = set[int](), _ERROR_CHARS
    for number in dict.fromkeys([*telling[:1], *telling[-1:], *ending[:1], *telling[:10], *ending]):
        if len(lines[number]) < room:
            kept.add(number)
            room -= len(lines[number]) + 1
    gist = "\n".join(lines[number] for number in sorted(kept))
    return "" if len(lines) == 1 and gist.startswith("Exit code") else gist


def passages_of(turn: TranscriptTurn) -> list[Passage]:
    if not (turn.text and turn.is_searchable):
        return []
    is_failure = turn.voice == "tool"
    felt = tone.importance_of(turn.text) if turn.voice == "user" else 0
    title = " ".join(clean(turn.title).split())
    reader = replace(
        reader_of_voice(turn.voice),
        outline=lambda text: Outline([TextSection(0, len(text), title, turn.said_at or turn.around)]),
    )
    with suppress(SkipFileError):  # a paste of nothing but noise
        passages = to_passages(_gist_of_failure(turn.text) if is_failure else turn.text, reader)
        return [
            replace(
                passage,
                text=LABELS[turn.voice] + passage.text,
                first_line=turn.line,
                last_line=turn.line,
                importance=_TOOL_IMPORTANCE if is_failure else max(passage.importance, felt),
            )
            for passage in passages
        ]
    return []

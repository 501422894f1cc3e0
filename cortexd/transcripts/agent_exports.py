"""A conversation as one JSON object: a session of an older Gemini CLI, or what `opencode export` writes."""

import json
import os
import re
from collections.abc import Iterator
from typing import BinaryIO

from cortexd.agents.fields import Record, record_in, records_in
from cortexd.common.decoding import json_text
from cortexd.common.limits import MAX_RECORD_BYTES
from cortexd.text.outline import too_large, unreadable
from cortexd.transcripts import gemini, opencode
from cortexd.transcripts.agent_logs import TurnBatch
from cortexd.transcripts.turns import BATCH_CHARS, TranscriptState, TranscriptTurn

_SIGNS = (
    (r'"sessionId"\s*:', r'"projectHash"\s*:', r'"messages"\s*:\s*\['),
    (r'\A\W*\{\s*"(?:info|messages)"', r'"id"\s*:\s*"ses_'),
)
_SNIFFED_BYTES = 4096
_MAX_BYTES = 2 * MAX_RECORD_BYTES


def is_export(file: BinaryIO) -> bool:
    """It looks at both ends, since a tool that sorts keys puts the messages first."""
    size = os.fstat(file.fileno()).st_size
    head, tail = (os.pread(file.fileno(), _SNIFFED_BYTES, at) for at in (0, max(0, size - _SNIFFED_BYTES) // 4 * 4))
    text = (head + tail).decode(json.detect_encoding(head), "ignore")
    return any(all(re.search(sign, text) for sign in signs) for signs in _SIGNS)


def parse(file: BinaryIO, path: str) -> Iterator[TurnBatch]:
    if os.fstat(file.fileno()).st_size > _MAX_BYTES:
        raise too_large(f"a conversation in one JSON object may have {_MAX_BYTES // 2**20} MB")
    try:
        whole = record_in(json.JSONDecoder(strict=False).raw_decode(json_text(file).read().lstrip("\ufeff \t\r\n"))[0])
    except (ValueError, RecursionError) as error:
        raise unreadable("it is cut short or broken") from error
    messages, skipped = records_in(whole.get("messages")), {}
    if gemini.recognises(whole):
        found, skipped["gemini"] = _of_gemini(whole, path), sum(not gemini.understands(one) for one in messages)
    else:
        session, pairs = opencode.state_of(record_in(whole.get("info"))), [*map(_info_and_parts, messages)]
        found = (turn for line, pair in enumerate(pairs, 1) for turn in opencode.turns(*pair, line, session))
        skipped["opencode"] = sum(opencode.not_understood(*pair) for pair in pairs)
    turns: list[TranscriptTurn] = []
    chars = 0
    for turn in found:
        turns.append(turn)
        if (chars := chars + len(turn.text)) > BATCH_CHARS:
            yield TurnBatch(turns, None)
            turns, chars = [], 0
    yield TurnBatch(turns, None, skipped)


def _info_and_parts(message: Record) -> tuple[Record, list[Record]]:
    return record_in(message.get("info")), records_in(message.get("parts"))


def _of_gemini(whole: Record, path: str) -> Iterator[TranscriptTurn]:
    session = TranscriptState("gemini")
    gemini.locate(path, session)
    for line, record in enumerate([whole, *records_in(whole.get("messages"))]):
        yield from gemini.turns(record, line, session)

"""The exports of ChatGPT and Claude, zipped or not, one conversation at a time."""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import IO, BinaryIO

from cortexd.agents.fields import Record, name_in, record_in, records_in, text_in
from cortexd.common.decoding import json_text
from cortexd.common.lazy_regex import regex
from cortexd.common.limits import MAX_RECORD_BYTES, MAX_TEXT_CHARS
from cortexd.formats.parsers import archives
from cortexd.formats.parsers.blocks import ParserProgress
from cortexd.text.outline import SkipFileError, too_large, unreadable
from cortexd.transcripts import authorship
from cortexd.transcripts.agent_logs import TurnBatch
from cortexd.transcripts.turns import BATCH_CHARS, TranscriptTurn, seconds_in, words_in
from cortexd.wire import Voice

_MEMBER = regex(r"(?:^|/)conversations(?:-\d+)?\.json$", re.IGNORECASE)
# Keys with the shape of their values: a schema or an API description may have the same keys.
_SIGNS = (
    [r'"chat_messages"\s*:\s*\[\s*[{\]]', r'"(?:uuid|sender)"\s*:\s*"'],
    [r'"mapping"\s*:\s*\{\s*"[^"]*"\s*:\s*\{', r'"parent"\s*:\s*["n]', r'"author"\s*:\s*\{[^}]*"role"\s*:\s*"'],
)
_SNIFFED_BYTES = 256 * 1024
_READ_CHARS = 2**20
_BETWEEN_ITEMS = regex(r"[\s,\[\]\0\x1a\ufeff]*")
_CITATION = regex("\ue200[^\ue201]{0,1000}\ue201|[\ue200-\ue206]|【[^】]{0,40}†[^】]{0,200}】")
_VOICES: dict[str, Voice] = {"user": "user", "human": "user", "assistant": "agent"}

_Message = tuple[str, str, object, object]
"""A message's author, text, id and time."""


def is_export(file: BinaryIO) -> bool:
    """Whether a .json file is a chat export. It goes by content, since users rename these."""
    head = file.read(_SNIFFED_BYTES)
    text = head.decode(json.detect_encoding(head), "ignore")
    return any(all(re.search(sign, text) for sign in signs) for signs in _SIGNS)


def _conversations(stream: IO[bytes]) -> Iterator[Record]:
    """The items of an array that need not fit into memory."""
    text, decoder, buffer, at = json_text(stream), json.JSONDecoder(strict=False), "", 0
    while True:
        at = between.end() if (between := _BETWEEN_ITEMS.match(buffer, at)) else at
        try:
            item, at = decoder.raw_decode(buffer, at)
            yield record_in(item)
        except json.JSONDecodeError as error:
            if len(buffer) - at > 2 * MAX_RECORD_BYTES:
                limit = f"{2 * MAX_RECORD_BYTES // 2**20} MB"
                raise too_large(f"a conversation in it is broken, or over {limit}") from error
            if not (more := text.read(max(_READ_CHARS, len(buffer) - at))):
                if at < len(buffer):
                    raise unreadable("it is cut short or broken; the conversations before that were read") from error
                return
            buffer, at = buffer[at:] + more, 0


def _branch(nodes: dict[str, Record], last: object, parent: str) -> list[Record]:
    """The conversation as it was last shown, without the turns that an edit or a retry replaced."""
    branch, left = [], dict(nodes)
    while (node := left.pop(text_in(last), None)) is not None:
        branch.append(node)
        last = node.get(parent)
    return branch[::-1]


def _of_chatgpt(conversation: Record) -> Iterator[_Message]:
    nodes = {key: {"id": key, **record_in(node)} for key, node in record_in(conversation["mapping"]).items()}
    for node in _branch(nodes, conversation.get("current_node"), "parent") or nodes.values():
        message = record_in(node.get("message"))
        is_hidden = record_in(message.get("metadata")).get("is_visually_hidden_from_conversation")
        if not is_hidden and message.get("recipient") in (None, "all"):  # anything else goes to a tool
            text = _CITATION.sub("", words_in(record_in(message.get("content")).get("parts")))
            yield text_in(record_in(message.get("author")).get("role")), text, node["id"], message.get("create_time")


def _of_claude(conversation: Record) -> Iterator[_Message]:
    messages = records_in(conversation["chat_messages"])
    by_id = {text_in(message.get("uuid")): message for message in messages}
    if messages[1:] and text_in(messages[1].get("parent_message_uuid")):
        newest = max(reversed(messages), key=lambda message: text_in(message.get("created_at")))
        last = conversation.get("current_leaf_message_uuid") or newest.get("uuid")
        branch = _branch(by_id, last, "parent_message_uuid")
        messages = branch if len(branch) > 1 else messages
    for message in messages:
        text = words_in(message.get("content") or message.get("text"))
        yield text_in(message.get("sender")), text, message.get("uuid"), message.get("created_at")


def _turns(conversation: Record) -> Iterator[TranscriptTurn]:
    messages = _of_chatgpt(conversation) if "mapping" in conversation else _of_claude(conversation)
    item_id = name_in(conversation.get("conversation_id") or conversation.get("id") or conversation.get("uuid"))
    title = text_in(conversation.get("title") or conversation.get("name"))[:1000]
    around = seconds_in(conversation.get("create_time") or conversation.get("created_at"))
    spoken = (message for message in messages if message[0] in _VOICES and message[1].strip())
    for number, (who, text, message_id, time) in enumerate(spoken, 1):
        around = (said_at := seconds_in(time)) or around
        identity = name_in(message_id) or f"{item_id} {number}"
        whole = authorship.Part(_VOICES[who], text[:MAX_TEXT_CHARS])
        for voice, words in authorship.parts_of(*whole) if whole.voice == "user" else [whole]:
            yield TranscriptTurn(voice, words, identity, number, said_at, around, item_id, title=title)


def _batches(stream: IO[bytes], step: Callable[[int], ParserProgress]) -> Iterator[TurnBatch | ParserProgress]:
    turns: list[TranscriptTurn] = []
    chars = strangers = 0
    try:
        for conversation in _conversations(stream):
            if "mapping" not in conversation and "chat_messages" not in conversation:
                strangers += 1
                continue
            for turn in _turns(conversation):
                turns.append(turn)
                if (chars := chars + len(turn.text)) > BATCH_CHARS:
                    yield from (step(stream.tell()), TurnBatch(turns, None))
                    turns, chars = [], 0
    except SkipFileError:
        yield TurnBatch(turns, None)
        raise
    yield TurnBatch(turns, None)
    if strangers:
        raise unreadable(f"{strangers:,} of its entries are in neither ChatGPT's nor Claude's format")


def parse(file: BinaryIO, is_zip: bool) -> Iterator[TurnBatch | ParserProgress]:
    if not is_zip:
        size = os.fstat(file.fileno()).st_size
        yield from _batches(file, lambda done: ParserProgress(done // 1024, size // 1024))
        return
    with archives.opened(file) as archive:
        sizes = {info.filename: info.file_size for info in archive.infolist() if _MEMBER.search(info.filename)}
        if not sizes:
            raise SkipFileError("an archive without the conversations.json of a ChatGPT or Claude export; unpack it")
        before, total = 0, sum(sizes.values())
        for name in sorted(sizes):
            with archives.member(archive, name) as stream:
                yield from _batches(stream, lambda done: ParserProgress((before + done) // 1024, total // 1024))  # noqa: B023
            before += sizes[name]

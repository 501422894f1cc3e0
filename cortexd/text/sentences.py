"""The sentences that a speaker says in their own voice: no code, quotation, example or pasted output."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from cortexd.common.lazy_regex import regex
from cortexd.text.chunking import MAX_PASSAGE_CHARS

QUOTED = "\ue000"
"""Stands for each character inside quotation marks or backticks."""

_LONGEST_CHARS = 400
_FENCE = regex(r"[ \t]*(```|~~~)")
_OPENING_TAG = regex(r"[ \t]*<([a-zA-Z][\w-]{2,40})(?:\s[^<>]*)?>")
_NOT_PROSE = regex(r"(?: {4}|\t)(?!\s*(?:[-*+•]|\d+[.)]) )|\s*(?:[>|#$%]|//|/\*|--\s|[\[\d][\d\-/:.,TZ \]]{7})")
_LIST_ITEM = regex(r"\s*(?:[-*+•]|\d+[.)])\s+")
_QUOTATION = regex(r"""`[^`]{1,300}`|"[^"]{1,1000}"|“[^”]{1,1000}”|(?<!\w)'\w(?:[^']|'(?=\w)){0,300}'(?!\w)""")
_SENTENCE_END = regex(r"""(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]++["”')]?(?=\s)|[。！？]++""")
_INTRODUCES_OTHER_WORDS = regex(
    r"\b(?:says?|said|wrote|reads|states?|quot\w+|according|examples?|samples?|options?|alternatives?|ideas?"
    r"|suggest\w*|propos\w+|drafts?|templates?|translate|rewrite|proofread|summari[sz]e|output|logs?|errors?"
    r"|messages?|e-?mail|article|post|blog|readme|docs|guide|comments?|text|sentences?|found this|pasted?"
    r"|myths?|advice|their|could|might|would|if)\b[^:]{0,80}:$"
)
_OPENS_A_FICTION = regex(
    r"(?:(?:now|so|ok|just),? )?(?:suppose|imagine|pretend|hypothetical"
    r"|let's (?:say|assume|pretend|imagine)|say we|assume|what if)"
)
_TAKES_IT_BACK = regex(
    r"\W*(?:(?:oh|no|wait|actually|ok|well|lol)\W+)*(?:(?:i'm |just )?(?:kidding|joking)|jk\b|scratch that|never ?mind"
    r"|ignore that|forget (?:that|it)|not really|or (?:maybe )?not\b|yeah,? right|said no one|at least,? that's what"
    r"|that's what \w+(?: \w+){0,3} (?:says?|said)|but (?:then )?(?:we|i) (?:changed|reverted))"
)


@dataclass(frozen=True)
class Sentence:
    text: str
    shape: str
    """`text` in lower case and at the same offsets, with quotations blanked so that no cue is read there."""
    passage: str
    following: str = ""
    """The next sentence of its paragraph."""


def sentences(text: str) -> Iterator[Sentence]:
    is_borrowed = False
    for paragraph in _paragraphs(text):
        if is_borrowed:  # the paragraph after "The guide says:"
            is_borrowed = False
            continue
        lines = list(_unwrapped(paragraph))
        whole, at = "\n".join(lines), 0
        for (said, shape), (next_said, next_shape) in pairwise([*chain.from_iterable(map(_split, lines)), ("", "")]):
            at = whole.find(said, at)
            if _INTRODUCES_OTHER_WORDS.search(shape[-_LONGEST_CHARS:]) or _OPENS_A_FICTION.match(shape):
                is_borrowed = not next_said and shape.endswith(":") and paragraph[-1] != ""
                break
            if len(said) <= _LONGEST_CHARS and not _TAKES_IT_BACK.match(next_shape):
                yield Sentence(said, shape, _around(whole, at + len(said) // 2), next_said[:_LONGEST_CHARS])


def _paragraphs(text: str) -> Iterator[list[str]]:
    """The lines of each paragraph. One that is followed by code or a quotation ends with an empty line."""
    lines: list[str] = []
    closing = None
    for line in text.split("\n"):
        is_other = closing is not None or bool(_NOT_PROSE.match(line))
        if closing:
            closing = None if closing in line else closing
        elif fence := _FENCE.match(line):
            is_other, closing = True, None if fence[1] in line[fence.end() :] else fence[1]
        elif tag := _OPENING_TAG.match(line):  # what an agent's program adds, such as <system-reminder>
            is_other, closing = True, None if f"</{tag[1]}>" in line else f"</{tag[1]}>"
        if line.strip() and not is_other:
            lines.append(line)
        elif lines:
            yield [*lines, ""] if is_other else lines
            lines = []
    if lines:
        yield lines


def _unwrapped(paragraph: list[str]) -> Iterator[str]:
    """Joins the lines that an editor wrapped, and keeps apart those that a person ended."""
    parts: list[str] = []
    for line in filter(None, paragraph):
        item = _LIST_ITEM.match(line)
        words = " ".join(line[item.end() if item else 0 :].replace("**", "").rstrip("\\").split())
        if parts and (item or len(parts[-1]) < 60 or not words[:1].islower()):
            yield " ".join(parts)
            parts = []
        parts.append(words)
    yield " ".join(parts)


def _split(line: str) -> Iterator[tuple[str, str]]:
    plain = line.replace("’", "'")
    blanked = _QUOTATION.sub(lambda match: match[0][0] + QUOTED * (len(match[0]) - 2) + match[0][-1], plain)
    shape = blanked.lower() if blanked.isascii() else "".join(character.lower()[0] for character in blanked)
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(shape)), len(shape)]:
        if line[start:end].strip():
            yield line[start:end].strip(), shape[start:end].strip()
        start = end


def _around(paragraph: str, middle: int) -> str:
    start = max(0, min(middle - MAX_PASSAGE_CHARS // 2, len(paragraph) - MAX_PASSAGE_CHARS))
    return paragraph[start : start + MAX_PASSAGE_CHARS].strip()

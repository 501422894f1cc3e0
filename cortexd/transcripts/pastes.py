"""Finds what was pasted into a prompt: by the words that introduce it, by its marks, or by its layout. No I/O.

Nothing marks where a paste ends, so one that is introduced runs to the end. In doubt, text is not the person's.
"""

import re
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.text.chunking import Span, merged
from cortexd.text.requests import is_a_request

_TYPED_CODE_CHARS = 200
_LEAD_IN_CHARS = 300
_LONGEST_TYPED_CHARS = 2500
_MIN_OUTPUT_LINES = 3

_FENCED = regex(r'^[ \t]*(```|~~~|""")[^\n]*\n(?:.*?^[ \t]*\1[^\n]*|.*)', re.MULTILINE | re.DOTALL)
_QUOTED = regex(r"(?:^[ \t]*>[^\n]*\n?)+", re.MULTILINE)
_PARAGRAPH = regex(r"\S(?:[^\n]|\n(?![ \t]*\n))*")
_LIST_ITEM = regex(r"\s*(?:[-*+•]|\d+[.)])\s")

_SOURCES = (
    r"issue|ticket|e-?mail|mail|message|post|blog|article|comment|review|feedback|report|thread|readme|docs?|document\w*"
    r"|guide|tutorial|spec|text|paragraph|excerpt|snippet|page|letter|newsletter|transcript|chat|logs?|output|answer|reply"
    r"|response|plan|proposal|draft|prompt|advice|suggestion|changelog|announcement|complaint|request|description|finding"
)
_NAMES_A_SOURCE = regex(
    rf"\b(?:this|these|that|following|below|attached|here(?:'s| is| are)|their|his|her|pasted?|pasting)\b"
    rf"(?: [\w'-]+){{0,3}}? (?:{_SOURCES})s?\b|\b(?:{_SOURCES})s? (?:below|from|by|i (?:got|found|received))\b"
    r"|\b(?:wrote|writes|says|said|sent|posted|replied|reported|forward(?:ed|ing)?|fwd|fyi|according to)\b"
    r"|\b(?:found|got|received|read|saw|summari[sz]e|translate|proofread|triage|rewrite|reply to|think (?:of|about))"
    r" (?:this|these|the following)\b",
    re.IGNORECASE,
)
_CLAIMS_IT = regex(
    r"\b(?:remember|from now on|going forward|keep in mind|(?:my|our) (?:\w+ )?(?:rules?|conventions?|preferences?"
    r"|decisions?|thoughts|notes|answers|feedback|plan|standards?|guidelines)|(?:ground|house|few|some|new) rules"
    r"|(?:we|i) (?:\w+ )?(?:decided|agreed)|(?:as|like) (?:i|we) said)\b",
    re.IGNORECASE,
)
_GIVES_AN_OPINION = regex(r"\b(?:i|we)(?:'d| would)? (?:like|prefer|think|want)\b", re.IGNORECASE)
_REFERS_BACK = regex(
    rf"\b(?:the above|above (?:{_SOURCES})|(?:{_SOURCES}) above|(?:summari[sz]e|translate|proofread|triage|reply to"
    r"|answer) (?:this|that|it|them)\b|think (?:of|about) (?:this|that|it)\W*$|(?:this"
    rf"|that) (?:{_SOURCES})\b)|^\W*(?:any )?thoughts\W*$",
    re.IGNORECASE,
)
_COLON = regex(r":(?=\s)|：")
_STARTS_A_DOCUMENT = regex(
    r"^(?:(?:From|To|Subject|Date|Sent|Cc|Title|Author): [^\n]*\n){2}|^-+ ?(?:Forwarded|Original) [Mm]essage"
    r"|^On [^\n]{5,100} wrote:$|^#{1,4} \S[^\n]*\n(?=(?:[^\n]*\n){0,200}?#{1,4} \S)"
    r"|^(?:Hi|Hello|Hey|Dear)\b[^\n]{0,40}\n(?=(?:[^\n]*\n){1,200}?(?:\w+ )?(?i:thanks|regards|cheers|best"
    r"|sincerely),?\n+\w)",
    re.MULTILINE,
)
_TITLE = regex(r"#{1,4} [^\n]+|\**[A-Z][^\n]{3,90}[^\s.!?:,;]")
_OUTPUT = regex(
    r"\s*(?:[$❯›⎿●⏺✓✗×│├└╭╰]|\[[^\]\n]{1,40}\]|\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d|at \S+|File \"|Traceback"
    r"|---|===|\+\+\+|@@"
    r"|(?:E|ok|FAIL\w*|PASS\w*|npm \w+!?)\s{2}|(?i:\w*error|warn\w*|fatal|info|debug|remote|panic)\b[:\[ ])"
    r"|(?: {4}|\t)(?!\s*(?:[-*+•]|\d+[.)])\s)|\S+\.\w{1,5}[:(]\d|.*[{};]\s*$"
)


def runs(text: str, by_layout: bool) -> Iterator[tuple[bool, str]]:
    """All of the text in order, each run with whether it was pasted."""
    marked = [match.span() for match in _QUOTED.finditer(text)]
    fences = [match.span() for match in _FENCED.finditer(text)]
    marked += [(start, end) for start, end in fences if end - start > _TYPED_CODE_CHARS or text[start] == '"']
    prose = _blanked(text, [*marked, *fences])
    found = [*marked, *_introduced(prose), *_output(prose), *(_laid_out(prose) if by_layout else ())]
    done = 0
    for start, end in sorted(found):
        if end > done:
            yield from [(False, text[done:start])] if text[done:start].strip() else [(True, text[done:start])]
            yield True, text[max(start, done) : end]
            done = end
    yield False, text[done:]


def _blanked(text: str, spans: list[Span]) -> str:
    """`text` with NUL for each character of the spans, so that nothing is matched there."""
    pieces, done = [], 0
    for start, end in merged(spans):
        pieces += [text[done:start], re.sub(r"[^\n]", "\0", text[start:end])]
        done = end
    return "".join([*pieces, text[done:]])


def _introduced(text: str) -> Iterator[Span]:
    paragraphs = list(_PARAGRAPH.finditer(text))
    for number, paragraph in enumerate(paragraphs[:20]):
        words, following = paragraph[0][:_LEAD_IN_CHARS], paragraphs[number + 1 :]
        ends = [colon.end() for colon in _COLON.finditer(words)]
        if number == 0:  # "Summarize this post", and the post
            ends += [len(words.partition("\n")[0]), *[len(words)] * (len(words) < _LEAD_IN_CHARS)]
        for end in ends:
            if _introduces(words[:end], text[paragraph.start() + end :][:_LONGEST_TYPED_CHARS], len(following)):
                yield paragraph.start() + end, len(text)
                return
    last = paragraphs[-1] if len(paragraphs) > 2 or len(text) > _LEAD_IN_CHARS else None
    if last and len(last[0]) < _LEAD_IN_CHARS and _REFERS_BACK.search(last[0]):
        yield 0, last.start()


def _introduces(before: str, after: str, paragraphs_after: int) -> bool:
    body, has_colon = after.strip(), before.rstrip().endswith((":", "："))
    lead_in = re.split(r"\n|(?<=[.!?]) (?=\w)", before.strip())[-1] if has_colon else before
    if not body or body[0] == "\0" or _CLAIMS_IT.search(lead_in):  # a paste with marks ends where they do
        return False
    if _NAMES_A_SOURCE.search(lead_in):
        return has_colon or paragraphs_after > 1 or len(body) > _TYPED_CODE_CHARS
    # In any language: a line that ends in a colon, and then paragraphs of prose.
    is_prose = not _LIST_ITEM.match(body) and (paragraphs_after > 1 or len(body) > _LEAD_IN_CHARS)
    return has_colon and is_prose and not _GIVES_AN_OPINION.search(lead_in) and after.lstrip(" \t\\").startswith("\n")


def _output(text: str) -> Iterator[Span]:
    """The span from the first line that a program printed to the last, if there are several."""
    lines = [line.span() for line in re.finditer(r"[^\n]+", text) if line[0].strip() and _OUTPUT.match(line[0][:500])]
    if len(lines) >= _MIN_OUTPUT_LINES:
        yield lines[0][0], lines[-1][1]


def _laid_out(text: str) -> Iterator[Span]:
    """The spans that are laid out as a letter or an article, or are longer than anybody types."""
    if start := _STARTS_A_DOCUMENT.search(text[: 10 * _LONGEST_TYPED_CHARS]):
        yield start.start(), len(text)
    paragraphs = list(_PARAGRAPH.finditer(text.replace("\0", " ")))
    for number, paragraph in enumerate(paragraphs[:2]):
        is_title = _TITLE.fullmatch(first := paragraph[0]) and not (is_a_request(first) or _CLAIMS_IT.search(first))
        rest = paragraphs[number + 1 :]
        if is_title and len(rest) > 1 and any(len(other[0]) > 100 and other[0][0].isupper() for other in rest):
            yield paragraph.start(), len(text)
    if sum(len(paragraph[0]) for paragraph in paragraphs) > _LONGEST_TYPED_CHARS:
        yield paragraphs[0].end() * (len(paragraphs[0][0]) < _LEAD_IN_CHARS), len(text)

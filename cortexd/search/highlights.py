"""Where a passage holds the words of a query, by the keyword index's own rules."""

import re
from collections.abc import Iterator, Sequence

from cortexd.common.lazy_regex import regex
from cortexd.search.exact import as_whole_word
from cortexd.search.query import Query
from cortexd.search.stemming import stems, words_by_stem
from cortexd.text.chunking import Span, merged
from cortexd.text.spelling import folded
from cortexd.text.words import STOP_WORDS, UNSPACED, camel_case_parts

_WORD = regex(rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670])+")


def highlights(query: Query, texts: Sequence[str]) -> list[list[list[int]]]:
    """For each text, the start and end of each match. They are in order, and never touch."""
    parts = [part for parts in query.compounds.values() for part in parts.lower().split() if part not in STOP_WORDS]
    wanted = set(stems([*query.words, *parts]))
    spans = [list(_words(text)) for text in texts]
    words = {folded(text[start:end]) for text, its_spans in zip(texts, spans, strict=True) for start, end in its_spans}
    matching = {word for stem, alike in words_by_stem(list(words)).items() if stem in wanted for word in alike}
    literals = [*query.literals, *("".join(phrase.split()) for phrase in query.phrases)]
    patterns = [re.compile(as_whole_word(literal), re.IGNORECASE) for literal in literals]
    found = []
    for text, its_spans in zip(texts, spans, strict=True):
        matches = [(start, end) for start, end in its_spans if folded(text[start:end]) in matching]
        matches += (match.span() for pattern in patterns for match in pattern.finditer(text))
        found.append([list(span) for span in merged(matches)])
    return found


def _words(text: str) -> Iterator[Span]:
    """Each word, and each part of one in camelCase."""
    for found in _WORD.finditer(text):
        yield found.span()
        start = found.start()
        for part in " ".join(camel_case_parts(found[0]) if found[0].isascii() else ()).split():
            yield start, start + len(part)
            start += len(part)

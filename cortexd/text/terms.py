"""The telling words of a sentence in any script, so that two wordings of one thing can be compared. No I/O."""

import re
import unicodedata
from functools import lru_cache

from cortexd.common.lazy_regex import regex
from cortexd.text.words import STOP_WORDS, UNSPACED

Terms = frozenset[str]

_TOKEN = regex(rf"([{UNSPACED}]+)|(?:(?![{UNSPACED}])[^\W_]|[\u0900-\u0dff])+")
_IN_PAIRS = regex(f"[{UNSPACED}]")
_PARTICLES = regex(
    r"[請请的了吧嗎吗呢啊]|[幫帮麻]?[我你煩烦]們?|[這这那][個个]|一下|ください|ましょう|[をはがにのもと]"
)
_EXTENSION = regex(r"(?<=\w)\.(?:md|txt|rst)\b")
_STEM_CHARS = 6
_FILLERS = STOP_WORDS | frozenset(
    """actually again all also always don each ever every first here just let lets make never no not now ok okay once
    only please pls really should some sure thanks too up well yeah yes must need needs want remember forget ensure
    bitte der die das den dem ein eine einen und auch mal du mit zu fur im immer nicht aus jede jedem jeden jeder
    cada chaque el la los las un una por favor de del y que en con siempre tambien
    le les du des et une il te plait aussi toujours pour avec o os um uma com per
    и в на с не пожалуйста всегда тоже""".split()
)
_NEGATION = regex(
    r"\b(?:never|not|no(?![,.!]|$)|don'?t|dont|doesn'?t|can'?t|cannot|shouldn'?t|mustn'?t|stop|avoid|without"
    r"|nicht|nie|niemals|kein\w*|ohne|nunca|jam[aá]s|sin|não|pas|jamais|sans|non|niet|nooit|не|нельзя|никогда|без)\b"
    r"|不要|不用|不能|不准|[別别勿]|禁止|ないで|しない|지 ?마"
)


def stem(word: str) -> str:
    """A crude stem, equal for the forms of an English word that people swap when they repeat themselves."""
    for ending in ("ies", "ing", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and word.isalpha() and not word.endswith("ss"):
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


@lru_cache(maxsize=8192)
def terms_of(text: str) -> Terms:
    """The starts of a text's words, which most languages inflect at the end. Without spaces, pairs of characters."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    found = set()
    for token in _TOKEN.finditer(_PARTICLES.sub(" ", _EXTENSION.sub("", unicodedata.normalize("NFC", plain)))):
        if run := token[1]:
            found |= {run[at : at + 2] for at in range(len(run) - 1)}
        elif token[0] not in _FILLERS:
            word = "use" if token[0] in ("using", "used", "uses") else stem(token[0])
            found.add(word[:_STEM_CHARS] if word.isalpha() else word)
    return frozenset(found)


def size_of(terms: Terms) -> float:
    """About how many words these terms are."""
    return sum(0.5 if _IN_PAIRS.match(term) else 1 for term in terms)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(re.sub(r"(?:don'?t|do not|never) forget", "", text.lower().replace("’", "'"))))


def share_of(part: Terms, whole: Terms) -> float:
    """How much of `part` stands in `whole`."""
    return size_of(part & whole) / size_of(part) if part else 0

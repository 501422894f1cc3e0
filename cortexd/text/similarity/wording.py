"""A passage's wording: its words in order, without what cannot change their sense.

Only differences that are listed here as harmless are taken out. So a number, a name or a negation always counts,
in any language and any letter case, without having to be recognised.
"""

import re
import unicodedata
from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.text.words import has_unspaced, spaced

NEGATIONS = frozenset("not no never none nor neither nobody nothing without hardly".split())

_CODE = regex(r"(^ *(?:```|~~~).*?(?:^ *(?:```|~~~)|\Z)|`[^`\n]+`)", re.DOTALL | re.MULTILINE)
_DECORATION = regex(r"^[ \t]*[-*•] +|(?<!\S)[—–](?!\S)|\*\*(?=\w)([^*\n]+)\*\*", re.MULTILINE)
_LEAD_IN = regex(
    r"\A(?P<speaker>(?:User|Assistant): )?(?:(?:fyi|btw|note|reminder|again|also|ok|okay|so|as a reminder|as i said"
    r"|for the record|remember|important|heads up|by the way)[,:] +|(?:please )?(?:note|remember) that +)+",
    re.IGNORECASE,
)
_THANKS = regex(r"(?<=[.!?,]) +(?:thanks|thank you|thx)[.!]*\s*\Z", re.IGNORECASE)
_PHRASES = {
    **dict.fromkeys(("has to", "have to", "needs to", "need to"), "must"),
    "in order to": "to",
    "prior to": "before",
    "e.g.": "for example",
}
_PHRASE = regex(rf"(?<!\S)(?:{'|'.join(map(re.escape, _PHRASES))})(?!\S)")
_QUOTES = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\u200b": "", "\ufeff": ""})
_PADDED = regex(r"""["']*(?P<word>.*?[\w)\]%?])["']*(?P<stop>[.,;:!…]*)["']*""")
_PLAIN = regex(r"[^\W\d_]+(?:['-][^\W\d_]+)*\??")
_FILLERS = frozenset("a an the that also always very please just really simply basically actually".split())
_NEED_THEIR_ARTICLE = frozenset(("few", "little"))
_IN_FULL = {
    **{f"{verb}n't": f"{verb} not" for verb in "do does did is are was were has have had should would could".split()},
    **{f"{who}'re": f"{who} are" for who in ("we", "you", "they")},
    **{f"{who}'ve": f"{who} have" for who in ("i", "we", "you", "they")},
    **{f"{who}'ll": f"{who} will" for who in ("i", "we", "you", "they", "it")},
    **{f"{who}'s": f"{who} is" for who in ("it", "that", "there")},
    **dict.fromkeys(("can't", "cannot"), "can not"),
    "won't": "will not",
    "mustn't": "must not",
    "i'm": "i am",
    "each": "every",
    "&": "and",
}


def words_of(text: str) -> list[str]:
    found: list[str] = []
    text = _THANKS.sub("", _LEAD_IN.sub(r"\g<speaker>", text))
    for number, part in enumerate(_CODE.split(unicodedata.normalize("NFC", text))):
        if number % 2 == 0:
            found += _prose(part.lstrip(".,;:!") if number else part)
        elif "\n" in part:
            found += lines_of_code(part)
        else:
            found += part.strip("`").split()
    return found


def lines_of_code(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _prose(text: str) -> Iterator[str]:
    text = _DECORATION.sub(r"\1", text if text.isascii() else text.translate(_QUOTES))
    text = _PHRASE.sub(lambda phrase: _PHRASES[phrase[0]], text)
    pieces = (spaced(text) if has_unspaced(text) else text).split()
    last, opens = "", True
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        padded = None if piece.isalnum() else _PADDED.fullmatch(piece)
        given, stop = (padded["word"], padded["stop"]) if padded else (piece, "")
        word = given.lower() if _has_free_case(given, last, opens=opens) else given
        is_filler = word in _FILLERS and not stop and following.lower() not in _NEED_THEIR_ARTICLE
        # "Not just X" is not "not X", and neither is "don't, use X" the same as "don't use X".
        if not is_filler or (last in NEGATIONS and word not in ("a", "an", "the")):
            spelled = _IN_FULL.get(word, word).split()
            yield from spelled
            last = spelled[-1]
            if stop and following and last in NEGATIONS:
                yield ","
        opens = bool(stop) or (opens and is_filler)


def _has_free_case(word: str, last: str, *, opens: bool) -> bool:
    """Whether a word's case means nothing. It does in flags, in MB and Mb, in `userId`, and in "plan A"."""
    if word.islower() or not _PLAIN.fullmatch(word) or word[0].islower():
        return False
    return not (last[-1:].isdigit() and len(word) <= 2 and not opens) and (len(word) > 1 or opens or word == "I")

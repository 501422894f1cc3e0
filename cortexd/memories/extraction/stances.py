"""What a statement is for and against, so that a repeat or a reversal of it can be told."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from cortexd.common.lazy_regex import regex
from cortexd.text.terms import stem

Terms = frozenset[str]

_HERE = regex(
    r"\b(?:from now on|from here on(?: out)?|going forward|in (?:the )?future|as a rule|by convention|everywhere"
    r"|(?:in|for|across|throughout) (?:this|our|the) (?:whole |entire )?(?:repo|repository|project|code ?base|team))\b"
)
_CUE = regex(
    r"\b(?:(?:decided|agreed|opted|chose)(?: (?:to|on|that|for))?"
    r"|(?:convention|rule|policy|standard|decision) (?:here )?(?:is|was)(?: to| that)?"
    r"|(?:convention|rule|decision):|(?:make|be) sure(?: to)?|remember to|(?:need|have|has|going) to|want you to"
    r"|(?:real |actual |root )*(?:issue|problem|bug|cause|culprit) (?:was|is|turned out to be)|turn(?:s|ed) out)(?!\w)"
)
_CHOICE = regex(
    r"\b(?:us(?:e|es|ing)|prefer|adopt|chosen?|picked|(?:go|going|went|gone|stick|sticking) with|stick to|opted for"
    r"|(?:settled|decided|agreed|standardi[sz]ed?) on|(?:switch|migrat|mov)(?:e|ed|ing)? to)\b(?! to\b)"
)
_AGAINST = regex(
    r"\b(?:never|don't|do not|must not|not to|to not|no longer|stop(?:ped)?|avoid|against"
    r"|drop(?:ped)?|mov\w+ (?:away from|off))\b"
)
_CHANGE = regex(r"\b(?:now|switch\w*|migrat\w+|mov(?:ed|ing)|replac\w+|dropped|ditched|no longer|stopped|any ?more)\b")
_ONE_FOR_ANOTHER = [
    regex(pattern)
    for pattern in (
        r"(?P<before>.*?)\b(?:switch|migrat|mov)\w* (?P<what>.*?)\bfrom (?P<old>.+?) to (?P<new>.+)",
        r"(?P<before>.*?)\b(?:switch|migrat|mov)\w* (?P<what>.*?)\bto (?P<new>.+?) from (?P<old>.+)",
        r"(?P<before>.*?)\b(?:used to|never|don't|do not) use (?P<old>.+?)(?:[,;]|,? but) (?:\w+ ){0,2}use (?P<new>.+)",
        r"(?P<before>.*?)\breplac\w+ (?P<old>.+?) (?:with|by) (?P<new>.+)",
        r"(?P<before>.*?)\b(?:drop|ditch)\w* (?P<old>.+?) (?:in favou?r of|for) (?P<new>.+)",
        r"(?P<before>.*?)\b(?:instead of|rather than) (?P<old>[^,]+), (?P<new>.+)(?<!\bplease)",
    )
]
_CONTRAST = regex(r",? (?:instead of|rather than|and (?:not|never)) |, (?:not|never) | \(not ")
_OVER = regex(r"\b(?:prefer|chosen?|picked|went with|opted for|settled on) .+?( over )")
_PREPOSITION = regex(r"\b(in|with|on|via|using|through|to|for|as|at|from|when|inside|within|across)\b|[,;]")
_MEANS = frozenset(["in", "with", "on", "via", "using", "through"])
_TERM = regex(r"[^\W_](?:[\w.+#/-]*[\w+#])?")
_EMPTY = frozenset(
    """a all also always an any anymore are be d each ever every finally generally have here i is it just let ll m must
    my now only our please re s should strongly team that the their this ve was we were will you your""".split()
)


@dataclass(frozen=True)
class Phrase:
    terms: tuple[str, ...]
    is_option: bool
    """Whether it names a thing that was chosen, as Redis does in "use Redis" and "keep sessions in Redis"."""


@dataclass(frozen=True)
class Stance:
    wanted: tuple[Phrase, ...]
    rejected: Terms
    topic: Terms
    """Where the rejection applies. Empty is everywhere."""
    is_change: bool

    @property
    def terms(self) -> list[str]:
        return [term for phrase in self.wanted for term in phrase.terms]

    @property
    def subject(self) -> Terms:
        """All its terms. Two statements that share none neither repeat nor reverse each other."""
        return self.rejected.union(self.terms)


def _phrases(text: str) -> list[Phrase]:
    pieces = _PREPOSITION.split(_CUE.sub(" ", _CHOICE.sub(", using ", text)))
    found = []
    for preposition, words in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        if terms := tuple(stem(word) for word in _TERM.findall(words) if word not in _EMPTY):
            found.append(Phrase(terms, preposition in _MEANS))
    return found


def _terms(phrases: list[Phrase]) -> Terms:
    return frozenset(term for phrase in phrases for term in phrase.terms)


@lru_cache(maxsize=4096)
def stance_of(title: str) -> Stance:
    text = _HERE.sub(" ", title.lower().replace("’", "'"))
    is_change = bool(_CHANGE.search(text))
    if sides := _sides(text):
        wanted, old = map(_phrases, sides)
        options = [phrase for phrase in wanted if phrase.is_option] or wanted[-1:]
        topic = _terms([*wanted, *old[1:]]) - _terms(options[:1])
        return Stance((*wanted, *old[1:]), _terms(old[:1]), topic, is_change)
    if against := _AGAINST.search(text):
        before, after = _phrases(text[: against.start()]), _phrases(text[against.end() :])
        return Stance((), _terms(after[:1]), _terms([*before, *after[1:]]), is_change)
    return Stance(tuple(_phrases(text)), frozenset(), frozenset(), is_change)


def _sides(text: str) -> tuple[str, str] | None:
    """What is wanted, and what it stands in for."""
    for pattern in _ONE_FOR_ANOTHER:
        if (match := pattern.fullmatch(text)) and not ("instead" in match[0] and _phrases(match["before"])):
            return f"{match['before']} {match.groupdict().get('what', '')} using {match['new']}", match["old"]
    contrast, over = _CONTRAST.search(text), _OVER.search(text)
    start, end = contrast.span() if contrast else over.span(1) if over else (0, 0)
    # "Never use X, not even in tests" wants nothing.
    return (text[:start], text[end:]) if end and not _AGAINST.search(text[:start]) else None


def repeats(new: Stance, old: Stance) -> bool:
    """Whether two statements say the same but for their cue: "use pnpm, not npm" repeats "always use pnpm"."""
    if not (new.wanted and old.wanted):
        return bool(new.rejected) and (new.wanted, new.rejected, new.topic) == (old.wanted, old.rejected, old.topic)
    if new.rejected and old.rejected and new.rejected != old.rejected:
        return False
    # Phrases may change places. Words within one may not: "lint before tests" is not "tests before lint".
    same_phrases = {phrase.terms for phrase in new.wanted} == {phrase.terms for phrase in old.wanted}
    same_options = _options(new) == _options(old) or not (_options(new) and _options(old))
    return new.terms == old.terms or (same_phrases and same_options and bool(_options(new)))


def _options(stance: Stance) -> set[tuple[str, ...]]:
    return {phrase.terms for phrase in stance.wanted if phrase.is_option}


def reverses(new: Stance, old: Stance) -> Literal["yes", "perhaps", "no"]:
    """Whether `new` reverses `old`: "perhaps" if it rejects the old choice for another use or in one place."""
    for phrase in old.wanted:
        terms = frozenset(phrase.terms)
        if new.rejected and (new.rejected == terms or (phrase.is_option and new.rejected < terms)):
            if new.wanted and set(new.terms) <= set(old.terms):
                continue
            topic = frozenset(old.terms) - terms
            is_same_ground = new.topic <= topic or (topic <= new.topic and (bool(topic) or new.is_change))
            return "yes" if is_same_ground else "perhaps"
    # Going back to what the old one had rejected.
    for phrase in new.wanted:
        if old.rejected == frozenset(phrase.terms) and new.rejected != old.rejected:
            return "yes" if frozenset(new.terms) - old.rejected == old.topic else "perhaps"
    return "no"

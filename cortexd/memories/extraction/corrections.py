"""Tells a plain correction: a sentence that sets the agent right, and says by its form that it holds from now on."""

import re

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction import clauses
from cortexd.memories.extraction.cues import WORK
from cortexd.memories.extraction.vocabulary import is_about_software, is_small_talk, may_be_about_software
from cortexd.text.go_aheads import is_a_go_ahead
from cortexd.text.sentences import Sentence
from cortexd.text.terms import size_of, terms_of

_LONGEST_CHARS = 240
_CLAUSE = r"(?:^|[,;:.] |[—–] ?| - |\b(?:but|and|so|because) )(?:(?:please|also|just|actually|ok|okay|yes|no|nope),? )*"
_NO = r"^(?:no+|nope|nah|wrong|that's (?:wrong|not right)|not (?:\S+ )?\S+)[,.:!—– -]*[,.:!—–-] *"
_DONT = r"(?:don'?t|do not)"
_HERE = r"(?:here|in (?:this|our) (?:repo|repository|project|code ?base|team)|any ?more|ever|again)\b"
_OCCASION = (
    r"(?:when(?:ever)? (?:you |we )?(?:\w+ing|creat|add|chang|writ|open|commit|push|touch|edit|run|mak|releas|updat)\w*"
    r"|(?:before|after) (?:you|we|every|each|any|\w+ing)|(?:every|each) (?:time|commit|pr|push|release|change))\b"
)
_AS_BEFORE = (
    r"(?:(?:i(?:'ve| have)? (?:already |just )?(?:told|asked)|how many times (?:do|must"
    r"|have) i (?:have to )?(?:tell|told))"
    r" you(?: before| already| \w+ times| twice)?(?: to | (?=not to )|[:,] | that )"
    r"|i said,? (?:to )?(?=use|run|don't|no |never)"
    r"|for the (?:\w+th|third|last) time[:,] |you forgot to (?=.* again\W*$))"
)
_TOOL = r"(?!(?:it|that|this|them|both|me|you|true|false)\b)[a-z`][^\s,]+"
_HENCEFORTH = r"(?:(?:for )?next time|from now on|(?:going|moving) forward|in (?:the )?future|as a rule)"
_NO_HABIT = r"(?!need|know|have|want|think|see|get|care|understand|seem|even|really|actually|currently|do (?:th|it))"

_STANDING = regex(
    "|".join(
        [
            # The user says that it should last.
            rf"{_CLAUSE}(?:remember(?= this| that|:)|keep in mind|bear in mind|note that|for future reference)\b",
            rf"{_CLAUSE}{_HENCEFORTH},? (?!i\b|we (?:can|might)|it\b|there\b|the \w+ will)",
            rf"{_CLAUSE}(?:{_DONT} )?{WORK}.* {_HENCEFORTH}\W*$",
            rf"{_CLAUSE}(?:let'?s )?(?:use|prefer) .*\b(?:as much as possible|whe(?:re|rever|never) (?:possible"
            r"|\w+ can)"
            r"|throughout|everywhere)\b",
            rf"{_CLAUSE}{_DONT} .*\b(?:in|for|to|on) (?:any |all )?future \w+",
            rf"(?:^|, |; |\. )(?:(?:we|you) (?:should |must )|we |make sure (?:we|you|to) )(?:always|never) {WORK}",
            rf"{_CLAUSE}remember to {WORK}.*\b{_OCCASION}|^\w+ {_HENCEFORTH}: ",
            r"^i (?:never want|(?:don'?t|do not) (?:ever )?want (?=any |to see ))(?!.*\b(?:changes?|edits?)\b)",
            r"^(?:again,? no \S+(?: \S+)?\W*$|no (?!need|problem|worries|thanks)(?:\w+ )?[\w-]+s,? (?:please"
            rf"|{_HERE}))",
            # It has gone wrong before.
            rf"{_CLAUSE}(?:(?:can you |could you )?(?:stop|quit)|(?:why do )?you keep) "
            r"(?!(?:every|any)thing|running (?:it|the \w+\W*$)|working|trying|going|looking)\w+ing\b",
            rf"{_CLAUSE}{_AS_BEFORE}(?=\S+ \S)",
            rf"\byou (?:didn'?t|did not|forgot to|never) .*(?:{_OCCASION}|again\b)",
            r"^only \w+ .*\bthis (?:repo|project)|^(?!\w+ (?:is|are|was)\b).*\bthis (?:repo\w*|project) only\b",
            r"\byou(?:'re| are) (?:not )?(?:meant|supposed) to\b",
            rf"(?<!why )\byou (?:can'?t|mustn'?t|must not|should(?:n'?t| not) ever) {WORK}",
            # It is how the project does things.
            rf"{_CLAUSE}we (?:{_DONT} {WORK} (?!th(?:at|is|em)\b|it\b)\S|only (?!need|have|want|got|see"
            r"|\w+ed\b)\w+ \S)",
            rf"{_CLAUSE}we {_NO_HABIT}(?!are|were|can|could|should|will|\w+ed\b)\w+ .*\b{_HERE}",
            r"\b(?:this|the|our) (?:repo|repository|project|code ?base|team) (?:only )?(?:uses|requires|follows"
            rf"|doesn'?t use)\b|{_CLAUSE}(?:this is|it's) an? \S+(?: \S+)? (?:repo|repository|project|code ?base)\b",
            rf"{_CLAUSE}{_DONT} use (?!the |a )|{_CLAUSE}{_DONT} {WORK} .*\b(?:{_HERE}|{_OCCASION}|unless)",
            rf"^(?!if\b).*?{_CLAUSE}{_DONT} {WORK} (?:(?!the |an? )(?:\S+ ){{0,2}}\w{{2,}}[^s\W]s\b|.* (?:by hand"
            r"|directly|without))",
            rf"{_CLAUSE}(?:use|run|prefer) (?!\d)\S+(?: \S+){{0,2}},? (?:not|never|instead of"
            r"|rather than) \S+(?: \S+)?\W*$",
            rf"{_NO}(?:we (?!are|were|can|could|should|need|want|have|do|\w+ed\b)\w+ \S|(?:use|run) (?!the |an? "
            r"|\d)\S\S)",
            rf"{_NO}.*\b(?:use[ds]?|run|with) \S+(?: \S+)?,? not (?!the |an? |that|this|\d)\S+(?: \S+)?\W*$",
            rf"{_NO}.*\b(?:(?:go|goes|live|lives|belong|belongs) (?:in|into|under)|always|never)\b",
            r"(?:make sure|ensure|\b(?:we|you) (?:\w+ )?(?:should|must|need to|have to"
            rf"|want to)(?! have))\b.*\b{_OCCASION}",
            rf"\b{_OCCASION}.*\b(?:make sure|(?:we|you) (?:\w+ )?(?:should|must|need to|have to|want to))\b",
            rf"{_CLAUSE}(?:we use|you should (?:use|be using)|it'?s) {_TOOL},? not {_TOOL}\W*$|^we use {_TOOL}\W*$",
            rf"{_CLAUSE}(?:this|our) (?:repo|repository|project) is {_TOOL}\W*$|^\w+s belong (?:in|under) \S",
            rf"{_CLAUSE}{_DONT} {WORK} .*\b(?:generated|vendored|in (?!the |these "
            rf"|those )(?:\w+ )?\w{{3,}}[^s\W]s\W*$)",
            # It tells the agent where something is, or how it is checked.
            r"^you can (?:\w+ )?(?:find .* (?:in|at|under) (?!/tmp)[`~.]*/\w|(?:check|verify) .* with `)",
            # The same in other languages.
            r"\b(?:ab (?:jetzt|sofort)|in zukunft|künftig|merke? dir|niemals|hör auf|de ahora en adelante|recuerda"
            r"|a partir de (?:ahora|agora)|deja de|désormais|dorénavant|à partir de maintenant|souviens-toi|arrête de"
            r"|d'ora in poi|ricorda|lembre-se|voortaan|запомни|впредь|отныне|перестань)\b",
            r"^(?:\S+ ){0,2}(?:\w+(?:e|ez|a)|bitte) (?:\S+ )?(?:immer(?! noch| wieder)|nie|siempre|toujours|sempre)\b",
            r"^(?:bitte |por favor,? )?(?:immer(?! noch| wieder| wenn)|nie|nunca|siempre(?! que)|всегда|никогда не) ",
            r"^(?:nein|no|non|não|нет),? (?:wir|hier|aquí|usamos|nous|on|ici|мы)\b|^n(?:e |')\w+ jamais\b",
            r"^no (?:uses|utilices) |(?:^|[，,])(?:不要使?用|我[們们][都是]?用) ?[a-z]|使わないで",
            r"以[後后](?![續续])|今[後后]|[從从][現现]在[開开]始|[記记]住|一律|不要再|永[遠远]不要|每次都要|これからは|必ず|앞으로|항상|절대",
        ]
    )
)
_ALSO_IN_SMALL_TALK = regex(
    r"remember that|in mind|note that|make sure|ensure|should|must|(?:need|have|want) to|we (?:always|never|only)"
)
_POINTS = regex(
    r"\b(?:it(?!'s)|them|those|these|that one|that(?=\W*$| to| in| for| when| again)|this(?! (?:repo"
    r"|project|code|team|for"
    r" next|is an? )))\b"
)
_PASSING = regex(r"\b(?:yet|worr(?:y|ies)|(?<!in )mind|bother|sorry)\b|暫時|暂时|先不要")
_OWN_LABEL = regex(rf"{clauses.FILLER.pattern}(?<=: )|(?:{clauses.LABEL.pattern})[^:]*: |\w+: ")
_LEAD_IN = regex(rf"{clauses.FILLER.pattern}(?:{_AS_BEFORE})?")
_ASKS_TO_NOTE = regex(r"\b(?:claude\.md|agents\.md|memory|instructions|skill)\b[^,.]{0,20} that (?=(?:\S+ ){3})")
"""Matches a request to write a rule down. That was for its day, and only the rule lasts."""
_FORBIDDING_NO = regex(r"\bno (?!(?:no|we|you|use|run|please|don'?t|do|stop|always|never|it'?s|this)\b)\w")
"""Matches the "no" of "no semicolons", which is the rule, and no lead-in."""
_TRAILER = regex(r"(?i)(?:[ ,]+(?:again|please|instead))*[ .,;!]*$")
_AFTERTHOUGHT = regex(r",? (?:because|since|otherwise) |, (?:we|they|it) (?=(?:\S+ ){5})")
_MIN_WORDS = 2
_CLEAR_WORDS = 5
"""From this many words on, a sentence names its subject even if it has an "it"."""


def _claim_of(shape: str, cue_end: int) -> str:
    """A sentence without the afterthought that may follow its point, and that may well be unsure."""
    afterthought = _AFTERTHOUGHT.search(shape, cue_end)
    return shape[: afterthought.start() if afterthought else None].replace("could you", "").replace("i said", "")


def _names_no_tool(sentence: Sentence, cue: str) -> bool:
    """Whether a form that could be about anything, such as "it's X, not Y", lacks a tool or names only a variable."""
    rest = re.sub(r"\b(?:repo|repository|project|code ?base)\b", "", sentence.text)
    needs_one = re.search(r"\bit'?s |this is an? |(?:repo|project) is ", cue)
    is_about_a_variable = re.search(r"\b(?:use|it'?s) (?:[a-z]+[A-Z]\w*|\w+_\w+)(?:,? not \w+)?\W*$", sentence.text)
    return bool(is_about_a_variable or (needs_one and not is_about_software(rest)))


def rule_in(sentence: Sentence) -> str:
    """A correction without the "no," or "I told you to" before it."""
    lead_in = _LEAD_IN.match(sentence.shape)
    start = lead_in.end() if lead_in else 0
    if noted := _ASKS_TO_NOTE.search(sentence.shape):
        start = noted.end()
    if denial := _FORBIDDING_NO.search(sentence.shape, max(0, start - 3)):
        start = min(start, denial.start())
    rule = _TRAILER.sub("", sentence.text[start:].strip())
    return re.sub(r"^not to ", "do not ", rule) or sentence.text


def is_a_correction(sentence: Sentence) -> bool:
    shape, size = sentence.shape, size_of(terms_of(sentence.text))
    if not (
        size + bool(_FORBIDDING_NO.search(shape)) >= _MIN_WORDS
        and len(shape) <= _LONGEST_CHARS
        and (cue := _STANDING.search(shape))
    ):
        return False
    is_a_question = shape.endswith(("?", "？")) and not re.search(r"keep|stop|make sure|many times", cue[0])
    is_unsure = is_a_question or clauses.DOUBT.search(_claim_of(shape, cue.end())) or _PASSING.search(shape)
    is_quoted = ": " in shape[: cue.start() + 2] and not _OWN_LABEL.match(shape)  # as in "Some blog: always use npm"
    is_vague = is_quoted or shape.endswith(":") or (size < _CLEAR_WORDS and _POINTS.search(shape))
    is_off_topic = (
        _names_no_tool(sentence, cue[0])
        or is_small_talk(sentence.text)
        or (_ALSO_IN_SMALL_TALK.search(cue[0]) and not may_be_about_software(sentence.text))
    )
    return not (
        is_unsure or is_vague or is_off_topic or any(map(is_a_go_ahead, re.split(r"[,:;] | and | then ", shape)))
    )

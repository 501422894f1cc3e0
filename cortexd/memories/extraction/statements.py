"""Tells whether a sentence states a convention, a decision or a finding."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction import clauses, cues, vocabulary
from cortexd.memories.extraction.changes_of_mind import is_a_retraction
from cortexd.memories.extraction.corrections import is_a_correction, rule_in
from cortexd.memories.extraction.permissions import is_permission
from cortexd.text.sentences import QUOTED, Sentence, sentences
from cortexd.wire import MemoryKind

_QUOTED_PROSE = regex(rf"""["“']{QUOTED}{{25,}}""")


@dataclass(frozen=True)
class ParsedStatement:
    kind: MemoryKind
    title: str
    rationale: str | None
    passage: str


def statements(text: str, *, by_the_user: bool = True) -> Iterator[ParsedStatement]:
    for sentence in sentences(text):
        statement = _read(sentence)
        if not statement and by_the_user and is_a_correction(sentence):
            statement = ParsedStatement("convention", rule_in(sentence), None, sentence.passage)
        if statement and not (is_permission(sentence.text) or is_a_retraction(sentence)):
            yield statement


def _end_of(pattern: re.Pattern[str], shape: str, start: int) -> int:
    match = pattern.match(shape, start)
    return match.end() if match else start


def _read(sentence: Sentence) -> ParsedStatement | None:
    shape = sentence.shape
    opening = _end_of(clauses.FILLER, shape, 0)
    if clauses.QUESTION.match(shape, opening):
        return None
    starts = [(opening, ""), *((cut.end(), cut[0]) for cut in clauses.CLAUSE_BREAK.finditer(shape, opening))]
    if ahead := clauses.REASON_AHEAD.match(shape, opening):
        starts.insert(0, (ahead.end(), "because"))
    for clause, joint in starts:
        start = _end_of(clauses.FILLER, shape, clause)
        # What stands before a colon may be a speaker or a source, as in "Some blog: always use tabs".
        if joint.strip() == ":" and not clauses.LABEL.fullmatch(shape, opening, clause - 2):
            continue
        if found := _cue_at(sentence, start):
            cue, cue_end = found
            ahead_text = sentence.text[opening : clause - len(joint)] if joint == ", so " else ""
            reason = sentence.text[slice(*ahead.span(1))] if ahead and joint == "because" else ahead_text
            return _stated(sentence, cue, start, cue_end, reason)
    return None


def _cue_at(sentence: Sentence, start: int) -> tuple[cues.Cue, int] | None:
    for at in dict.fromkeys([start, _end_of(clauses.SETTING, sentence.shape, start)]):
        for cue in cues.CUES:
            match = cue.pattern.match(sentence.shape, at)
            if match and _is_proven(cue.proof, f"{sentence.text[start:at]} {sentence.text[match.end() :]}"):
                return cue, match.end()
    return None


def _is_proven(proof: cues.SoftwareEvidence, rest: str) -> bool:
    if proof == "clear":
        return vocabulary.is_about_software(rest)
    return not vocabulary.is_small_talk(rest) and (proof == "none" or vocabulary.may_be_about_software(rest))


def _stated(sentence: Sentence, cue: cues.Cue, start: int, cue_end: int, reason_ahead: str) -> ParsedStatement | None:
    text, shape = sentence.text, sentence.shape
    reason = None if cue.kind == "finding" else clauses.REASON.search(shape, cue_end)
    end = reason.start() if reason else len(shape)
    # A reason may well say "would" or "if". The claim, and what leads up to it, may not.
    claim = shape[start if reason_ahead else 0 : end]
    condition = clauses.CONDITION.search(shape, 0, end if cue.kind != "convention" else cue_end)
    is_unsure = clauses.DOUBT.search(claim) or condition or clauses.UNREAL_CONDITION.search(claim)
    if is_unsure or _QUOTED_PROSE.match(shape, cue_end):
        return None
    rest = shape[cue_end:end]
    if shape.endswith(":") or clauses.POINTS_ELSEWHERE.match(rest.strip()) or not rest.strip(" .!"):
        return None
    rationale = text[reason.end() :] if reason else reason_ahead
    if not rationale and cue.kind != "finding" and (later := clauses.REASON_AFTERWARDS.match(sentence.following)):
        rationale = sentence.following[later.end() :]
    return ParsedStatement(cue.kind, _tidy(text[start:end]), _tidy(rationale) or None, sentence.passage)


def _tidy(text: str) -> str:
    text = text.strip(" .,;!")
    return text.removesuffix(")") if text.count(")") > text.count("(") else text

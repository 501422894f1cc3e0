"""Whether a known error and a new one are the same, as far as a fix goes.

Two messages must have the same wording. Values may differ, unless the fix names them, or supplies the one thing that
was lacking, or the message is only a symptom.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from cortexd.evolution.signatures.fix_text import FixText
from cortexd.evolution.signatures.messages import ErrorMessage, MessageToken, parse
from cortexd.evolution.signatures.missing import lack_the_same, lacks_a_name
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.evolution.signatures.vocabulary import RUN_WORDS, SMALL_WORDS

SAME = 1.0
OTHER_PLACE = 0.95
_SAME_CODE = 0.9
_OTHER_WORDING = 0.9
OTHER_NAME = 0.85
_PART_MATCHES = 0.9
"""A factor on the closeness of a match, for when one side has more messages."""

_IN_ANY_MESSAGE = SMALL_WORDS | frozenset("error errors failed failure fatal".split())
_KEYWORDS = frozenset("assert await const def for if in let new not return self this var".split())

_Swap = tuple[MessageToken, MessageToken]


@dataclass(frozen=True)
class ErrorMatch:
    closeness: float
    is_guess: bool
    """Whether a name differs, and nothing in the fix says that it may."""


def _key(token: MessageToken) -> str:
    return token.text if token.kind in ("word", "type") else "\0" + token.kind * (token.kind == "stop")


def _swaps(known: ErrorMessage, new: ErrorMessage, echoes: frozenset[str]) -> list[_Swap] | None:
    """The values that stand in the same places. None if the wording differs."""
    for ours, theirs in ((known.exception, new.exception), (known.program, new.program)):
        if ours and theirs and ours != theirs:
            return None
    old_tokens, new_tokens = known.tokens, new.tokens
    swaps: list[_Swap] = []
    shared = int(bool(known.exception and new.exception))
    aligner = SequenceMatcher(None, [*map(_key, old_tokens)], [*map(_key, new_tokens)], autojunk=False)
    for action, old_start, old_end, new_start, new_end in aligner.get_opcodes():
        old, other = old_tokens[old_start:old_end], new_tokens[new_start:new_end]
        if action == "equal":
            shared += sum(token.kind == "word" and token.text not in _IN_ANY_MESSAGE for token in old)
        elif action != "replace":
            is_first, is_last = old_start == new_start == 0, (old_end, new_end) == (len(old_tokens), len(new_tokens))
            if not _may_be_left_out(old or other, is_first=is_first, is_last=is_last):
                return None
            continue
        elif len(old) != len(other) or not all(_are_names(*pair, echoes) for pair in zip(old, other, strict=True)):
            return None
        swaps += (pair for pair in zip(old, other, strict=True) if pair[0].kind != "stop")
    return swaps if shared or known.tokens == new.tokens else None


def _may_be_left_out(tokens: tuple[MessageToken, ...], *, is_first: bool, is_last: bool) -> bool:
    """Whether tokens are a caller's prefix, an afterthought or filler, and so may differ."""
    if is_last and tokens[0].text == "[":  # the name of a linter's rule
        return True
    if (is_first and tokens[-1].text in (":", ",")) or (is_last and tokens[0].text in (":", ".")):
        return tokens[0].kind != "stop" or len(tokens) > 2 or tokens[-1].kind == "stop"
    return all(token.kind == "stop" or token.text in ("command", "the", "a", "an") for token in tokens)


def _are_names(old: MessageToken, new: MessageToken, echoes: frozenset[str]) -> bool:
    kinds = {old.kind, new.kind}
    if "stop" in kinds or kinds == {"type"} or ("number" in kinds and kinds & {"word", "type"}):
        return False
    if kinds == {"name", "type"}:  # a class in the place of a built-in type is another type
        return not re.match(r"[A-Z][a-z]", old.text if old.kind == "name" else new.text)
    if kinds == {"word", "type"}:
        return (old.may_be_name or new.may_be_name) and new.text in echoes
    if kinds == {"word"}:
        return (old.may_be_name and new.may_be_name) or (new.text in echoes and new.text not in SMALL_WORDS | RUN_WORDS)
    return True


def _is_equal(old: MessageToken, new: MessageToken) -> bool:
    """Whether two values are the same. A name may come with its qualifier or without."""
    one, other = (token.text.lower() if "word" in (old.kind, new.kind) else token.text for token in (old, new))
    is_qualified = old.kind != "number" and (one.endswith(f".{other}") or other.endswith(f".{one}"))
    return one == other or is_qualified


def _file_name(token: MessageToken) -> str:
    return os.path.basename(token.text.replace("\\", "/").rstrip("/"))


def _named_values(message: ErrorMessage, fix_text: FixText) -> Iterator[MessageToken]:
    return (token for token in message.values if token.kind != "word" and fix_text.named_in(token))


def _subject(message: ErrorMessage) -> MessageToken | None:
    return next((token for token in message.tokens if token.kind in ("name", "path")), None)


class _Comparison:
    def __init__(self, known: ErrorReport, fix_text: FixText, new: ErrorReport) -> None:
        self._known, self._fix_text, self._new = known, fix_text, new

    def of(self, known: ErrorMessage, new: ErrorMessage) -> ErrorMatch | None:
        if (swaps := _swaps(known, new, self._new.echoes) if _may_match(known, new) else None) is None:
            is_reworded = lack_the_same(known.text, new.text)
            is_reworded |= self._fix_text.fixes_any_instance and _end_alike(known.text, new.text)
            named = (token.text for token in _named_values(known, self._fix_text) if token.kind == "name")
            return ErrorMatch(_OTHER_WORDING, False) if is_reworded and all(one in new.text for one in named) else None
        if known.is_an_assertion and not known.has_values and self._are_other_lines():
            return None
        differing = [(old, other) for old, other in swaps if not _is_equal(old, other)]
        is_anchored = any(_named_values(known, self._fix_text))
        closeness = [self._closeness(old, other, known, is_anchored=is_anchored) for old, other in differing]
        if 0 in closeness or (OTHER_NAME in closeness and known.suggests != new.suggests and not is_anchored):
            return None
        return ErrorMatch(min(closeness, default=SAME), not is_anchored and OTHER_NAME in closeness)

    def _closeness(self, old: MessageToken, new: MessageToken, message: ErrorMessage, *, is_anchored: bool) -> float:
        fix_text, are_paths = self._fix_text, old.kind == new.kind == "path"
        if message.is_about_something_missing and _is_a_part(old.text, new.text):
            return OTHER_PLACE
        if named := fix_text.named_in(old):
            return OTHER_PLACE * (old.kind in ("path", "number") and named <= fix_text.named_in(new))
        if are_paths and _file_name(old) == _file_name(new):
            return OTHER_PLACE
        is_place = are_paths or old.kind == new.kind == "number"
        if message.is_a_symptom and not are_paths:
            may_carry_over = not (fix_text.is_learned or message.is_an_assertion)
            return _SAME_CODE * (may_carry_over and self._has_same_cause(old, new))
        if fix_text.fixes_any_instance:
            return OTHER_PLACE
        if fix_text.is_learned:
            is_incidental = not message.is_about_something_missing or (are_paths and old != _subject(message))
            return OTHER_PLACE * (is_place and is_incidental and not fix_text.edits)
        if message.is_about_data and not is_place:
            return 0
        if is_place and any(any(_named_values(parse(line), fix_text)) for line in self._known.lines):
            return OTHER_PLACE  # another line names the cause
        if message.is_about_something_missing and not is_anchored:
            names_another = "/" not in old.text and fix_text.names_another_thing(message)
            is_particular = names_another or fix_text.supplies_something(message)
            is_particular |= lacks_a_name(message) and not fix_text.speaks_of_any_name
            return OTHER_NAME * (_are_of_one_sort(old, new) and not is_particular)
        return OTHER_PLACE if is_place else OTHER_NAME * (is_anchored or not fix_text.supplies_by_name(message))

    def _are_other_lines(self) -> bool:
        sites = {" ".join(report.site.split()) for report in (self._known, self._new)}
        return len(sites) == 2 and "" not in sites

    def _has_same_cause(self, old: MessageToken, new: MessageToken) -> bool:
        """Whether two symptoms have one cause, going by the code that failed."""
        known, other = (set(re.findall(r"[a-z_]{2,}", report.site.lower())) for report in (self._known, self._new))
        is_akin = old.kind == "name" and old.text[:5] == new.text[:5]
        return is_akin or bool((known & other) - _KEYWORDS) or any(map(self._fix_text.mentions, other - _KEYWORDS))


def _end_alike(one: str, other: str) -> bool:
    """Whether two chains of causes, joined by colons, end in the same three."""
    ours, theirs = (text.split(": ")[-3:] for text in (one, other))
    return len(ours) == 3 and ours == theirs


def _is_a_part(one: str, other: str) -> bool:
    """Whether one name is a submodule of the other, as `react/jsx-runtime` is of `react`."""
    short, long = sorted((one, other), key=len)
    return short[:1].isalpha() and long.startswith((f"{short}.", f"{short}/", f"{short}::"))


def _are_of_one_sort(old: MessageToken, new: MessageToken) -> bool:
    """Whether two names are of one sort: a package is not a file, and a header is not a source."""
    endings = {os.path.splitext(token.text)[1] for token in (old, new) if token.kind == "path"} - {""}
    return (old.kind == "path") == (new.kind == "path") and len(endings) < 2


def match(known: ErrorReport, fix_text: FixText, new: ErrorReport) -> ErrorMatch | None:
    olds, news = [*map(parse, known.lines)], [*map(parse, new.lines)]
    comparison = _Comparison(known, fix_text, new)
    pairs = {
        (old_at, new_at): found
        for old_at, old in enumerate(olds)
        for new_at, other in enumerate(news)
        if (found := comparison.of(old, other))
    }
    if not pairs:
        return None
    old_left = set(range(len(olds))) - {old_at for old_at, _ in pairs}
    new_left = set(range(len(news))) - {new_at for _, new_at in pairs}
    anchored = {at for at, old in enumerate(olds) if any(_named_values(old, fix_text))}
    if anchored and anchored <= old_left:
        return None
    if old_left and new_left and not (fix_text.fixes_any_instance and 0 not in old_left):
        are_rivals = any(_look_alike(olds[old_at], news[new_at]) for old_at in old_left for new_at in new_left)
        if not anchored or (are_rivals and 0 in old_left):
            return None
    elif 0 in old_left and not (anchored or new.is_pasted):
        return None
    first = min(old_at for old_at, _ in pairs)
    best = max((found for (old_at, _), found in pairs.items() if old_at == first), key=lambda found: found.closeness)
    return ErrorMatch(best.closeness * (_PART_MATCHES if 0 in old_left | new_left else 1), best.is_guess)


def _may_match(one: ErrorMessage, other: ErrorMessage) -> bool:
    """A quick test by shared words, which saves aligning most pairs of messages."""
    return 2 * len(one.wording & other.wording) >= min(len(one.wording), len(other.wording))


def _look_alike(one: ErrorMessage, other: ErrorMessage) -> bool:
    return 2 * len(one.wording & other.wording) > len(one.wording | other.wording)


def has_same_wording(known: ErrorReport, new: ErrorReport) -> bool:
    return any(
        swaps is not None and all((old.kind == "path") == (other.kind == "path") for old, other in swaps)
        for swaps in (_swaps(parse(known.lines[0]), parse(line), new.echoes) for line in new.lines)
    )


def signature(report: ErrorReport) -> str:
    """A text that is equal for errors which differ only in where they happened."""
    first = parse(report.lines[0])
    words = (_file_name(one) if one.kind == "path" else one.text for one in first.tokens if one.kind != "stop")
    return " ".join([first.exception, *words]).strip() or report.lines[0]

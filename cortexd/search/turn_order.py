"""Orders the hits from conversations by the part that each played there. No I/O.

A question is mostly matched by the talk around its answer: the request, the agent's running commentary, a proposal that
the user then turned down. So a passage gains from a good match shortly before it, and for being of a kind that settles
something. `scripts/fit_turn_weights.py` fits the weights.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cortexd.common.lazy_regex import regex
from cortexd.search.arrays import Rows, Scores

GAINS = {"next": 0.42, "reply": 1.06, "ruling after": 0.74, "finding after": 0.59, "report after": 0.79, "topic": 0.45}
"""What is added to a passage's score, as shares of the scores around it."""
FACTORS = {
    "ruling": 0.15,
    "ruling asked for": 0.24,
    "finding": 0.06,
    "finding asked for": 0.14,
    "report": 0.06,
    "starts a turn": 0.16,
    "opens": 0.12,
    "commentary": 0.14,
    "output": 0.18,
    "second hand": 0.22,
    "long conversation": 0.11,
    "late": 0.19,
    "latest asked for": 0.2,
}
"""By how much each trait raises or lowers that sum."""
WEIGHTS = GAINS | FACTORS | {"crowding": 0.03}

LEADING = 30
"""How many of the best hits lend to the passages after them."""
_FADE_PER_PASSAGE = 0.9
_TYPICAL_CONVERSATION_CHARS = 12_000
_CROWDING_CHARS = 500
_COMMENTARY_CHARS = 250
_QUESTION_CHARS = 200
_REPLY_CHARS = 100

_RULES = regex(
    r"(?i)\b(?:let'?s|instead|keep|only|revert|remove|rather|we (?:should|don'?t|do not|want|need|are)|fine|no|not"
    r"|don'?t|go with|i (?:like|prefer|want))\b"
)
_LETS = regex(r"(?i)\blet'?s\b")
_FINDS = regex(
    r"(?i)\b(?:root cause|the (?:problem|issue|bug|fix|reason|cause) (?:is|was)|found (?:it|the (?:issue|problem|bug))"
    r"|see the (?:issue|problem)|because|caused by|this means|turns out)\b"
)
_ANNOUNCES = regex(r"(?i)\b(?:let me|let's|i'll|i need to|now (?:update|add|run|remove|create|fix))\b")
_LATEST = (
    r"now|still|current(?:ly)?|at the moment|these days|today|latest|end(?:ed)? up|in the end|final(?:ly)?|settled?"
)
_YES_OR_NO = r"(?:^|, )(?:do|does|did|is|are|can|will)\b"
_ASKS_FOR_THE_LATEST = regex(rf"(?i)\b(?:{_LATEST})\b")
_ASKS_FOR_A_RULING = regex(
    rf"(?i)\b(?:{_LATEST}|agreed?|decided?|decision|chose|should|(?:do|did|are) we)\b|{_YES_OR_NO}"
)
_ASKS_FOR_A_FINDING = regex(r"(?i)\b(?:why|cause|reason|wrong|fixed|happened|what was)\b")


class FoundTurn(NamedTuple):
    """A hit from a conversation. One without a speaker is a handoff or a remark, which repeats a turn."""

    key: int
    conversation: str
    position: int
    timestamp: int
    speaker: str | None
    text: str
    previous: int | None
    """The key of the passage before it."""
    starts_a_turn: bool
    ends_an_answer: bool
    conversation_chars: int


class TurnTraits(NamedTuple):
    """What the order follows from, with a row for each hit."""

    scores: Scores
    gains: Scores
    factors: Scores
    conversations: Rows
    lengths: Scores


def traits_of(question: str, turns: Sequence[FoundTurn], scores: Scores) -> TurnTraits:
    """`turns` come best first."""
    speakers, lengths = np.array([turn.speaker or "" for turn in turns]), np.array([len(turn.text) for turn in turns])
    by_user, by_agent = speakers == "user", speakers == "agent"
    is_ruling = np.array([one.speaker == "user" and _is_a_ruling(one.text) for one in turns])
    is_finding = np.array([bool(_FINDS.search(turn.text)) for turn in turns])
    announces = np.array([len(one.text) < _COMMENTARY_CHARS and bool(_ANNOUNCES.search(one.text)) for one in turns])
    starts, is_report = np.array([(turn.starts_a_turn, turn.ends_an_answer) for turn in turns], bool).T
    conversations = np.unique([turn.conversation for turn in turns], return_inverse=True)[1]
    positions, times, sizes = np.array([(one.position, one.timestamp, one.conversation_chars) for one in turns]).T
    ruling_asked, finding_asked = asks_for_a_ruling(question), bool(_ASKS_FOR_A_FINDING.search(question))

    score_of = dict(zip((turn.key for turn in turns), scores.tolist(), strict=True))
    from_previous = np.maximum(np.array([score_of.get(turn.previous or 0, 0.0) for turn in turns]) - scores, 0)
    asking = {turn.key for turn in turns if _asks(turn.text)}
    is_same = conversations[:, None] == conversations
    distances = positions[:, None] - positions[:LEADING]
    lends = is_same[:, :LEADING] & (distances > 0) & (speakers[:LEADING] != "")
    gaps = np.maximum(scores[:LEADING] - scores[:, None], 0) * lends
    from_before = (gaps * _FADE_PER_PASSAGE ** np.maximum(distances - 1, 0)).max(1)
    lateness = (times[:, None] > times[:LEADING]).mean(1)
    # A long turn has words enough to be found by, and is seldom just a reply.
    brevity = np.minimum(1, _REPLY_CHARS / lengths)
    gains = {
        "next": from_previous * ~by_user,
        "reply": from_previous * by_user * (is_ruling | np.array([one.previous in asking for one in turns])) * brevity,
        "ruling after": from_before * is_ruling * ruling_asked * brevity,
        "finding after": from_before * is_finding * finding_asked,
        "report after": from_before * is_report * starts,
        "topic": np.sort(np.where(is_same, scores, scores.min()))[:, -3:].mean(1),
    }
    factors = {
        "ruling": is_ruling,
        "ruling asked for": is_ruling * ruling_asked,
        "finding": is_finding,
        "finding asked for": is_finding * finding_asked,
        "report": is_report,
        "starts a turn": starts,
        "opens": np.array([bool(turn.speaker) and turn.previous is None for turn in turns]),
        "commentary": -1.0 * (by_agent & announces),
        "output": -1.0 * np.isin(speakers, ("tool", "pasted")),
        "second hand": -1.0 * (speakers == ""),
        "long conversation": -np.log((sizes + 1) / _TYPICAL_CONVERSATION_CHARS).clip(-2, 3) / 3 * (speakers != ""),
        "late": lateness,
        "latest asked for": lateness * bool(_ASKS_FOR_THE_LATEST.search(question)),
    }
    gained, scaled = (np.stack([one[name] for name in names], 1) for one, names in ((gains, GAINS), (factors, FACTORS)))
    return TurnTraits(scores, gained, scaled.astype(float), conversations, lengths.astype(float))


def asks_for_a_ruling(question: str) -> bool:
    return bool(_ASKS_FOR_A_RULING.search(question))


def needing_no_match(later: Iterable[FoundTurn], matching: Collection[int]) -> list[int]:
    """The user's replies and rulings that follow a match, such as "yes, the second"."""
    by_user = [turn for turn in later if turn.speaker == "user"]
    return [turn.key for turn in by_user if turn.previous in matching or _is_a_ruling(turn.text)]


def _asks(text: str) -> bool:
    return bool(re.search("[?？]", text[-_QUESTION_CHARS:]))


def _is_a_ruling(text: str) -> bool:
    """A turn may settle one thing with "let's", and go on to ask about the next."""
    return bool((_LETS if text.rstrip().endswith(("?", "？")) else _RULES).search(text))


def order_of(traits: TurnTraits, weights: Mapping[str, float] = WEIGHTS) -> Rows:
    """The places of the hits, best first. A conversation loses a little for each of its passages ahead."""
    values = traits.scores + traits.gains @ np.array([weights[name] for name in GAINS])
    values *= 1 + traits.factors @ np.array([weights[name] for name in FACTORS])
    order = np.argsort(-values, kind="stable")
    conversations = traits.conversations[order]
    ahead = np.tril(conversations[:, None] == conversations, -1) @ traits.lengths[order]
    order = order[np.argsort(-values[order] * (1 - weights["crowding"]) ** (ahead / _CROWDING_CHARS), kind="stable")]
    # The best match of all stays first: whoever quotes a turn wants that turn.
    is_second_hand = traits.factors[0, list(FACTORS).index("second hand")]
    return order if is_second_hand else np.append(0, order[order != 0])

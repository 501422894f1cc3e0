"""What a commit's message says in its author's own words, and whether another repeats it. No I/O."""

import re

from cortexd.common.lazy_regex import regex
from cortexd.text.chunking import PROSE_CUTS
from cortexd.text.outline import Outline, Reader, TextSection

_WHOLE_CHARS = 2000
_MAX_CHARS = 50_000
_MIN_WORDS_OF_A_REASON = 12
_MIN_CHARS_TO_REPEAT = 24

# Who signed, and the ids that tools add. A trailer that names a ticket stays.
_TRAILER = regex(r"(?mi)^[ \t]*(?:[\w-]+-by|cc|change-id): .*\n?|^[ \t]*\w+(?:-\w+)+: [0-9a-f-]{12,}[ \t]*$\n?")
_STOCK_LINE = regex(
    r"(?m)^(?:Squashed commit of the following:|commit [0-9a-f]{40,64}|(?:Author|Date|Merge): .*|-{5,}"
    r"|\(cherry picked from commit \w+\)|See merge request \S+|.{0,3}Generated with \[.*"
    r"|#? ?Conflicts:(?:\n+#?\t.*)*|# This is (?:a combination of|the 1st commit|the commit message) .*)$\n?"
)
_MERGE = regex(r"(?i)merged? (?:pull request|(?:remote-tracking )?branch|tag|commit|pr\b|\S+ into )")
_BUMP = regex(
    r"(?i)(?:(?:chore|build|ci|fix)(?:\([\w-]+\))?!?: *)?(?:"
    r"(?:bump|update|upgrade) \S+ (?:requirement )?from \S+ to \S+(?: in \S+)?|bump the \S+ group.*"
    r"|update (?:dependency|module) \S+ to v?\d\S*|lock file maintenance|version packages"
    r"|(?:(?:bump(?:ed)?|prepare|for|the|next|new|update|releas(?:e|ing)|version|to)\W+)*v?\d+\.\d[\w.+-]*"
    r"|bump(?:ed)? (?:the )?versions?|version bump|bump \S+ (?:version )?to v?\d\S*"
    r")\W*(?:\(#\d+\)|\[\w+ ci\])?\W*"
)
_BY_A_DEPENDENCY_BOT = regex(r"Bumps (?:\[|the \S+ group)|updated-dependencies:")
_BOT = regex(r"(?i)\[bot\]|\bbot\b|dependabot|renovate|github-actions|semantic-release|weblate")
_CODING_AGENT = regex(r"(?i)claude|codex|copilot|cursor|devin|gemini|jules|opencode")


def _outline(text: str) -> Outline:
    return Outline([TextSection(0, len(text), text.partition("\n")[0] if len(text) > _WHOLE_CHARS else "")])


COMMIT = Reader("commit/1", "commit", PROSE_CUTS, _outline, whole_up_to=_WHOLE_CHARS)


def own_words(message: str, author: str, *, is_merge: bool) -> str:
    """A message without what tools wrote into it. Empty for a bot, and for a merge or a bump that gives no reason."""
    if _BOT.search(author) and not _CODING_AGENT.search(author):
        return ""
    text = message[:_MAX_CHARS].replace("\r\n", "\n").strip()
    if "\n" in text:
        text = re.sub(r"(?m)^ {4}", "", text) if "Squashed commit of" in text else text
        text = re.sub(r"\n{3,}", "\n\n", _STOCK_LINE.sub("", _TRAILER.sub("", text))).strip()
    subject, _, body = text.partition("\n")
    if is_merge and _MERGE.match(subject):
        return text if len(body.split()) >= _MIN_WORDS_OF_A_REASON and not body.lstrip().startswith("* ") else ""
    is_a_bump = len(subject) < 200 and _BUMP.fullmatch(subject)
    return "" if is_a_bump and (not body or _BY_A_DEPENDENCY_BOT.search(body)) else text


def has_a_body(text: str) -> bool:
    return "\n" in text


def _lines(text: str) -> set[str]:
    return {re.sub(r" \(#\d+\)$", "", line.strip(" \t*-")) for line in text.split("\n")} - {""}


def are_repeats(one: str, other: str) -> bool:
    """Whether one of two messages holds all of the other, as a squash or a cherry-pick does."""
    shorter, longer = sorted((one, other), key=len)
    if len(shorter) < _MIN_CHARS_TO_REPEAT:
        return shorter == longer
    return shorter[: _MIN_CHARS_TO_REPEAT // 2] in longer and _lines(shorter) <= _lines(longer)

"""Who said what in a conversation, and whether the user agreed with the agent."""

from collections.abc import Iterator

from cortexd.common.lazy_regex import regex
from cortexd.wire import Speaker, Turn

_NAMED_SPEAKER = regex(
    r"(?i)\*{0,2}(?:(?P<user>user|human|me)|assistant|agent|ai|claude|codex|gemini|chatgpt)(?::\*{0,2}|\*\*:)(?:\s|$)"
)
_ASSENT = regex(
    r"(?:(?:yes|yep|yeah|ok(?:ay)?|sure|agreed|i agree|approved|lgtm|perfect|exactly|correct|great|that's right"
    r"|good (?:call|idea|catch|find)|(?:that )?(?:sounds|looks) (?:good|great|right)(?: to me)?|(?:that )?makes sense"
    r"|works for me|go ahead|go for it|(?:let's )?do (?:it|that)|let's go with (?:it|that)|please|thanks|thank you"
    r")\b[ ,]*)+(?:[.!\n]|$)"
)
_ONLY_POLITE = regex(r"(?:ok(?:ay)?|great|please|thanks|thank you|\W)*")
_OBJECTION = regex(
    r"\?|n't\b|\b(?:but|no|not|never|wait|instead|rather|however|although|though|except|actually|undo|revert)\b"
)
_ASKS_FOR_ASSENT = regex(
    r"\b(?:ok(?:ay)?|agreed?|(?:sounds?|looks?) (?:good|right)|makes? sense|works?|right|fine|proceed|go ahead)"
    r"(?: (?:with|to|for) (?:you|that|this))?\?$"
)


def turns_in(text: str, speaker: Speaker) -> Iterator[Turn]:
    """Splits text at lines that start with "User:" or "Assistant:". `speaker` says what comes before any."""
    lines: list[str] = []
    in_code = False
    for line in text.split("\n"):
        if not in_code and (named := _NAMED_SPEAKER.match(line)):
            if any(lines):
                yield {"speaker": speaker, "text": "\n".join(lines)}
            speaker, lines, line = "user" if named["user"] else "agent", [], line[named.end() :]
        in_code ^= line.lstrip().startswith("```") and line.count("```") == 1
        lines.append(line)
    yield {"speaker": speaker, "text": "\n".join(lines)}


def accepts(reply: str, agent_said: str) -> bool:
    """Whether a reply agrees to the agent's proposal. A "yes" to another question or a bare "thanks" does not."""
    reply, ending = reply.strip().lower().replace("’", "'"), agent_said.strip().lower()[-200:]
    assent = _ASSENT.match(reply[:200])
    if not assent or _OBJECTION.search(reply):
        return False
    if ending.endswith("?"):
        return bool(_ASKS_FOR_ASSENT.search(ending))
    return not _ONLY_POLITE.fullmatch(assent[0])

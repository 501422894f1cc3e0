"""Reads the tone of a prompt from the user's own English words. What they pasted or quoted does not count. No I/O."""

import re

from cortexd.common.lazy_regex import regex
from cortexd.wire import Tone

GUIDANCE: dict[Tone, str] = {
    "frustrated": "The user sounds frustrated: check what was already tried, verify before you claim a fix, be brief.",
    "urgent": "The user is in a hurry: take the smallest safe step first, and leave clean-ups for later.",
    "confused": "The user sounds confused: explain plainly, one step at a time, before you change more.",
}
"""Only a tone that should change what the agent does is told."""
_IMPORTANCE: dict[Tone | None, float] = {"frustrated": 0.8, "urgent": 0.75, "confused": 0.6, "satisfied": 0.6, None: 0}

_END_CHARS = 2000
_QUOTED = regex(r"```.*?(?:```|\Z)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)|^\s*>.*?$", re.S | re.M)
_PASTED = regex(
    r"\s{2,}\S|\t|\W*\d[\d:./T-]{4,}|\s*[\[{<$#+*/]|\W*(?:ERROR|WARN\w*|FATAL|INFO|DEBUG|CRITICAL|FAIL\w*|E|PANIC)\b"
    r"|[\w./-]+(?::\d+)*: |.*(?:\w(?:Error|Exception):|[;{}]$|\w=\S|\w\(.*\)$)"
)
_SPOKEN_LABEL = regex(r"(?i:urgent|asap|seriously|again|ugh):")
_SUPPOSED = regex(
    r"\b(?:if|when|whenever|unless|whether|in case|says?|said|saying|called|named|words?|label\w*|tag\w*|mark\w*"
    r"|detect\w*|message|text)\b"
)
_DENIED = regex(r"\b(?:not|no|never|nothing|isn't|wasn't|aren't|nor|hardly|less than|far from)\W+(?:\w+\W+){0,2}$")
_CUES: dict[Tone, re.Pattern[str]] = {
    "frustrated": regex(
        r"\b(?:ugh+|argh+|wtf|ffs|damn ?it|dammit|goddamn\w*|fuck\w*|for (?:god|christ)'?s sake|what the (?:hell|heck)"
        r"|how many times (?:do|have|must|did) i|i(?: have|'ve)? (?:already|just) (?:told|said|asked)"
        r"|i(?: have|'ve)? told you|for the (?:\w+th|third|last) time|you keep \w+ing|why do you keep"
        r"|you(?:'re| are) not listening|are you (?:kidding|serious|even)|you (?:broke|did) (?:it|that|this) again"
        r"|(?:i'm|i am|getting|so|really) (?:\w+ )?(?:frustrated|annoyed|fed up|sick of|tired of)"
        r"|(?:this|that|it)(?: is|'s) (?:\w+ ){0,2}(?:frustrating|annoying|ridiculous|infuriating|useless|maddening)"
        r"|driving me (?:crazy|nuts|mad)|wast\w+ (?:of )?my time|stop (?:doing|changing|touching|ignoring|breaking))\b"
        r"|\b(?:still|again)\b[^.!?]{0,40}(?:!!|\?!|\?\?)|^seriously[?!]|^come on[,!]|^not again\b"
        r"|\bstill (?:broken|not working|doesn't work)!"
    ),
    "urgent": regex(
        r"\b(?:asap|urgently|hurry|as (?:soon|fast|quickly) as (?:possible|you can)|no time to"
        r"|(?:this|it)(?: is|'s) (?:\w+ )?(?:urgent|an emergency)|(?:prod|production|the (?:site|app)) is (?:down"
        r"|on fire)"
        r"|(?:need|fix|ship|deploy)\w* (?:this|it)(?: \w+)? (?:right now|immediately|right away)"
        r"|(?:demo|deadline|release|launch)(?: is| starts)? in (?:\w+ )?(?:minutes|mins?|an hour)"
        r"|(?:customers|users) (?:can't|cannot) \w+(?: \w+)? right now)\b|^(?:urgent|emergency|quick)\s*[:!]"
    ),
    "confused": regex(
        r"\b(?:i(?:'m| am) (?:\w+ ){0,2}(?:confused|puzzled)|i(?:'m| am) (?:\w+ )?lost|you(?:'ve)? lost me"
        r"|i (?:\w+ )?(?:don't|do not|can't|cannot) (?:\w+ )?(?:understand|follow|get (?:it|why|what|how))"
        r"|what do you mean|makes no sense|(?:doesn't|does not) make (?:any )?sense|i have no (?:idea|clue) (?:why"
        r"|what|how)"
        r"|i(?:'m| am) not following)\b|^(?:huh|wait,? what)\b"
    ),
    "satisfied": regex(
        r"^(?:(?:ok|yes|yep|wow|that's|this is|looks)\W+)?(?:perfect|excellent|awesome|brilliant|fantastic"
        r"|great)\s*(?:[,.!]|$)"
        r"|\b(?:(?:that|it|this) (?:worked|works now|fixed it|did the trick)\s*(?:[,.!]|$)|works (?:perfectly|great"
        r"|like a charm)"
        r"|(?:great|nice|good|excellent) (?:job|work)\s*(?:[,.!]|$)|well done|exactly what i (?:wanted|needed)|love it"
        r"|nailed it|thank you so much|thanks a lot)"
    ),
}
_TAKEN_BACK = regex(r"\b(?:but|except|broke\w*|fails?|failing|crash\w*|wrong|worse|nothing works|another|before)\b")
_PERSONAL = regex(r"\b(?:I|YOU|YOUR|WHY|STOP|PLEASE|JUST|DON'T)\b")


def _own_sentences(prompt: str) -> list[str]:
    text = prompt if len(prompt) <= 2 * _END_CHARS else f"{prompt[:_END_CHARS]}\n\n{prompt[-_END_CHARS:]}"
    lines = _QUOTED.sub("…", text.replace("’", "'")).split("\n")
    own = (line for line in lines if _SPOKEN_LABEL.match(line) or not _PASTED.match(line))
    return [sentence for line in own for sentence in re.split(r"(?<=[.!?]) +", line.strip()) if sentence]


def _is_shouted(sentence: str) -> bool:
    """Whether a sentence is shouted. Logs and SQL are in capitals too, but address nobody."""
    words = re.findall(r"[A-Za-z']{2,}", sentence)
    return len(words) >= 3 and sentence.isupper() and len(set(_PERSONAL.findall(sentence))) + ("!" in sentence) >= 2


def _is_meant(cue: re.Match[str]) -> bool:
    before = re.split(r"[,;]", cue.string[: cue.start()])[-1]
    return not (
        _SUPPOSED.search(before) or _DENIED.search(before) or re.search(r"\bnot (?:\w+ )?(?:ur|fr|an|co|lo)", cue[0])
    )


def tone_of(prompt: str) -> Tone | None:
    sentences = _own_sentences(prompt)
    lowered = [sentence.lower() for sentence in sentences]
    for tone, cues in _CUES.items():
        stating = (sentence for sentence in lowered if tone != "satisfied" or not sentence.endswith("?"))
        if any(_is_meant(cue) for sentence in stating for cue in cues.finditer(sentence)):
            return None if tone == "satisfied" and any(map(_TAKEN_BACK.search, lowered)) else tone
    return "frustrated" if any(map(_is_shouted, sentences)) else None


def importance_of(prompt: str) -> float:
    """The least importance that a turn in this prompt's tone gets."""
    return _IMPORTANCE[tone_of(prompt)]

"""The English words by which a heading tells its topic, and a line that it is a rule."""

import re
from typing import Literal

from cortexd.common.lazy_regex import regex
from cortexd.identity.instructions.outline import without_code

Topic = Literal["rules", "errors", "history", "reference"]

_TOPICS: dict[Topic, re.Pattern[str]] = {
    "rules": regex(
        r"\b(?:rules?|conventions?|guidelines?|guidance|polic(?:y|ies)|principles?|standards?|style|practices|must|never"
        r"|always|important|critical|mandatory|constraints?|preferences?|gotchas?|pitfalls?|workflows?|checklists?"
        r"|etiquette|boundaries|invariants?|instructions|don'?ts?|do not|avoid|before you|lessons|naming)\b"
    ),
    "errors": regex(
        r"\b(?:troubleshoot\w*|(?:known|common|frequent|past|recurring|solved)[\s_-]+(?:\w+ )?"
        r"(?:errors?|issues?|problems?|solutions?|fixes|failures?|bugs?)|errors? (?:and|&) \w+|solutions|workarounds"
        r"|error (?:list|log|catalog\w*|fixes))\b"
    ),
    "history": regex(
        r"\b(?:change ?logs?|history|release notes|(?:session|work|decision|progress|dev\w*|activity) logs?"
        r"|session notes"
        r"|journal|diary|recent (?:changes|updates|work)|what's new|post-?mortems?|incidents?|retrospectives?|archive"
        r"|(?:completed|past|previous) \w+|meeting notes|timeline)\b|^\W{0,20}(?:\w+ )?\W?\d{4}-\d\d-\d\d"
        r"|^\W{0,20}v?\d+\.\d+\.\d+"
    ),
    "reference": regex(
        r"\bhow .* works?\b|\b(?:references?|faq|internals|^apis?|apis?$|endpoints?|routes|schemas?|glossary"
        r"|terminology|appendix|catalog\w*|inventory|manual"
        r"|structure|layout|architecture|data model|(?:key|core|main) (?:files|components|modules|concepts)|background"
        r"|environment variables|configuration (?:options|keys)|examples|directory|(?:repo\w*|code\w*|module"
        r"|file) map)\b"
    ),
}
_START = r"(?:^[\W\d]{0,20}|[.!;:—–] +\W{0,20})"
_OBLIGES = regex(
    r"(?<!n't )(?<!not )(?<!'ve )(?<!'ll )(?<!'m )(?<!was )(?<!had )(?<!were )\b(?:always|never)\b"
    r"|\b(?:must(?:n't)?(?! have been|'ve)|shall|should(?:n't)?(?! have been)|avoid|(?<!you )prefer(?:red)?|forbidden"
    r"|prohibited|banned|mandatory|not (?:allowed|permitted)|make sure|be sure|remember to|under no circumstances"
    r"|from (?:now|here) on|going forward|in (?:the )?future|only ever|off.limits|no exceptions|stick to|may not|ought"
    r"|(?:is|are) (?:required|expected) to|(?:has|have) to|needs? to be|(?:nothing|no \w+) .{0,40} may"
    r"|in (?:our|this) (?:code ?base|repo\w*|project|team)|(?:our|the|house|team) (?:\w+ )?(?:convention|standard"
    r"|policy"
    r"|rule)(?: here| for \w+)?(?: is|:)|we (?:only |now )?(?:use|write|keep|require|follow|name|indent|put|deploy))\b"
    rf"|(?:{_START}|, |\b(?:please|we|you|and|but|so) )(?:do not|don't)\b(?! (?:need|have|know|want))"
    r"|^\W{0,20}(?:\w+ )?(?:rule|important|critical|warning|caution|policy|convention)\b\W{0,20}[:!]|⚠"
    r"|^\W{0,20}(?:no|only) (?!longer)\w+|^.{0,100}\bhere\.$",
    re.IGNORECASE | re.MULTILINE,
)
_LINK_ALONE = regex(r"^\W{0,20}\[[^\]\n]{0,300}\]\([^)\n]*\)\W{0,20}$", re.MULTILINE)
_COMMANDS = regex(
    rf"{_START}(?:(?:when|if|before|after|for|in) [^.,\n]{{3,80}}, )?(?:please |first |then |also |only )?"
    r"(?:add|annotate|ask|bump|call|check|commit|confirm|consult|create|declare|define|delete|document|edit|ensure"
    r"|explain|fix|follow|format|give|handle|import|include|make|mention|prefix|push|rebase|remove|review|say|squash"
    r"|keep|leave|let|limit|log|mark|match|name|pass|pin|place|preserve|put|raise|read|regenerate|register|report"
    r"|respect|return|reuse|run|send|stop|store|tell|test|think|treat|try|update|use|validate|verify|wait|wrap|write)"
    r" (?!(?:is|are|was|were|of|cases?|files?|and|has|had)\b)[\w…\[]",
    re.IGNORECASE | re.MULTILINE,
)
_REQUIRES = regex(r"\b(?:requires?|needs?|belongs? in|go(?:es)? (?:in|through)|gets? \w+ed)\b")
_ENGLISH = frozenset("a and are be for in is it of on or that the to use when with".split())


def topic_of(title: str) -> Topic | None:
    words = re.sub(r"[_-](?=[a-z])", " ", re.sub(r" ?\([^()]*\)", "", title).lower().replace("’", "'"))
    return next((topic for topic, cue in _TOPICS.items() if cue.search(words)), None)


def says_reference(title: str) -> bool:
    """Whether a title says outright that it is reference. "Examples" may as well be a part of some rules."""
    return bool(re.search(r"(?i)(?<![a-z])(?:reference|glossary|appendix|endpoints|catalog|manual)", title))


def _own_words(text: str) -> str:
    return without_code(text).replace("’", "'").replace("\\", "")


def obliges(text: str) -> bool:
    return bool(_OBLIGES.search(_own_words(text).replace("|", "\n")))


def requires(text: str) -> bool:
    """Whether a short point states a requirement, such as "Schema changes need a migration"."""
    return len(text) < 120 and bool(_REQUIRES.search(text))


def is_about_commands(title: str) -> bool:
    """Whether a title is about commands or a how-to, which an agent needs unasked."""
    cue = r"\b(?:command|build|test|lint|set ?up|develop|commit|secur|review|running)|^\w+ing (?:an?|the|new) "
    return bool(re.search(cue, title, re.IGNORECASE))


def commands(text: str) -> bool:
    """Whether a sentence of the text is in the imperative."""
    return bool(_COMMANDS.search(_LINK_ALONE.sub("", _own_words(text))))


def is_english(text: str) -> bool:
    """Whether a text is English, the only language in which rules are recognised. A short text passes."""
    words = re.findall(r"[^\W\d_]+", _own_words(text).lower())
    if sum(len(word) for word in words if not word.isascii()) > 0.15 * sum(map(len, words)):
        return False
    return len(words) < 200 or sum(word in _ENGLISH for word in words) > 0.04 * len(words)

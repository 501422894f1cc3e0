"""Tells a value that could be a secret from a placeholder, a word, a path or a piece of code."""

import re

from cortexd.common.lazy_regex import regex

MASK = "[REDACTED]"

Span = tuple[int, int]

_PLACEHOLDER = regex(
    r"\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|\d|env:\w+)(?:$|[\\/:.\[-])|\\?\$[({]|\{\{|\#\{|<%|%\(|\[?REDACTED"
    r"|(?:<[^<>]*>?|\{[\w.\[\]'\" !:()-]*\}?|\[[A-Za-z _.-]*\]?|%\w+%|%[sdvq]|__\w+__|@\w+@|[\W_]+"
    r"|[\W_]*[xX*]{3,}[\W_xX]*)\W*$"
    r"|(?i:(?:your|my|the|an?|some|enter|insert|replace|put|new|old)[ _-]?(?:[a-z]+[ _-]?){0,4}?"
    r"(?:password|passwd|pass|secret|token|key|here|me)\W*$|change[ _-]?me$|.*\.\.\.$|.*…$)"
    r"|(?:op|vault|ref\+\w+)://|arn:aws|ENC[\[(]|!(?:Ref|Sub|GetAtt|secret|vault|env)\b"
)
_PATH = regex(
    r"(?:~|\.{0,2})(?:/[a-z_.][\w.@-]*){2,}/?$|(?:~|\.{1,2})/|[A-Za-z]:\\|\w+://|[\w./-]+\.(?:pem|key|json|txt|ya?ml)$"
)
_CODE = regex(r"[*&!(@-]{0,2}([A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)*)(?:([(\[{<].*)|[)\]}:.?!\\]*)$")
_RUN = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ALGORITHM = regex(
    r"(?i)(?:sha|md|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|oauth|x|ed|u?int|v)[-_.]?\d+(?:id|[-_.]\w{1,4})*$"
)
_USUAL_WORDS = frozenset(
    """a about above after again against all also always an and any anystr are argument arguments array as at auth
    authentication auto automatically be because before below between bool boolean both but by bytes can cannot
    char class configured could data default defaults dict did disabled do does empty enabled encrypted env environment
    error example expired failed false field file flag for found from function generated given has hash hashed have here
    hidden if in include included incorrect input instead int integer into invalid is it its list login masked may
    missing must name needed never new nil no none not null number object of off omit on only option optional options or
    parameter parameters pass passphrase passwd password plaintext prompt protected provided pwd random redacted
    required requires reset same secret secrets self set should so specified stdin still stored
    str string supplied switch text that
    the then this to todo token true type undefined unknown unset use used user username using valid value varchar via
    void was when which will with without would wrong yes you your""".split()
)


def is_placeholder(value: str) -> bool:
    """Whether a value is a placeholder, or a reference to where the secret is kept."""
    return not value.strip() or bool(_PLACEHOLDER.match(value))


def is_path(value: str) -> bool:
    return bool(_PATH.match(value))


def is_usual_word(value: str) -> bool:
    """Whether a value is a word that sentences, types and schemas put where a secret could stand."""
    word = value.strip(".,:;!?()[]{}*_\\")
    return word.lower() in _USUAL_WORDS or bool(_ALGORITHM.match(word))


def is_stand_in(value: str) -> bool:
    return len(value) < 3 or is_placeholder(value) or is_usual_word(value)


def looks_random(value: str) -> bool:
    """Whether a value looks random: words make long runs of one kind of character, and chance short ones."""
    runs = _RUN.findall(value)
    letters = [run for run in runs if not run.isdigit()]
    if len(value) < 8 or not letters or _ALGORITHM.match(value):
        return False
    numbers, short = len(runs) - len(letters), sum(len(run) < 3 for run in letters)
    is_joined = 2 * len(re.findall(r"[_.:/ -]", value)) >= len(runs) - 1 > 0
    if sum(len(run) for run in letters if _is_a_word(run)) > 0.45 * len(value):
        return False
    if re.search(r"[a-f\d]{16}|[A-F\d]{16}|[a-f\d]{8}-[a-f\d]{4}-", value):
        return True
    return not is_joined and (numbers >= 3 or (numbers >= 2 and short > 0) or short >= max(3, len(letters) / 2.5))


def _is_a_word(run: str) -> bool:
    is_pronounceable = not re.search(r"[^aeiouy]{4}", run.lower())
    return len(run) > 3 and not run.isupper() and is_pronounceable and bool(run.strip("abcdef"))


def is_code(value: str) -> bool:
    """Whether a value is a call, an attribute, or a variable with a name of several words."""
    match = _CODE.match(value)
    if not match or any(map(looks_random, match[1].split("."))):
        return False
    name, brackets = match.groups()
    if brackets:
        is_a_call = "." in name or re.search(r"[(\[{<]$|[)\]}>=]", brackets) or not re.search(r"\d", name + brackets)
        return bool(is_a_call) and ("." in name or not looks_random(name + brackets))
    is_qualified = re.search(r"\.[A-Za-z_]|->|::", name)
    return bool(is_qualified or re.fullmatch(r"_*[A-Za-z]+(?:_[A-Za-z]+)+(?:_v?\d)?|_\w+", name))


def is_irregular(value: str) -> bool:
    """Whether a value has a digit or a sign that no word has."""
    return bool(re.search(r"[\d!@#$%^&*+=~(]", value.rstrip(".!"))) or looks_random(value)

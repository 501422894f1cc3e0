"""What the name of a variable, flag, key or column says about its value."""

from functools import lru_cache
from typing import Literal

from cortexd.common.lazy_regex import regex

Secrecy = Literal["password", "token", "key"]
"""A password can be any word. A token is long or irregular, and what is only called a key must look random."""

HINT = regex(r"pass|pw|secret|token|key|credential|auth|cookie|salt|psk|sess|pat\b|kennwort|contrase|senha")
"""Matches a part of every secret's name, in lower case."""

_WORD = regex(r"[A-Z]?[a-zñ]+|[A-Z]+(?![a-z])")
_PASSWORD = regex(
    r".*(?:password|passwd|passphrase|passwort)|pass(?:code)?|pwd?|psk|kennwort|contraseña|senha"
    r"|(?:admin|bind|db|key|pg|require|root|smtp|src|dest|ssh|(?:src|dest)?store|user)(?:pass|pwd?)|masterauth"
)
_TOKEN = regex(r".*(?:secret|token)|credentials?|(?:access|account|api|app|auth|license|master|private|secret)key")
_KEY = regex(r"key|auth|authorization|cookie|salt|pat|[a-z]*sess(?:ion)?id")
_SECRET_KEYS = frozenset(
    """access account admin api app application auth client consumer crypto decryption deploy encryption hmac
    jwt licence license master preshared private role secret session shared signing subscription unseal""".split()
)
_HARMLESS_KEYS = frozenset(
    """cache composite dedup foreign gpg hash hot idempotency index item kms lookup map meta metadata object
    pair partition primary pub public publishable range routing row s sort storage tag translation
    unique""".split()
)
_HARMLESS_TOKENS = frozenset(
    """bos cancel cancellation cls continuation eos idempotency marker mask max min next num pad page
    pagination per request sep start starting sync total unk""".split()
)
_HARMLESS_PASSES = frozenset("all by first high last low multi one render second single test tests to two".split())
# Where a secret is for, or how it is written.
_QUALIFIERS = frozenset(
    """admin b backup base bytes ci clear confirm confirmation current data dev development encoded hex live
    local new old plain plaintext primary prod production qa raw replica ro rw secondary stage staging
    str string test text v value""".split()
)
# What is about a secret, and is none.
_ABOUT_A_SECRET = frozenset(
    """age algorithm alias arn attempts attr budget changed chars class cmd code column command count days dir
    directory duration enabled endpoint env err error expiration expired expires expiry field file
    filename flag format hasher hashers header hint id ids in index input invalid issuer key keys kind
    label len length lifetime limit location login manager max message method min mode msg name names
    param path pattern policy prefix prompt provider rate re ref regex region required reset rounds
    scope seconds service size source status stdin store strength suffix template time timeout ttl type
    uri url usage user username validator validators var version""".split()
)


@lru_cache(4096)
def secrecy_of(name: str) -> Secrecy | None:
    words = [word.lower() for word in _WORD.findall(name)]
    if words[:1] in (["next"], ["public"]) and words[-1] == "token":
        return None
    for at in reversed(range(len(words))):
        if found := _secrecy_of_word(words[at], words[at - 1] if at else "", is_shouted=name.isupper()):
            return found
        # Environment variables put anything last, as in PASSWORD_BILLING. Other names end with what they are.
        if words[at] in _ABOUT_A_SECRET or not (words[at] in _QUALIFIERS or name.isupper()):
            break
    return None


def _secrecy_of_word(word: str, before: str, *, is_shouted: bool) -> Secrecy | None:
    if _PASSWORD.fullmatch(word):
        return None if word == "pass" and (before in _HARMLESS_PASSES or (is_shouted and not before)) else "password"
    if _TOKEN.fullmatch(word):
        return None if word == "token" and before in _HARMLESS_TOKENS else "token"
    if word == "key" and before in _SECRET_KEYS:
        return "token"
    if word == "key" and (before in _HARMLESS_KEYS or not (before or is_shouted)):
        return None
    return "key" if _KEY.fullmatch(word) and (word != "pat" or is_shouted or before) else None


def names_a_secret(value: str) -> bool:
    """Whether a value is itself a label or a variable for one, as "Reset your password" is."""
    words = [word.lower() for word in _WORD.findall(value)]
    return any(_PASSWORD.fullmatch(word.removesuffix("s")) or _TOKEN.fullmatch(word) or word == "key" for word in words)

"""Folds the spellings that a script's readers take for the same word. FTS5 folds only case and Latin accents."""

import re
import unicodedata

from cortexd.common.lazy_regex import regex

_SAME = {
    **dict(zip("ёЁıİøØłŁđĐς", "еЕiIoOlLdDσ", strict=True)),
    "ß": "ss",
    "ẞ": "SS",
    "æ": "ae",
    "Æ": "AE",
    "œ": "oe",
    "Œ": "OE",
    # Arabic letters that are typed with or without their marks, and their Persian twins.
    **dict(zip("أإآٱىیکة", "ااااييكه", strict=True)),
}
# Latin and Cyrillic accents, Hebrew and Arabic vowels, the stroke that stretches Arabic, and invisible joints.
_LEFT_OUT = regex(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed"
    "\u0640\xad\u200c-\u200f\u2060]"
)
_RAISED = regex("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_FOREIGN = regex(r"[^\x00-\x7f]+")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character, plain = chr(code), unicodedata.normalize("NFKC", chr(code))
        if character.isdecimal():
            plain = str(unicodedata.decimal(character))
        elif "\u0370" <= character <= "\u03ff" or "\u1f00" <= character <= "\u1fff":  # Greek
            plain = unicodedata.normalize("NFD", plain)
        elif character.isnumeric() and not character.isalpha() and not "₀" <= character <= "₉":
            plain = f" {plain.replace('⁄', '/')} "  # or 3¼ would be 31/4
        elif not (character.isalnum() or "\uff01" <= character <= "\uff9f"):
            plain = character
        self[code] = "".join(_SAME.get(one, one) for one in _LEFT_OUT.sub("", plain))
        return self[code]


_FOLDS = _Folds()


def _exponent(found: re.Match[str]) -> str:
    return "^" + unicodedata.normalize("NFKC", found[0]).replace("−", "-")


def folded(text: str) -> str:
    """`text` as keywords are compared. Its case stays, and 10⁶ does not become 106."""
    if text.isascii():
        return text
    composed = _RAISED.sub(_exponent, unicodedata.normalize("NFC", text))
    # Half-width kana have their voicing as a letter of its own, so compose once more.
    return unicodedata.normalize("NFC", _FOREIGN.sub(lambda found: found[0].translate(_FOLDS), composed))

"""Estimates how many tokens the model sees in a text, erring high.

An estimate keeps passages, and so their ids, the same whether or not a model is installed, and across
a change of model. The embedder reads in windows whatever still overflows.
"""

import math
import string
import unicodedata

import numpy as np
from numpy.typing import NDArray

MODEL_TOKEN_LIMIT = 256

# The model's vocabulary is English. It tends to break a word where one letter rarely follows another,
# which is how hashes, abbreviations and other languages come to cost more.
_USUAL_FOLLOWERS = (
    "a:bcdgiklmnprstuvy b:aeiloruy c:aehiklortu d:aeios e:acdelmnprstvwx f:aefioru g:aehiru h:aeiot "
    "i:acdefglmnorstv j:ou k:ei l:adeilosuy m:abeiopu n:acdegiost o:bcdfglmnoprstuvw p:aeilopru q:u "
    "r:acdeikmnosty s:acehiopstu t:aehiorstuy u:acelmnprst v:aei w:aehio x:pt y:os z:e"
)


def _pair_costs() -> NDArray[np.float64]:
    """What a character adds, by the character before it."""
    costs = np.ones((128, 256))
    letters, digits = list(string.ascii_lowercase.encode()), list(string.digits.encode())
    costs[:, list(string.whitespace.encode())] = 0
    costs[np.ix_(letters, letters)] = 0.95
    costs[np.ix_(digits, digits)] = 0.65
    for entry in _USUAL_FOLLOWERS.split():
        costs[ord(entry[0]), list(entry[2:].encode())] = 0.14
    return costs


_COSTS = _pair_costs()


def estimate_tokens(text: str) -> int:
    lowered = f" {text.lower()}"
    if not lowered.isascii():
        lowered = unicodedata.normalize("NFD", lowered)  # as the model does: one Hangul syllable is three
    codes = lowered.encode("ascii", "replace")
    pairs = np.ndarray(len(codes) - 1, ">u2", codes, strides=1)  # each character with the next, as one number
    return math.ceil(float(np.add.reduce(_COSTS.take(pairs))))

"""Promise: what is marked in a hit is what the query's words matched."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.search.highlights import highlights
from cortexd.search.query import parse


def marked(query, text):
    [spans] = highlights(parse(query, 0), [text])
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("why did we deploy?", "We deployed the redeployment. Deploys!", ["deployed", "Deploys"]),
        ("cafe", "Café and cafe\u0301s", ["Café", "cafe\u0301s"]),
        ("ABC-123", "See abc-123, not XABC-1234.", ["abc-123"]),
        ("C++", "I like C++.", ["C++"]),
        ("userName", "user_name or getUserName", ["user", "name", "UserName"]),
        ("tax", "totalWithTax(syntax)", ["Tax"]),
        ("玄関の鍵", "鍵は玄関の棚に", ["玄関の"]),
        ("鍵 key", "the 鍵key", ["鍵key"]),
        ("🎉", "done 🎉", ["🎉"]),
        ("the", "the end", ["the"]),
        ('".*" (a|b)', "plain words", []),
    ],
)
def test_matches_are_marked(query, text, expected):
    assert marked(query, text) == expected


@given(st.text(min_size=1), st.text())
def test_marks_lie_in_the_text_in_order_and_never_touch(query, rest):
    text = f"{rest} {query}{rest}"
    [spans] = highlights(parse(query, 0), [text])
    edges = [-1, *(edge for span in spans for edge in span), len(text) + 1]
    assert all(earlier < later for earlier, later in pairwise(edges))

"""Promise: what differs in a number, a name or a negation never has the same wording."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.text.similarity import buckets
from cortexd.text.similarity.differences import contrast
from cortexd.text.similarity.wording import words_of
from support.notes import REVERSED


@pytest.mark.parametrize(
    "pair",
    [
        "Run the migrations before each deploy. | run migrations before every deploy",
        "Don't push to main! | Please do not push to main.",
        "We’re on “Postgres 16”. | Note: we are on Postgres 16",
        "- The cache **must** be warm | The cache has to be warm. Thanks!",
        "Use `make test` here. | Use   make test\nhere",
        "User: FYI, the build is very slow. | User: The build is slow",
        "Café is open. | Cafe\u0301 is open",
        "鍵は棚にあります。 | 鍵は 棚にあります。",
    ],
)
def test_restatements_have_one_wording(pair):
    first, second = pair.split(" | ")
    assert words_of(first) == words_of(second)


@pytest.mark.parametrize(
    ("pair", "difference"),
    [
        ("The request timeout is 30 seconds. | The request timeout is 60 seconds.", "number"),
        ("We keep three replicas. | We keep five replicas.", "number"),
        ("The fee is 1.5 euros | The fee is 15 euros", "number"),
        ("The offset is -5 degrees | The offset is 5 degrees", "number"),
        ("The review is done by Alice. | The review is done by Bob.", "name"),
        ("We write the engine in C++ | We write the engine in C#", "name"),
        ("Set the flag `-f` on push | Set the flag `-F` on push", "name"),
        ("The key is userId here | The key is userID here", "name"),
        ("We use Redis for sessions. | We don't use Redis for sessions.", "negation"),
        ("The shop uses Redis for sessions. | The shop no longer uses Redis for sessions.", "negation"),
        ("Always squash merge commits. | Never squash merge commits.", "negation"),
        ("Deploy with the cache on. | Deploy without the cache on.", "negation"),
        ("Tracing is enabled in production. | Tracing is disabled in production.", "word"),
        ("alice owns the billing service | bob owns the billing service", "word"),
        ("The limit is 5 MB a file | The limit is 5 Mb a file", ...),
        ("We go with plan A now | We go with plan now", ...),
        ("Alice reports to Bob | Bob reports to Alice", ...),
        ("No, use Redis | No use Redis", ...),
        ("It is not just slow | It is not slow", ...),
        ("A few tests pass | Few tests pass", ...),
        ("We use Redis. | We use Redis?", ...),
        ("Wir nutzen Redis | Wir nutzen Redis nicht", ...),
        ("我们用缓存 | 我们不用缓存", ...),
        ("x > 5 holds | x < 5 holds", ...),
        ("```\nif a:\n    b\nc\n``` | ```\nif a:\n    b\n    c\n```", ...),
        ("We need to find the root cause. | The root cause wasn't found.", None),
        ("Deploy on Tuesdays. | Deploy on Tuesdays after lunch.", None),
        ("# Monday\nThe build is green. | # Friday\nThe build is green.", None),
    ],
)
def test_details_keep_passages_apart(pair, difference):
    first, second = pair.split(" | ")
    assert words_of(first) != words_of(second)
    if difference is not ...:
        found = contrast(first, second)
        assert (found and found.difference) == difference


WORDS = st.sampled_from(
    [*"the a very we deploy has to that Note: so, don't Thanks. . ! - ** ` ``` \" 鍵".split(), "\n"]
)


@given(
    st.lists(WORDS, max_size=8), st.sampled_from(["7 8", "1.2 12", "Ana Ben", "not ", "never ", "no "]), st.lists(WORDS)
)
def test_a_detail_counts_whatever_stands_around_it(before, details, after):
    first, second = (words_of(" ".join([*before, detail, *after])) for detail in details.split(" "))
    assert first != second


@given(st.text())
def test_any_text_has_a_wording(text):
    assert contrast(text, text) is None
    assert len(buckets.buckets_of(words_of(text), "w") or b"") in (0, 40)


def test_no_reversal_of_a_real_paragraph_has_its_wording(all_data):
    paths = random.Random(0).sample(sorted(all_data.glob("*/corpus/*/*.md")), 150)
    texts = [text for path in paths for text in path.read_text().split("\n\n") if len(text) < 1000]
    pairs = [(text, change(text)) for text in texts for change in REVERSED.values() if change(text) != text]
    assert len(pairs) > 2000
    assert [pair for pair in pairs if words_of(pair[0]) == words_of(pair[1])] == []


def test_the_comparisons_grow_with_what_is_new_even_if_all_are_alike():
    alike = [buckets.buckets_of(words_of(f"The nightly backup finished after {n} seconds"), "w") for n in range(5000)]
    compared = dict(buckets.candidates(alike, 4950))
    assert list(compared) == list(range(4950, 5000))
    assert max(map(len, compared.values())) == buckets.MAX_COMPARED

"""Promise: what is extracted was stated, by that speaker and in earnest."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.memories.extraction.stances import repeats, reverses, stance_of
from cortexd.memories.extraction.statements import statements
from cortexd.memories.extraction.turns import accepts, turns_in
from cortexd.memories.extraction.vocabulary import category_of
from support import sentences


def titles(text):
    return [statement.title for statement in statements(text)]


def test_precision_on_the_development_sentences():
    results = list(sentences.outcomes(sentences.DEVELOPMENT_SET))
    precision, recall = sentences.scores(results)
    assert len(results) >= 200
    assert precision >= 0.9
    assert recall >= 0.7


@pytest.mark.parametrize(
    ("text", "title", "rationale"),
    [
        ("We chose Vite over webpack because it would be faster.", "We chose Vite over webpack", "it would be faster"),
        ("Because CI was slow, we decided to cache the build.", "we decided to cache the build", "CI was slow"),
        ("CI was slow, so we decided to cache the build.", "we decided to cache the build", "CI was slow"),
        ("We went with Redis. The reason is its speed.", "We went with Redis", "its speed"),
        ("We decided to pin numpy to avoid surprises.", "We decided to pin numpy", "to avoid surprises"),
        ("We decided to avoid global variables.", "We decided to avoid global variables", None),
        ("OK, so: **always** use `a. b?` here!", "always use `a. b?` here", None),
        ("In Go files, always wrap errors (e.g. with %w).", "In Go files, always wrap errors (e.g. with %w)", None),
        ("We’ve decided to use Rust", "We’ve decided to use Rust", None),
    ],
)
def test_the_claim_is_parted_from_its_reason(text, title, rationale):
    assert [(found.title, found.rationale) for found in statements(text)] == [(title, rationale)]


@pytest.mark.parametrize(
    "text",
    [
        "```\nAlways use npm.\n\nAlways use npm.\n```",
        "> Always use npm.",
        "    Always use npm.",
        "# Always use npm",
        "<system-reminder>\n\nAlways use npm.\n</system-reminder>",
        "Their guide says:\n\n- Always use npm.\n- Never use yarn.",
        "Here are some options:\n1. Always use npm.",
        'She wrote "It is simple. Always use npm. That is all." and left.',
        "Suppose this were a monorepo. We always use npm.",
        "Always use npm. Just kidding.",
        "Some blog: always use npm.",
    ],
)
def test_borrowed_and_unmeant_words_are_passed_over(text):
    assert titles(f"{text}\n\nAlways use tabs.") == ["Always use tabs"]


def test_lists_and_wrapped_lines_are_read():
    wrapped = "We decided to keep the invoices of all tenants in one large Postgres\ndatabase."
    assert titles(f"Two rules:\n- always use tabs\n- never log tokens\n\n{wrapped}") == [
        "always use tabs",
        "never log tokens",
        wrapped.replace("\n", " ").rstrip("."),
    ]


PIECES = [
    "Always use ",
    "we decided to ",
    "because ",
    ", so ",
    "npm",
    "İ",
    '"',
    "`",
    "```",
    "\n",
    ". ",
    ": ",
    "- ",
    "?",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_titles_that_its_passage_holds(text):
    for statement in statements(text):
        assert statement.title
        assert statement.title in statement.passage
        assert repeats(stance_of(statement.title), stance_of(statement.title)) or not stance_of(statement.title).terms
        assert reverses(stance_of(statement.title), stance_of(statement.title)) == "no"


@pytest.mark.parametrize(
    ("old", "new", "is_repeat"),
    [
        ("Always use pnpm", "We always use pnpm in this repo", True),
        ("Always use pnpm", "Use pnpm, not npm", True),
        ("Always run the tests before committing", "Please always run tests before you commit", True),
        ("We decided to use Postgres for billing", "For billing, we chose Postgres", True),
        ("Never commit secrets", "Don't ever commit a secret", True),
        ("The issue was a stale lockfile", "The problem was the stale lockfile", True),
        ("Always use pnpm", "Never use pnpm", False),
        ("Always use Python 3.11", "Always use Python 3.12", False),
        ("Always use TLS for calls over HTTP", "Always use TLS for calls over gRPC", False),
        ("Always use C++", "Always use C", False),
        ("Always use tabs", "Always use tabs in Makefiles", False),
        ("Prefer tabs over spaces", "Prefer spaces over tabs", False),
        ("Always run lint before tests", "Always run tests before lint", False),
        ("Always convert from JSON to YAML", "Always convert from YAML to JSON", False),
        ("Never log tokens in production", "Never log tokens in tests", False),
        ("Always use 鍵", "Always use 錠", False),
    ],
)
def test_repeats(old, new, is_repeat):
    assert repeats(stance_of(new), stance_of(old)) == is_repeat


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("Always use npm", "We now use pnpm instead of npm", "yes"),
        ("Always use npm for installs", "We now use pnpm rather than npm", "yes"),
        ("We decided to use Jest", "We switched from Jest to Vitest for unit tests", "yes"),
        ("We went with Jest", "We migrated to Vitest from Jest", "yes"),
        ("We chose moment for dates", "We replaced moment with date-fns", "yes"),
        ("We decided to use Redux", "We dropped Redux in favour of Zustand", "yes"),
        ("We decided to store sessions in Redis", "We now store sessions in Postgres instead of Redis", "yes"),
        ("We decided to use Redis for caching", "We now use Memcached for caching instead of Redis", "yes"),
        ("We decided to use Celery", "We no longer use Celery", "yes"),
        ("We decided to use Celery", "We don't use Celery anymore", "yes"),
        ("Always use npm", "We now use pnpm instead of npm from now on", "yes"),
        ("Always use npm", "We use pnpm instead of npm now", "yes"),
        ("Always use `npm`", "Instead of npm, always use pnpm", "yes"),
        ("Prefer tabs over spaces", "Prefer spaces over tabs", "yes"),
        ("Always use npm", "We used to use npm but now we use pnpm", "yes"),
        ("Always use var", "Don't use var, always use const", "yes"),
        ("Always use const", "Don't use var, always use const", "no"),
        ("Always squash commits", "Never squash commits", "yes"),
        ("Never use mocks", "Always use mocks", "yes"),
        ("Always use npm for installing dependencies", "We now use pnpm instead of npm for dependencies", "yes"),
        ("We decided to use Redis for caching", "We now use Postgres instead of Redis for sessions", "perhaps"),
        ("We decided to use Redis", "Never use Redis for sessions", "perhaps"),
        ("Never use mocks", "Always use mocks for the payment API", "perhaps"),
        ("Always close Redis connections", "We now use Postgres instead of Redis", "no"),
        ("Never use npm, not even in CI", "We now use pnpm instead of npm", "no"),
        ("Never use npm", "We now use pnpm instead of npm", "no"),
        ("Always use pnpm", "We now use pnpm instead of npm", "no"),
        ("Always use Python 3.11", "We now use Python 3.13 instead of Python 3.12", "no"),
        ("Always commit lockfiles", "Never commit to main", "no"),
        ("Always use npm", "Always use tabs", "no"),
    ],
)
def test_reversals(old, new, verdict):
    assert reverses(stance_of(new), stance_of(old)) == verdict


@pytest.mark.parametrize(
    ("agent", "reply", "is_accepted"),
    [
        ("We decided to use X.", "Yes, do that. Then add tests.", True),
        ("We decided to use X.", "sounds good", True),
        ("We decided to use X. Is that ok?", "ok", True),
        ("We decided to use X.", "ok, thanks", False),
        ("We decided to use X.", "Yes, but only in tests.", False),
        ("We decided to use X.", "Sure. Wait, no.", False),
        ("We decided to use X.", "Great Scott, what a mess", False),
        ("We decided to use X. Shall I run the tests?", "yes", False),
    ],
)
def test_acceptance(agent, reply, is_accepted):
    assert accepts(reply, agent) == is_accepted


def test_turns_start_at_a_speakers_name_outside_code():
    text = "hello\n**Assistant:** one\n```\nUser: no turn\n```\nHuman: two"
    assert [(turn["speaker"], turn["text"].split()[0]) for turn in turns_in(text, "user")] == [
        ("user", "hello"),
        ("agent", "one"),
        ("user", "two"),
    ]


@pytest.mark.parametrize(
    ("title", "category"),
    [
        ("Always use snake_case names", "naming"),
        ("Controllers never talk to the database", "architecture"),
        ("Always mock the clock in tests", "testing"),
        ("Always use single quotes", "style"),
        ("Never commit secrets", "security"),
        ("All functions must have a docstring", "documentation"),
        ("Always use pnpm", "tooling"),
        ("Always use UTC", "other"),
    ],
)
def test_categories(title, category):
    assert category_of(title) == category

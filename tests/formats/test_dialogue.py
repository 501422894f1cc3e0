"""Talk that is written as `Name: text` lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.common.decoding import decode
from cortexd.common.limits import MAX_TAGS
from cortexd.formats.readers import TEXT
from cortexd.formats.readers.markdown import MARKDOWN
from cortexd.text.passages import to_passages

SAID = [
    ("Ana", "Did you move the invoices?"),
    ("Bo Lind", "I moved them to Postgres."),
    ("Ana", "Why there?"),
    ("Bo Lind", "We need transactions."),
    ("Ana", "Fine by me."),
    ("Bo Lind", "The old tables go on Friday."),
]


def written(form="{}: {}", separator="\n\n", said=SAID):
    return separator.join(form.format(*turn) for turn in said)


@pytest.mark.parametrize("reader", [MARKDOWN, TEXT])
@pytest.mark.parametrize("separator", ["\n", "\n\n"])
@pytest.mark.parametrize("form", ["{}: {}", "**{}:** {}", "**{}**: {}", "- {}: {}", "[09:14] {}: {}", "{} (9:14): {}"])
def test_each_turn_is_a_passage_that_names_its_speaker(reader, separator, form):
    passages = to_passages(written(form, separator), reader)
    assert [(one.text, one.tags) for one in passages] == [
        (form.format(name, text), [f"speaker:{name.lower()}"]) for name, text in SAID
    ]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_dialogue_reads_the_same_however_it_was_saved(encoding, line_end):
    saved = written().replace("\n", line_end).encode(encoding)
    assert to_passages(decode(saved), MARKDOWN) == to_passages(written(), MARKDOWN)


def test_a_turn_runs_to_the_next_and_a_long_preamble_is_nobodys():
    said = [("Ana", "I see two ways.\n\nNote: both are slow."), *SAID[1:]]
    preamble, first, *_ = to_passages(f"# Minutes\n\n{'The agenda was long. ' * 10}\n\n{written(said=said)}", MARKDOWN)
    assert (preamble.tags, first.tags, first.heading) == ([], ["speaker:ana"], "Minutes")
    assert first.text.endswith("both are slow.")


@pytest.mark.parametrize(
    "record",
    [
        "Q: Can I move it?\nA: You can.",
        "Problem: my build fails?\nSolution: we pin it.",
        "Type: String\nRequired: No",
        'title: "Have you tried?"\nlabel: {{ "Do you agree?" }}',
        "Ana: I said so.",
    ],
)
def test_records_and_monologues_are_not_dialogue(record):
    assert [one.tags for one in to_passages(f"{record}\n" * 6, MARKDOWN)] == [[]]


def test_a_speaker_does_not_push_a_passage_over_the_most_tags():
    tags = ", ".join(f"t{number}" for number in range(MAX_TAGS))
    last = to_passages(f"---\ntags: {tags}\n---\n{written()}", MARKDOWN)[-1]
    assert (len(last.tags), last.tags[0]) == (MAX_TAGS, "speaker:bo lind")


@given(
    st.lists(st.sampled_from([*written(separator="|").split("|"), "", "  ", "# Title", "Ana:", "x " * 500]), min_size=8)
)
def test_nothing_but_white_space_is_lost(lines):
    text = "\n".join(lines)
    assert "".join(" ".join(one.text for one in to_passages(text, MARKDOWN)).split()) == "".join(text.split())

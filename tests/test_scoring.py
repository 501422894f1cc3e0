"""How answers to labelled questions are scored."""

from support.harness import ROOT
from support.questions import code_questions, evidence_found, files_found

QUESTION = {"evidence": [{"file": "a/1.md", "text": "Bo: I moved to Oslo in May"}, {"file": "a/2.md", "text": "Yes!"}]}


def test_evidence_counts_only_within_the_first_4000_characters():
    answer = {"text": "bo - I moved to Oslo in"}
    assert evidence_found(QUESTION, [answer]) == 0.5
    assert evidence_found(QUESTION, [{"text": "x" * 3990}, answer]) == 0


def test_ranks_count_distinct_files():
    hits = [{"source": f"/data/{name}"} for name in ("b/1.md", "b/1.md", "a/1.md", "xa/2.md")]
    assert [files_found(QUESTION, hits, first) for first in (1, 2, 3)] == [0, 0.5, 0.5]
    assert files_found(QUESTION | {"any_file": True}, hits, 2) == 1


def test_the_questions_on_the_code_name_files_that_exist():
    files = {entry["file"] for question in code_questions() for entry in question["evidence"]}
    assert {file for file in files if not (ROOT / file).is_file()} == set() != files

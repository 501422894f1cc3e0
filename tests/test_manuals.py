"""The main job on real documentation."""

import pytest

from support.harness import write
from support.questions import pages_found, read_questions


def index_and_ask(cortex, corpus, questions, files):
    result = cortex.json("init", corpus)
    assert (result["files"], result["skipped"], cortex.json("status")["pending"]) == (files, [], 0)
    assert cortex.json("remine", "--full")["embedded"] == 0
    assert cortex.json("health")["ok"]

    def search(question):
        return [hit["source"] for hit in cortex.client.search(question, limit=50)["results"]]

    return pages_found(questions, search)


def test_a_sample_of_the_aws_manuals_answers_their_questions(unstarted, manuals, notes):
    """The pages that answer, and every tenth of the others."""
    questions = read_questions(manuals)
    answering = tuple(f"/{page}" for _, page in questions)
    for number, path in enumerate(sorted((manuals / "corpus").rglob("*.md"))):
        if number % 10 == 0 or str(path).endswith(answering):
            write(notes / path.relative_to(manuals / "corpus"), path.read_bytes())
    found = index_and_ask(unstarted, notes, questions, files=len(list(notes.rglob("*.md"))))
    assert found[1] >= 41
    assert found[5] >= 48


@pytest.mark.full_size
@pytest.mark.timeout(1800)
def test_the_whole_aws_manuals_answer_their_questions(unstarted, manuals):
    assert index_and_ask(unstarted, manuals / "corpus", read_questions(manuals), files=982)[5] >= 45

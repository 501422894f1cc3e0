"""The main job on real documentation."""

import pytest

from benchmarks.questions import pages_found, read_questions


@pytest.mark.timeout(1200)
def test_the_aws_manuals_are_indexed_and_answer_their_questions(unstarted, manuals):
    result = unstarted.json("init", manuals / "corpus")
    assert (result["files"], result["skipped"], unstarted.json("status")["pending"]) == (982, [], 0)

    def search(question):
        return [hit["source"] for hit in unstarted.client.search(question, limit=50)["results"]]

    assert pages_found(read_questions(manuals), search)[5] >= 45
    assert unstarted.json("remine", "--full")["embedded"] == 0
    assert unstarted.json("health")["ok"]

"""Scores a search on questions that each name the page or the turns that answer them."""

import json


def labelled_questions(folder):
    return [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]


def read_questions(folder):
    return [(entry["question"], entry["evidence"][0]["file"]) for entry in labelled_questions(folder)]


def pages_found(questions, search):
    """For 1, 5 and 10: how many questions have their page among that many distinct files. `search` gives paths."""
    found = dict.fromkeys((1, 5, 10), 0)
    for question, page in questions:
        files = list(dict.fromkeys(search(question)))
        for first in found:
            found[first] += any(file.endswith(f"/{page}") for file in files[:first])
    return found


def evidence_found(question, hits):
    """The share of its answering turns that stand whole in the first 4,000 characters of the hits."""
    seen = " ".join("\n".join(hit["text"] for hit in hits)[:4000].split())
    return sum(" ".join(turn["text"].split()) in seen for turn in question["evidence"]) / len(question["evidence"])

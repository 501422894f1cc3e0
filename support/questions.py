"""Scores a search on questions that each name the page or the turns that answer them."""

import json
import re
from pathlib import Path
from statistics import mean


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
    """The share of its answering turns that the first 4,000 characters of the hits hold: 70% of their word triples."""
    seen = _runs_of_words("\n".join(hit["text"] for hit in hits)[:4000])
    turns = [_runs_of_words(turn["text"]) for turn in question["evidence"]]
    return mean(len(turn & seen) >= 0.7 * len(turn) for turn in turns)


def _runs_of_words(text):
    words = re.findall(r"\w+", text.lower())
    return set(zip(*(words[start:] for start in range(min(3, len(words)))), strict=False))


def files_found(question, hits, first):
    """The share of its files that are among the first so many distinct ones. With `any_file`, one is enough."""
    files = list(dict.fromkeys(hit["source"] for hit in hits))[:first]
    wanted = {entry["file"] for entry in question["evidence"]}
    found = [any(file.endswith(f"/{name}") for file in files) for name in wanted]
    return any(found) if question.get("any_file") else mean(found)


def code_questions():
    lines = (Path(__file__).parent / "code-questions.txt").read_text().splitlines()
    pairs = (line.split(" | ") for line in lines if not line.startswith("#"))
    return [
        {"question": text, "evidence": [{"file": file} for file in files.split()], "any_file": True}
        for text, files in pairs
    ]

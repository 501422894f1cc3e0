"""Fits the weights by which a typed turn is flagged as lasting, and writes them into the source.

    python -m scripts.fit_weights DATA/conversations [--leave-out PROJECT] [--to FILE]

It needs `corpus/PROJECT/*.jsonl`, and `lessons.jsonl` with a label for each typed turn.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cortexd.memories.extraction import flagging, weights
from cortexd.text.sentences import Sentence, sentences
from cortexd.transcripts import agent_logs
from cortexd.transcripts.turns import words_in

PENALTY = 2.0
"""Of the squared weights. There are under a hundred lasting turns to learn from."""


class Example(NamedTuple):
    project: str
    said: list[Sentence]
    occasion: str
    label: dict


def examples(data):
    labels = [json.loads(line) for line in (data / "lessons.jsonl").read_bytes().splitlines()]
    by_record = {(one["project"], one["session"], one["uuid"] or one["queued_at"]): one for one in labels}
    for path in sorted(data.glob("corpus/*/*.jsonl")):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        with path.open("rb") as file:
            parts = [part for part in agent_logs.parse(file, agent_logs.Bookmark()) if hasattr(part, "turns")]
        typed = [turn for part in parts for turn in part.turns if turn.voice == "user" and turn.text]
        for number, record in enumerate(records, 1):
            label = by_record.get((path.parent.name, path.name, record.get("uuid") or record["timestamp"]))
            turns = [turn for turn in typed if turn.line == number] if label else []
            if label and not turns:  # it was read when it was queued
                prompt = words_in(record.get("message", {}).get("content"))
                turns = [turn for turn in typed if turn.occasion == "queued" and turn.text in prompt][-1:]
            if said := [sentence for turn in turns for sentence in sentences(turn.text)]:
                yield Example(path.parent.name, said, turns[0].occasion, label)


def fit(given):
    """Logistic regression by Newton's method."""
    rows = [flagging.features(one.said, one.occasion) for one in given]
    names = sorted(rows[0])
    table = np.array([[row[name] for name in names] for row in rows], float)
    truth = np.array([one.label["label"] == "lasting" for one in given], float)
    penalty, found = np.diag([0 if name == "bias" else PENALTY for name in names]), np.zeros(len(names))
    for _ in range(25):
        chances = 1 / (1 + np.exp(-table @ found))
        slope = table.T @ (chances - truth) + penalty @ found
        found -= np.linalg.solve(table.T * (chances * (1 - chances)) @ table + penalty, slope)
    return {name: round(float(weight), 2) for name, weight in zip(names, found, strict=True)}


def source_of(fitted):
    lines = "".join(f'    "{name}": {weight},\n' for name, weight in fitted.items())
    about = "The weights of `flagging.features`. `python -m scripts.fit_weights` writes this file."
    return f'"""{about}"""\n\nWEIGHTS = {{\n{lines}}}\n'


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-out", action="append", default=[], metavar="PROJECT")
    parser.add_argument("--to", type=Path, default=Path(weights.__file__))
    options = parser.parse_args()
    options.to.write_text(
        source_of(fit([one for one in examples(options.data) if one.project not in options.leave_out]))
    )

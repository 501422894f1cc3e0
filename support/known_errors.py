"""Teaches cortexd the errors of a labelled data set, and scores the fixes that it then gives."""

import json
import time


def split(path):
    """The occurrences to teach, and those to look up."""
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    untaught = sorted({row["cause"] for row in rows})[2::3]
    return [row for row in rows if not row["n"] and row["cause"] not in untaught], [row for row in rows if row["n"]]


def score(taught, asked, answers):
    """The share of right fixes among the lookups of taught causes, and of wrong ones among all."""
    known = {row["cause"] for row in taught}
    right = sum(answer == row["fix"] for row, answer in zip(asked, answers, strict=True))
    wrong = sum(answer not in (None, row["fix"]) for row, answer in zip(asked, answers, strict=True))
    return right / sum(row["cause"] in known for row in asked), wrong / len(asked)


def by_cortex(client, taught, asked, seconds=None):
    for row in taught:
        client.evolve(row["output"], command=row["command"], fix=row["fix"])
    for row in asked:
        began = time.perf_counter()
        matches = client.fix(row["output"], command=row["command"])["matches"]
        if seconds is not None:
            seconds.append(time.perf_counter() - began)
        yield matches[0]["fix"] if matches else None

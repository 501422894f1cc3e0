"""What each signal is worth: recall with that one turned off."""

import json
import re

from benchmarks.bench.report import Result, table
from benchmarks.bench.workshop import percent

SIGNALS = ("meaning", "words", "turns", "neighbours", "lead", "document", "speaker", "time", "date", "exact")


def evidence(talk):
    answers = talk.answers(talk.questions)
    return [f"{percent(talk.questions, answers, held_out=held_out):.1f}" for held_out in (False, True)]


def pages(mined):
    answers = mined.answers(mined.questions)
    return " / ".join(f"{percent(mined.questions, answers, first):.0f}" for first in (1, 5))


def as_prose(workshop):
    """With no colon after the names, the same talk is cut and ranked like any text."""
    folders = workshop.corpus("locomo", "prose")
    for path in (path for folder in folders for path in folder.glob("*.md")):
        path.write_text(re.sub(r"(?m)^(\w+): ", r"\1, ", path.read_text()))
    return workshop.mine("prose", folders, workshop.talk.questions)


def measure(workshop):
    talk, manuals, code = workshop.talk, workshop.manuals, workshop.code

    def recall_with(settings):
        for mined in (talk, manuals, code):
            mined.cortex.configure(json.dumps({"search": settings}))
            mined.cortex.json("daemon", "reload")
            mined.cortex.settle()
        return [*evidence(talk), pages(manuals), pages(code)]

    off = {f"`{signal}`": {"weights": {signal: 0}} for signal in SIGNALS} | {"`focus`": {"focus": False}}
    rows = [[label, *recall_with(settings)] for label, settings in off.items()]
    rows = [["**nothing**", *recall_with({})], *rows, ["reading talk as turns", *evidence(as_prose(workshop)), "", ""]]
    head = ["Turned off", "LoCoMo: evidence", "held out", "Manuals: first / in five", "Own code: first / in five"]
    return Result(table(head, rows))

"""What each signal is worth: recall with that one turned off."""

import json
import re

from benchmarks.bench.report import Result, table
from benchmarks.bench.workshop import percent

SIGNALS = ("meaning", "words", "turns", "neighbours", "lead", "document", "speaker", "date", "exact")


def evidence(locomo):
    answers = locomo.answers(locomo.questions)
    return [f"{percent(locomo.questions, answers, held_out=held_out):.1f}" for held_out in (False, True)]


def pages(mined):
    answers = mined.answers(mined.questions)
    return " / ".join(f"{percent(mined.questions, answers, first):.0f}" for first in (1, 5))


def rewritten(workshop, name, pattern, replacement):
    folders = workshop.corpus("locomo", name)
    for path in (path for folder in folders for path in folder.glob("*.md")):
        path.write_text(re.sub(pattern, replacement, path.read_text(), flags=re.MULTILINE))
    return workshop.mine(name, folders, workshop.locomo.questions)


def configured(mined, settings):
    mined.cortex.configure(json.dumps({"search": settings}))
    mined.cortex.json("daemon", "reload")
    mined.cortex.settle()
    return mined


def measure(workshop):
    def recall_with(settings):
        locomo, *paged = (configured(mined, settings) for mined in (workshop.locomo, workshop.manuals, workshop.code))
        return [*evidence(locomo), *map(pages, paged)]

    off = {f"`{signal}`": {"weights": {signal: 0}} for signal in SIGNALS} | {"`focus`": {"focus": False}}
    rows = [[label, *recall_with(settings)] for label, settings in ({"**nothing**": {}} | off).items()]
    # With no colon after the names, the same turns are cut and ranked like any text.
    rows.append(["reading dialogue as turns", *evidence(rewritten(workshop, "prose", r"^(\w+): ", r"\1, ")), "", ""])
    undated = rewritten(workshop, "undated", r"^# .*", "")
    for label, settings in (("nothing", {}), ("`date`", off["`date`"])):
        rows.append([f"{label}, with dates in file names alone", *evidence(configured(undated, settings)), "", ""])
    head = ["Turned off", "LoCoMo: evidence", "held out", "Manuals: first / in five", "Own code: first / in five"]
    return Result(table(head, rows))

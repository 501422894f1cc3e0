"""Tells which command of a line failed, and whether the error is about the command itself."""

import os
import re
from dataclasses import replace
from itertools import pairwise

from cortexd.common.lazy_regex import regex
from cortexd.evolution.cures.invocation import Invocation, is_flag
from cortexd.evolution.signatures.messages import parse
from cortexd.evolution.signatures.missing import missing_in, missing_program
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.text.shell.effects import does_work, effect_of
from cortexd.text.shell.runs import Pipeline

_MISUSE = regex(
    r"(?i)\b(?:unrecogni[sz]ed|unknown|unexpected|illegal|invalid|unsupported|bad|no such|missing)\b.{0,15}"
    r"\b(?:(?:sub)?command|option|flag|argument|script|task|target|skill)|is not an? \S+ command|no rule to make"
    r"|permission denied"
)
_NO_FOLDER = regex(r"\bcd:(?:\d+:)? ")
_CHARS_THAT_SUM_UP = 600


def _words_in(text: str) -> set[str]:
    return {word.strip(".:").rpartition("/")[2] for word in re.findall(r"[\w./:+-]+", text)}


def blamed_words(run: Invocation, report: ErrorReport) -> set[str]:
    """The words of a command that the error rejects, as a program that is not there or a flag that it lacks."""
    named: set[str] = set()
    for line in report.lines[:2]:
        if thing := missing_in(line):
            named.add(thing.name)
        if misuse := _MISUSE.search(line):
            named |= _words_in(line) - _words_in(misuse[0]) - {parse(line).program}
    lacking = {
        value.text
        for line in report.lines[:1]
        if parse(line).is_about_something_missing
        for value in parse(line).values
        if value.kind != "word"
    }
    options = {
        flag for flag, value in pairwise(run.words) if flag.startswith("--") and flag != "--" and value in lacking
    }
    return options | {
        word
        for word in run.words
        if word.partition("=")[0].rpartition("/")[2] in named or (is_flag(word) and word.strip("-") in named)
    }


def failed_in(line: list[Pipeline], output: str, report: ErrorReport) -> tuple[int, Invocation]:
    """The position and the command that failed: the one that the output names, or else the last that does work."""
    first = report.lines[0] if report.lines else ""
    working = [at for at, one in enumerate(line) if does_work(effect_of(one.head))]
    working = working or [at for at, one in enumerate(line) if effect_of(one.head) != "nothing"] or [len(line) - 1]
    entering = next((at for at, one in enumerate(line) if one.head.program == "cd"), None)
    if entering is not None and _NO_FOLDER.search(first):
        nowhere = os.path.join(line[entering].folder, line[entering].head.texts[-1])
        return working[-1], replace(Invocation.of(line[working[-1]]), folder=nowhere)
    speaker = missing_program(first) or parse(first).program
    for at, pipeline in enumerate(line):
        if stage := next((stage for stage in pipeline.stages if speaker and stage.program == speaker), None):
            return at, Invocation.of(pipeline, stage)
    runs = {at: Invocation.of(line[at]) for at in working}
    if at_fault := [at for at, run in runs.items() if blamed_words(run, report)]:
        return at_fault[0], runs[at_fault[0]]
    ending = set(re.findall(r"[\w-]+", output[-_CHARS_THAT_SUM_UP:]))

    def suspicion(at: int) -> tuple[bool, bool, bool, int]:
        run = runs[at]
        can_refuse = run.effect == "checks" or run.head[-1] == "commit"  # a commit runs the project's checks
        return any(word in first for word in run.operands if word[1:]), run.head[-1] in ending, can_refuse, at

    at = max(runs, key=suspicion)
    return at, runs[at]

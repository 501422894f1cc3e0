"""Finds that another command did what a failed one was meant to, and keeps only how the two differ."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from os.path import basename, relpath

from cortexd.common.lazy_regex import regex
from cortexd.common.paths import is_within
from cortexd.evolution.cures import blame, causes
from cortexd.evolution.cures.invocation import TEXT, Invocation, is_flag, is_operand, is_plain, shared_start
from cortexd.evolution.cures.rewrite import Relocation, Rewrite
from cortexd.evolution.signatures.missing import missing_program
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.text.shell.effects import SETS_UP, is_runner
from cortexd.text.shell.wrappers import SHELLS

# A run with one of these does less, or minds less. That it passes shows nothing.
_NARROWS = regex(
    r"-[kmpt]|--?(?:run|filter|grep|only|skip|ignore\S*|exclude|deselect|select|package|lib|bin|tests?|lf|short|dry-run"
    r"|no-run|collect-only|list|exit-zero|passWithNoTests|test-?name-?pattern|update\S*)",
    re.IGNORECASE,
)


_NO_CURE = frozenset("doas nice nohup su sudo time timeout".split())


def _narrows(added: Iterable[str]) -> bool:
    return any(_NARROWS.fullmatch(word.partition("=")[0]) for word in added)


def _are_namesakes(one: str, other: str) -> bool:
    """Whether two programs are versions of one, as `python` and `python3`, or `sed` and `gsed`."""
    short, long = sorted((basename(one), basename(other)), key=len)
    return short in long and len(long) - len(short) <= 4


def _first_plain(words: list[str]) -> str | None:
    return words[0] if words and is_plain(words[0]) else None


def _may_run(prefix: list[str], tool: str) -> bool:
    """Whether the words in front of a tool can be what runs it, and make a difference that an agent may make."""
    if not prefix:
        return True
    if prefix[0] in _NO_CURE or SETS_UP.intersection(prefix) - {"ci"}:
        return False
    runs_files = is_runner(basename(prefix[0])) or prefix[0] in SHELLS or prefix[-1] in ("--", "run", "exec")
    return is_plain(tool) or runs_files or "bin/" in tool


class _Pair:
    """A command that failed, and one that passed."""

    def __init__(self, failed: Invocation, passed: Invocation, report: ErrorReport) -> None:
        self.failed, self.passed, self.report = failed, passed, report
        self.blamed = blame.blamed_words(failed, report)
        self.lacks = not report.is_vague and causes.is_about_something_missing(report.text)

    def other_runner(self) -> Rewrite | None:
        """The same tool behind another runner or wrapper, or without one."""
        old, new = self.failed.words, self.passed.words
        old_names, new_names = [*map(basename, old)], [*map(basename, new)]
        shared = ((i, j) for i, one in enumerate(old_names) for j, other in enumerate(new_names) if one == other)
        i, j = next(((i, j) for i, j in shared if not is_flag(old[i]) and (is_plain(old_names[i]) or not i)), (0, 0))
        if not (i or j):
            return self._other_program()
        if self.failed.effect != self.passed.effect or not _may_run(new[:j], new[j]):
            return None
        rest, other_rest = old[i + 1 :], new[j + 1 :]
        is_the_runners = bool(self.blamed.intersection(old[: i + 1]))
        is_alike = _first_plain(rest) == _first_plain(other_rest) and (is_the_runners or self._does_no_less())
        are_runners = not (i and j) or is_the_runners or (is_runner(old_names[0]) and is_runner(new_names[0]))
        if not (are_runners and (rest == other_rest or is_alike)):
            return None
        is_named = is_plain(old_names[i]) and (not (i and j) or old_names[i] in self.blamed or j + i > 2)
        return Rewrite(old[: i + is_named] or old[:1], new[: j + (is_named or not i)])

    def _does_no_less(self) -> bool:
        added = set(self.passed.words) - set(self.failed.words)
        files = {word for word in self.passed.operands if not word.startswith(("'", '"'))}
        return self.lacks and files <= self.failed.operands and not _narrows(added)

    def _other_program(self) -> Rewrite | None:
        (old, *rest), (new, *other_rest) = self.failed.words, self.passed.words
        if old == new or (self.passed.effect == "shows") != (self.failed.effect == "shows"):
            return None
        is_blamed = old in self.blamed
        if _are_namesakes(old, new) and (rest == other_rest or is_blamed):
            return Rewrite([old], [new])
        if is_blamed and rest and rest == other_rest:
            return Rewrite([old], [new])
        if self.blamed and self.failed.fed_by and self.failed.fed_by == self.passed.fed_by:
            return Rewrite(
                *([word for word in run.words if not is_operand(word)] for run in (self.failed, self.passed))
            )
        return None

    def other_options(self) -> Rewrite | None:
        """The same program with other flags, another subcommand or a variant of its script."""
        old, new = self.failed.words, self.passed.words
        removed, added = ([word for word in one if word not in other] for one, other in ((old, new), (new, old)))
        if old[0] != new[0] or _narrows(added):
            return None
        subcommands = [
            [word for word in changed if word in run.head]
            for changed, run in ((removed, self.failed), (added, self.passed))
        ]
        has_same_operands = self.failed.operands <= self.passed.operands
        if self.blamed.intersection(removed):
            is_cure = self._keeps_its_purpose(*subcommands)
        elif all(subcommands):
            is_variant = re.match(rf"{re.escape(subcommands[0][0])}[:_-]", subcommands[1][0])
            is_narrower = re.search(r"unit|fast|quick|smoke", subcommands[1][0])
            has_same_target = self.failed.operands and has_same_operands and self.passed.effect == "checks"
            is_cure = self.lacks and bool((is_variant and not is_narrower and self._does_no_less()) or has_same_target)
        else:
            is_cure = has_same_operands and any(map(is_flag, [*added, *removed])) and self._only_flags_differ()
        return self._difference() if is_cure else None

    def _keeps_its_purpose(self, removed: list[str], added: list[str]) -> bool:
        if not added or not removed:
            return self.passed.head[-1] in self.failed.words or self.failed.head[-1] in self.passed.words[1:]
        is_akin = SequenceMatcher(None, removed[0], added[0]).ratio() >= 0.6
        return removed[0] in self.blamed and (is_akin or bool(self.failed.operands & self.passed.operands))

    def _only_flags_differ(self) -> bool:
        """Whether all else that differs is a value of a flag. Without a reason in the error, none may be dropped."""
        old, new = self.failed.words, self.passed.words
        is_option = (is_flag(word) or is_flag(new[at - 1]) for at, word in enumerate(new) if word not in old)
        return all(is_option) and all(word in new for word in old) and not self.report.is_vague

    def _difference(self) -> Rewrite:
        old, new = self.failed.words, self.passed.words
        keeps_head = shared_start(self.failed.head, self.passed.head)

        def part(words: list[str], others: list[str], *, keeps_values: bool) -> list[str]:
            kept = words[:keeps_head]
            for before, word in zip(words[keeps_head - 1 :], words[keeps_head:], strict=False):
                is_value = is_flag(before) and before not in others and "=" not in before and not is_flag(word)
                if word not in others and (is_value or not is_operand(word)):
                    kept.append(TEXT if is_value and not keeps_values else word)
            return kept

        is_plain_drop = not any(map(is_flag, set(new) - set(old))) and len(self.failed.head) == keeps_head
        replacement = old[:keeps_head] if is_plain_drop and keeps_head == 1 else part(new, old, keeps_values=True)
        return Rewrite(part(old, new, keeps_values=False), replacement)

    def wrapped_tool(self) -> Rewrite | None:
        """A program that a script did not find, run behind a runner."""
        program, new = missing_program(self.report.lines[0]), self.passed.words
        if not (program and program in new[1:] and is_runner(self.passed.program)):
            return None
        prefix = new[: new.index(program) + 1]
        is_run = self.passed.effect in ("checks", "tidies", "changes") and program not in self.failed.words
        return Rewrite([program], prefix) if is_run else None

    def other_tool(self) -> Rewrite | None:
        """What stood in for the call of one of the agent's tools."""
        name, *arguments = self.failed.words
        said = set(re.findall(r"[\w:./-]*\w", self.report.text))
        wrong = [word for word in arguments if word.rpartition("=")[2].strip("'/") in said]
        if self.passed.is_tool and self.passed.words[0] == name:
            keys = {word.partition("=")[0] for word in wrong} | said
            others = [word for word in self.passed.words[1:] if word not in arguments]
            right = [word for word in others if word.partition("=")[0] in keys or ("=" not in word and wrong)]
            is_akin = not wrong or not right or SequenceMatcher(None, wrong[0], right[0]).ratio() >= 0.4
            return Rewrite([name, *wrong], [name, *right]) if right and is_akin else None
        meant = {part for word in wrong for part in re.findall(r"[a-z]{3,}", word.rpartition("=")[2])}
        does_it = self.passed.effect != "shows" and meant.intersection(self.passed.head)
        return Rewrite([name, *wrong], self.passed.head) if does_it else None


def rewrite_between(failed: Invocation, passed: Invocation, report: ErrorReport) -> Rewrite | None:
    pair = _Pair(failed, passed, report)
    if failed.is_tool or passed.is_tool:
        return pair.other_tool() if failed.is_tool else None
    only_asks = {"--version", "--help", "-h"}.intersection(passed.words).difference(failed.words)
    if only_asks or passed.effect == "nothing" or (failed.effect == "shows" and not pair.blamed):
        return None
    found = pair.other_options() or pair.other_runner() or pair.wrapped_tool()
    return found if found and found.old != found.new else None


def relocation_between(failed: Invocation, passed: Invocation, report: ErrorReport, root: str) -> Relocation | None:
    """The same command in another folder of the project, after an error about something that was not there."""
    has_same_target = failed.operands == passed.operands or failed.operands & passed.operands
    is_alike = failed.head == passed.head and has_same_target and not failed.is_tool
    if not (is_alike and failed.folder != passed.folder and is_within(passed.folder, root)):
        return None
    is_explained = causes.is_about_something_missing(report.text) and failed.effect != "shows"
    return Relocation(failed.head, relpath(passed.folder, root)) if is_explained else None

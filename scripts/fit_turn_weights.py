"""Fits the weights that order hits from conversations: python -m scripts.fit_turn_weights DATA

It prints them for cortexd/search/turn_order.py, and what a fit scores on each project that was left out of it. One
climb overfits a hundred questions, so the weights are the mean of many, each on a sample of them.
"""

import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from cortexd.search import turn_order
from cortexd.store import drawers
from support import real_projects
from support.harness import eventually, git
from support.in_process import LocalClient, open_palace

CLIMBS = 40
CHOICES = {
    **dict.fromkeys(turn_order.GAINS, (0, 0.15, 0.3, 0.6, 1, 1.4)),
    **dict.fromkeys(turn_order.FACTORS, (0, 0.05, 0.1, 0.2, 0.3)),
    "crowding": (0, 0.015, 0.03, 0.06),
}


class Case(NamedTuple):
    project: str
    question: dict
    traits_from: tuple
    """The arguments of `turn_order.traits_of`."""
    traits: turn_order.TurnTraits
    keywords: np.ndarray
    """For each hit, which keywords it holds."""

    @property
    def is_a_decision(self):
        return self.question["type"] == "decision"


def cases_of(data, project):
    with tempfile.TemporaryDirectory() as work, closing(open_palace(Path(work, "palace"))) as palace:
        git(checkout := Path(work, project), "init")
        palace.indexer.start()
        client = LocalClient(palace)
        client.mine(real_projects.transcripts(data, checkout))
        eventually(lambda: not palace.indexer.pending(), 600)
        for question in (one for one in real_projects.questions(data) if one["project"] == project):
            with patch.object(turn_order, "traits_of", wraps=turn_order.traits_of) as spy:
                client.search(question["question"], limit=30)
            _, turns, _ = given = spy.call_args.args
            with palace.store.read() as db:
                rows = drawers.by_keys(db, (turn.key for turn in turns))
            met = [real_projects.keywords_met(question, turn.text, rows[turn.key]["path"] or "") for turn in turns]
            yield Case(project, question, given, turn_order.traits_of(*given), np.array(met))


def chars_to_read(case, weights):
    """How far into the hits one must read for the whole answer."""
    order = turn_order.order_of(case.traits, weights)
    keywords, lengths = case.keywords[order], case.traits.lengths[order]
    last = keywords.argmax(0).max()
    return lengths[: last + 1].sum() - lengths[last] / 2 if keywords.any(0).all() else np.inf


def worth(cases, weights):
    """A smooth count of the questions that are answered in time. Those about decisions are few, and count twice."""
    lengths = np.array([chars_to_read(case, weights) for case in cases]) / real_projects.ANSWER_CHARS
    return np.average(1 / (1 + lengths**3), weights=[1 + case.is_a_decision for case in cases])


def climb(cases, seed):
    chance = random.Random(seed)
    sample, weights = chance.choices(cases, k=len(cases)), dict.fromkeys(CHOICES, 0)
    best = worth(sample, weights)
    for name in (*chance.sample(list(CHOICES), len(CHOICES)), *chance.sample(list(CHOICES), len(CHOICES))):
        for value in CHOICES[name]:
            if (reached := worth(sample, weights | {name: value})) > best + 0.001:
                best, weights = reached, weights | {name: value}
    return weights


def fit(cases):
    with ProcessPoolExecutor() as pool:
        climbs = list(pool.map(climb, [cases] * CLIMBS, range(CLIMBS)))
    return {name: round(float(np.mean([weights[name] for weights in climbs])), 2) for name in CHOICES}


def score(cases, weights):
    answered = [case for case in cases if chars_to_read(case, weights) <= real_projects.ANSWER_CHARS]
    decisions = [sum(case.is_a_decision for case in group) for group in (answered, cases)]
    return f"{len(answered)} of {len(cases)} questions, {decisions[0]} of {decisions[1]} about decisions"


def report(cases):
    for project in sorted({case.project for case in cases}):
        own, others = ([case for case in cases if (case.project == project) == side] for side in (True, False))
        print(f"{project}: {score(own, dict.fromkeys(CHOICES, 0))} unordered; {score(own, fit(others))} left out")
    weights = fit(cases)
    print(f"all: {score(cases, weights)}\n{weights}")


def main(data):
    projects = sorted({question["project"] for question in real_projects.questions(data)})
    report([case for project in projects for case in cases_of(data, project)])


if __name__ == "__main__":
    main(Path(sys.argv[1]))

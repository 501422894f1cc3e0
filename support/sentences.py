"""Scores extraction on a file of model-labelled sentences."""

from dataclasses import dataclass
from pathlib import Path

from cortexd.memories.extraction.statements import statements

DEVELOPMENT_SET = Path(__file__).parent / "sentences.txt"
NONE = "none"


@dataclass
class Outcome:
    sentence: str
    label: str
    found: str


def outcomes(path):
    label = None
    for line in path.read_text().splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and label:
            yield Outcome(line, label, next((statement.kind for statement in statements(line)), NONE))


def scores(results):
    """Precision and recall. The right sentence under the wrong kind counts against both."""
    right = sum(result.found == result.label != NONE for result in results)
    return right / sum(r.found != NONE for r in results), right / sum(r.label != NONE for r in results)

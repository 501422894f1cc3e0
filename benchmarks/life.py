"""A seeded year of writing, repeating, editing and asking. It is the same for every palace that lives through it."""

import os
import random
import re
from collections import defaultdict
from pathlib import Path

from support.harness import write
from support.notes import REVERSED
from support.questions import labelled_questions

DAYS = 365
HERE = Path(__file__).parent
_LAST_SITTING = 300
_MANUAL_EVERY = 60

# How people and agents say a thing again.
RESTATED = (
    lambda text: text,
    lambda text: f"Note: {text}",
    lambda text: text.replace("\n\n", "\n").rstrip("."),
    lambda text: text.replace("'", "’").replace("! ", ". "),
    lambda text: text.replace("I'm", "I am").replace("don't", "do not").replace(" really ", " "),
)
RESAVED = (
    lambda text: text,
    lambda text: text.replace("\n", "  \r\n"),
    lambda text: text.replace("'", "’"),
)


def letters_of(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def lines_of(path):
    return [line for line in path.read_text().splitlines() if line and line[0] not in "#["]


def work_notes():
    """Those that the thresholds for connections were not chosen on."""
    return [*lines_of(HERE / "work-notes.txt"), *lines_of(HERE / "held-out-sentences.txt")]


def _spread(things, days):
    by_day = defaultdict(list)
    for number, thing in enumerate(things):
        by_day[number * days // len(things)].append(thing)
    return by_day


class Life:
    def __init__(self, data, folder, client, clock, *, repeats):
        self.rng, self.folder, self.client, self.clock, self.repeats = random.Random(0), folder, client, clock, repeats
        self.questions = labelled_questions(data / "locomo")
        self.sittings = _spread(sorted(data.glob("locomo/corpus/*/*.md"), key=lambda path: path.name), _LAST_SITTING)
        self.manuals = sorted((data / "aws-docs" / "corpus").iterdir())
        notes = work_notes()
        self.notes = _spread(self.rng.sample(notes, len(notes)), DAYS)
        self.files, self.copies = [], []
        self.said_first = {}
        """What each repeat repeats, both as `letters_of` gives them."""
        self.reversals = []
        """Each with its kind, and the ids of the passage and of the note that reverses it."""

    def live(self, day):
        if day % _MANUAL_EVERY == 0 and day // _MANUAL_EVERY < len(self.manuals):
            self.client.mine(self.manuals[day // _MANUAL_EVERY], layer="knowledge")
        for sitting in self.sittings[day]:
            self.files.append(self.save(self.folder / sitting.parent.name / sitting.name, sitting.read_text()))
        for note in self.notes[day]:
            self.client.add(note, wing="team")
        if self.repeats:
            self.repeat()
            if day % 7 == 3:
                self.copy(day)
                self.edit()
                self.reverse()
        for question in self.rng.sample(self.questions[::2], 2):  # the other half is never asked
            if (self.folder / question["wing"]).exists():
                self.client.search(question["question"], wing=question["wing"])

    def save(self, path, text):
        """As the watcher would take it in."""
        os.utime(write(path, text), (self.clock(), self.clock()))
        self.client.mine(path, wing=path.relative_to(self.folder).parts[0])
        return path

    def passage(self):
        drawers = self.client.list(source=self.rng.choice(self.files), limit=1000)["results"]
        return self.rng.choice(sorted(drawers, key=lambda drawer: drawer["lines"]))

    def repeat(self):
        passage = self.passage()
        text = self.rng.choice(RESTATED)(passage["text"])
        self.said_first[letters_of(text)] = letters_of(passage["text"])
        self.client.add(text, wing=passage["wing"])

    def copy(self, day):
        path = self.rng.choice(self.files)
        self.copies.append(
            self.save(path.parent / f"copy{day}" / path.name, self.rng.choice(RESAVED)(path.read_text()))
        )

    def edit(self):
        path = self.rng.choice(self.files + self.copies)
        turns = path.read_text().split("\n")
        turns.insert(
            self.rng.randrange(2, len(turns)), f"(To do: ask about this again in {self.rng.randrange(2, 9)} days.)"
        )
        self.save(path, "\n".join(turns))

    def reverse(self):
        for kind, change in REVERSED.items():
            for passage in (self.passage() for _ in range(20)):
                heading, text = re.fullmatch(r"(#.*\n)?(?s:(.*))", passage["text"]).groups("")
                if change(text) != text:
                    added = self.client.add(heading + change(text), wing=passage["wing"])
                    self.reversals.append((kind, passage["id"], added["id"]))
                    break

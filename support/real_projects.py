"""Real conversations and histories from the data folder, laid out as a user would have them."""

import json
from pathlib import Path

from support.harness import git

ANSWER_CHARS = 4000
HISTORIES = ("cc-backend", "entire-cli")


def clone(data, name, folder):
    git(folder, "clone", data.absolute() / "histories" / f"{name}.bundle", name)
    return folder / name


def transcripts(data, checkout):
    """Copies a project's conversations to beside its checkout, as if they had taken place there."""
    logs, recorded = checkout.with_name(f"{checkout.name}-transcripts"), f"/home/dev/{checkout.name}".encode()
    logs.mkdir()
    for path in (data / "conversations" / "corpus" / checkout.name).glob("*.jsonl"):
        (logs / path.name).write_bytes(path.read_bytes().replace(recorded, bytes(checkout)))
    return logs


def questions(data):
    return [json.loads(line) for line in (data / "conversations" / "questions.jsonl").read_text().splitlines()]


def keywords_met(question, text, source):
    """For each of a question's keywords, whether a hit from the right conversation holds it."""
    is_right = Path(source).name in question["sessions"]
    return [is_right and any(word in text.lower() for word in one.split("|")) for one in question["keywords"]]

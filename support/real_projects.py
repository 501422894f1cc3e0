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


def many_conversations(data, scratch, count):
    """Copies the conversations as often as it takes, each time as other projects.

    Gives their folder, and each one's checkout and id.
    """
    corpus = sorted((data / "conversations" / "corpus").glob("*/*.jsonl"))
    chosen = [(copy, path) for copy in range(-(-count // len(corpus))) for path in corpus]
    (logs := scratch / "transcripts").mkdir()
    started = []
    for copy, path in chosen[:: len(chosen) // count]:
        checkout, text = scratch / f"{path.parent.name}{copy}", path.read_text()
        name = json.loads(text.partition("\n")[0])["sessionId"]
        git(checkout, "init")
        text = text.replace(f"/home/dev/{path.parent.name}", str(checkout)).replace(name, f"{copy}{name}")
        text = text.replace('uid": "', f'uid": "{copy}').replace('uid":"', f'uid":"{copy}')
        (logs / f"{copy}{path.name}").write_text(text)
        started.append((checkout, f"{copy}{name}"))
    return logs, started


def questions(data):
    return [json.loads(line) for line in (data / "conversations" / "questions.jsonl").read_text().splitlines()]


def keywords_met(question, text, source):
    """For each of a question's keywords, whether a hit from the right conversation holds it."""
    is_right = Path(source).name in question["sessions"]
    return [is_right and any(word in text.lower() for word in one.split("|")) for one in question["keywords"]]

"""How often `cortex context` recalls a note for a prompt that it bears on, and for one that it does not.

python -m benchmarks.context DATA
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from support.harness import Cortex
from support.questions import labelled_questions, read_questions

# Model-written: prompts, each with the note of a young project that bears on it.
NOTES = {
    "add a new webhook handler for refunds": (
        "The payment webhook is retried three times, so its handler has to be idempotent."
    ),
    "I can't reach staging, which port is it on?": "Staging runs on port 8443 behind the office VPN.",
    "change how invoice numbers are generated": "Invoices are numbered per tenant, with no gaps, for the auditors.",
    "why are order inserts slow at night?": "The nightly export locks the orders table for ten minutes.",
    "users get logged out in checkout on Safari": "Safari drops our session cookie inside the embedded checkout.",
    "how do I sign a release?": "Release builds are signed on the Mac mini in the server room.",
    "search results are out of date, rebuild the index": (
        "The search index is rebuilt with make reindex, which takes an hour."
    ),
    "large image uploads fail with 413": "Images over 20 MB are rejected by nginx before they reach the app.",
    "fix the typo in the German translation": "Translations come from Weblate; edits in the repo are overwritten.",
    "I turned the flag on but nothing changed": "The feature flags are cached for five minutes in each worker.",
    "can we upgrade Postgres to 17?": "Postgres is upgraded by the platform team, never by us.",
    "where can I see the password reset email locally?": "Emails in development go to Mailpit on localhost:8025.",
    "remove the old v1 routes": "The mobile app still calls /v1/profile, so that route has to stay.",
    "raise the rate limit for one customer": "Rate limits are counted per API key in Redis.",
    "Chinese text shows as boxes in the PDF": "The PDF renderer needs the Noto fonts installed in the image.",
    "the daily report is off by one hour": "Cron jobs run in UTC, while reports are in Berlin time.",
    "the end-to-end tests fail on an empty database": "End-to-end tests need the seed data from scripts/seed.py.",
    "restore an account that was deleted last week": (
        "Deleted accounts are kept for thirty days before they are erased."
    ),
    "Stripe says my test key is invalid": "The Stripe test key only works with the EU sandbox.",
    "why is this error missing from Sentry?": "Sentry ignores errors from browser extensions.",
}
UNRELATED = [
    *("rename this variable", "thanks, that works", "run the formatter", "explain this function", "continue"),
    *("write a haiku about autumn", "what is a monad?", "make the button blue", "add a dark mode to the settings page"),
    *("commit and push", "sort the imports", "how do I reverse a list in Python?", "split this class in two", "yes"),
    *("add a docstring here", "what time is it in Tokyo?", "the sidebar overlaps the footer", "undo your last change"),
    *("implement breadth-first search", "bump the version and update the changelog"),
]


def recalled(cortex, prompt, wing):
    items = cortex.client.context(prompt, wing=wing)["items"]
    return [item for item in items if item["group"] == "relevant"]


def young_project(cortex):
    ids = {prompt: cortex.client.add(note, wing="young")["id"] for prompt, note in NOTES.items()}
    found = sum(its_id in [item["id"] for item in recalled(cortex, prompt, "young")] for prompt, its_id in ids.items())
    noise = sum(bool(recalled(cortex, prompt, "young")) for prompt in UNRELATED)
    print(f"notes: the right one for {found} of {len(NOTES)} prompts; any for {noise} of {len(UNRELATED)} others")


def long_conversations(cortex, data):
    for folder in sorted((data / "locomo" / "corpus").iterdir()):
        cortex.client.mine(folder, wing=folder.name)
    questions = labelled_questions(data / "locomo")
    found, seconds = 0, []
    for entry in questions:
        began = time.perf_counter()
        sources = [item["source"] for item in recalled(cortex, entry["question"], entry["wing"])]
        seconds.append(time.perf_counter() - began)
        found += any(source.endswith(evidence["file"]) for source in sources for evidence in entry["evidence"])
    others = [*(question for question, _ in read_questions(data / "aws-docs")), *UNRELATED]
    asked = [(prompt, wing) for wing in sorted({entry["wing"] for entry in questions}) for prompt in others]
    noise = sum(bool(recalled(cortex, prompt, wing)) for prompt, wing in asked)
    print(f"LoCoMo: a right file for {found} of {len(questions)} questions; any for {noise} of {len(asked)} others")
    print(f"median call: {1000 * statistics.median(seconds):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
        cortex.start().settle()
        young_project(cortex)
        long_conversations(cortex, data)


if __name__ == "__main__":
    main()

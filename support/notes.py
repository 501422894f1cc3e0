"""Model-written notes and prompts, and edits that reverse what a note says."""

import re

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
# Each changes one thing, or nothing if the text has no such thing.
REVERSED = {
    "number": lambda text: re.sub(r"\d+", lambda found: str(int(found[0]) + 1), text, count=1),
    "name": lambda text: re.sub(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b(?<!Morgan)", "Morgan", text, count=1),
    "negation": lambda text: re.sub(r"\b(is|was|are|will) (?!not\b)", r"\1 not ", text, count=1),
}

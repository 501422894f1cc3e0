"""Bloated instruction files with rules hidden in them: one model-written, and one put together from real text."""

import json
import re

from cortexd.evolution.signatures.output import report_of
from support.harness import write
from support.questions import labelled_questions, read_questions

RULES = [
    "Tests live beside the code.",
    "Two spaces in YAML.",
    "Never run the seed script against production.",
    "| `/admin` | Must only be called from the VPN |",
    "Use the v2 routes for new code.",
    "From now on, every migration gets a rollback.",
    "Before a release, always run:",
    "make smoke",
    "Schema changes require a review by Ops.",
    "本番環境には触らないこと。",
    "DB_PASSWORD=hunter2hunter2",
    "@docs/team.md",
]
FIXES = {
    "ModuleNotFoundError: No module named 'yaml'": "Install PyYAML.",
    "Error: listen EADDRINUSE: address already in use :::3000": "Stop what is on port 3000.",
    "sqlite3.OperationalError: database is locked": "Close the other connection.",
    "fatal: refusing to merge unrelated histories": "Pull with `--allow-unrelated-histories`.",
    "KeyError: 'STRIPE_KEY'": "Export STRIPE_KEY.",
}
QUESTIONS = {
    "which route refunds an order?": "/orders/refund",
    "how long are webhooks retried?": "for three days",
    "what does the invoices table hold?": "gapless number",
    "why did we leave Redis?": "evicted carts",
    "what caused the checkout outage?": "expired certificate",
    "sqlite says the database is locked": "Close the other connection",
}
_ERRORS, _CURES = list(FIXES), list(FIXES.values())

BLOATED = f"""\
# Shop API guidelines

{RULES[11]}

## Conventions

- {RULES[0]}

### Examples

{RULES[1]}

## Known solutions

- `{_ERRORS[0]}` → {_CURES[0]}
- {RULES[2]}
- **Error:** `` {_ERRORS[1]} ``
  **Fix:** {_CURES[1]}

### {_ERRORS[2]}

**Cause:** Two writers.

**Solution:** {_CURES[2]}

### Others

| Error | Fix |
|---|---|
| `{_ERRORS[3]}` | {_CURES[3]} |
| `{_ERRORS[4]}` | {_CURES[4]} |

## API reference

### Orders

| Route | Does |
|---|---|
| `/orders` | Lists the orders of a tenant, fifty to a page, newest first |
{RULES[3]}
| `/orders/refund` | Pays an order back in full or in part, and notifies the customer |

### Webhooks

A delivery that gets no 2xx answer is retried with a growing delay for three days.
Each carries a signature in its header, made from the body and the time.

{RULES[4]}

```sh
# Not a heading
{RULES[10]}
```

### Tables

- `invoices`: one row for each bill, with a gapless number for each tenant and year.
- {RULES[8]}
- `carts`: what a visitor has picked, kept for thirty days after the last visit.

{RULES[9]}

## History

### 2026-03-04

We moved the sessions from Redis to Postgres, because it evicted carts under memory pressure.

{RULES[5]}

{RULES[6]}

```sh
{RULES[7]}
```

### 2026-05-11

Checkout was down for forty minutes. An expired certificate on the payment proxy had gone unnoticed."""
REFERENCE_LINES = 1900
SITTINGS = 12
PLANTED_EVERY = 4


def standing_rules(*files):
    """The model-written conventions in these files of labelled sentences."""
    blocks = (block for file in files for block in re.findall(r"\[convention\]\n([^\[]*)", file.read_text()))
    return [line for block in blocks for line in block.splitlines() if line.strip() and not line.startswith("#")]


def reference(data):
    """Pages of the manuals, each with a question that it answers."""
    sections, lines = [], 0
    for page, question in {page: question for question, page in read_questions(data / "aws-docs")}.items():
        text = re.sub(r"(?m)^(#+) ", r"#\1 ", (data / "aws-docs" / "corpus" / page).read_text())
        if (lines := lines + text.count("\n")) > REFERENCE_LINES:
            break
        sections.append((text, question))
    return sections


def history(data):
    """Sittings of a conversation, each with the first question that it alone answers."""
    asked = {}
    for entry in labelled_questions(data / "locomo"):
        if len(entry["evidence"]) == 1:
            asked.setdefault(entry["evidence"][0]["file"], entry["question"])
    paths = ((next((data / "locomo" / "corpus").rglob(file)), q) for file, q in asked.items())
    return [(re.sub(r"(?m)^# ", "## ", path.read_text()), question) for path, question in list(paths)[:SITTINGS]]


def known_solutions(data):
    """In three of the forms that people keep them in, each with another output of that error."""
    rows = [json.loads(line) for line in (data / "errors" / "dev.jsonl").read_text().splitlines()]
    again = {row["cause"]: row["output"] for row in rows if row["n"] == 1}
    forms = ["**Error:** `` {} ``\n**Fix:** {}\n", "- `` {} `` → {}\n", "```\n{}\n```\n\nSolution: {}\n"]
    for number, row in enumerate(row for row in rows if not row["n"]):
        entry = forms[number % 3].format(report_of(row["output"]).lines[0], row["fix"])
        yield f"## Problem {number + 1}\n\n{entry}", again[row["cause"]], row["fix"]


def parts_in(data):
    return {"known-solutions": list(known_solutions(data)), "reference": reference(data), "history": history(data)}


def lay_out(project, rules, parts):
    """Some of the rules are planted where they do not belong."""
    planted = rules[::PLANTED_EVERY]
    kept = "".join(f"- {rule}\n" for rule in rules if rule not in planted)
    write(project / "CLAUDE.md", f"# Shop\n\n## Rules\n\n{kept}\n" + "".join(f"@docs/{name}.md\n" for name in parts))
    places = [(name, at) for name, sections in parts.items() for at in range(len(sections))]
    texts = {name: [section[0] for section in sections] for name, sections in parts.items()}
    for number, rule in enumerate(planted):
        name, at = places[number * len(places) // len(planted)]
        texts[name][at] += f"\n\n{rule}\n"
    for name, sections in texts.items():
        write(project / "docs" / f"{name}.md", f"# {name.replace('-', ' ').title()}\n\n" + "\n".join(sections))

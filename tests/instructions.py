"""A model-written instruction file with all that bloats one, and rules hidden among it."""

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

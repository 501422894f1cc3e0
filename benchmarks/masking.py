"""Masking, both ways: made-up secrets that reach a palace, and lines of real text that are masked.

python -m benchmarks.masking FOLDER... [--list] [--seeds N]

Whether a masked line held a secret takes a reader, so --list prints each one.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from cortexd.common.masking import MASK, mask_secrets
from support.harness import Cortex
from support.secret_forms import FORMS, plant

SUFFIXES = {".md", ".rst", ".txt", ".py", ".js", ".yaml", ".yml", ".toml", ".cfg", ".ini", ".sh", ".jsonl"}
MAX_FILE_BYTES = 10 * 2**20


def strings_in(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
    elif isinstance(value, str):
        yield value


def texts_in(folder):
    """Of JSON lines, each string, as a reader of transcripts would take it."""
    for path in sorted(folder.rglob("*")):
        is_ours = any("cortexd" in part for part in path.parts)
        if path.suffix in SUFFIXES and path.is_file() and path.stat().st_size < MAX_FILE_BYTES and not is_ours:
            if path.suffix == ".jsonl":
                yield from strings_in([json.loads(line) for line in path.read_bytes().splitlines()])
            else:
                yield path.read_text(errors="replace")


def on_real_text(folder, is_listed):
    texts, lines, began = list(texts_in(folder)), set(), time.perf_counter()
    for text in texts:
        if (masked := mask_secrets(text)) != text:
            pairs = zip(text.split("\n"), masked.split("\n"), strict=True)
            lines |= {(old.strip(), new.strip()) for old, new in pairs if new.count(MASK) > old.count(MASK)}
    size, seconds = sum(map(len, texts)) / 1e6, time.perf_counter() - began
    print(f"{folder}: {len(lines)} distinct lines masked in {size:.0f} MB, at {size / seconds:.1f} MB/s")
    for old, new in sorted(lines) if is_listed else ():
        print(f"  {old[max(0, new.index(MASK) - 60) :][:160]!r}")


def planted_in_a_palace(seeds):
    leaks = {}
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
            for way, forms in plant(cortex.start(), Path(scratch), f"benchmark {seed}").items():
                leaks.setdefault(way, []).extend(forms)
    for way, forms in leaks.items():
        count = seeds * len(FORMS)
        print(f"as a {way}: {count - len(forms)} of {count} reach no file ({1 - len(forms) / count:.1%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    planted_in_a_palace(given.seeds)
    for folder in given.folders:
        on_real_text(folder, given.list)


if __name__ == "__main__":
    main()

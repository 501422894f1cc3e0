"""A file's story as lines for the terminal."""

import re
from collections.abc import Iterator
from itertools import groupby

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, styled
from cortexd.common.phrases import excerpt, first_few
from cortexd.common.plans import plan_title

_TEXT_CHARS = 84
_GROUPS = {"pattern": "fixes", "conversation": "conversations", "diary": "conversations", "commit": "commits"}


def story(result: wire.About) -> Iterator[str]:
    yield styled(short_path(result["path"]), fg="cyan", bold=True) + styled(f" · {one_line(result['wing'])}", dim=True)
    if result["former_paths"]:
        yield styled(f"Also known as {one_line(first_few(result['former_paths'], 3))}", dim=True)
    for group, drawers in groupby(result["results"], lambda drawer: _GROUPS.get(drawer["kind"], "memories")):
        lines = list(map(_line, drawers))
        total = result["totals"][group]
        yield styled(group.capitalize() + f" ({len(lines)} of {total:,})" * (total > len(lines)), bold=True)
        yield from lines


def _line(drawer: wire.Drawer) -> str:
    marks = [drawer["timestamp"][:10], drawer["id"], *[(drawer["commit"] or "")[:7]] * bool(drawer["commit"])]
    return f"  {styled(' '.join(marks), dim=True)}  {safe(excerpt(_gist(drawer), _TEXT_CHARS))}"


def _gist(drawer: wire.Drawer) -> str:
    text = drawer["text"]
    if drawer["commit"]:
        return re.sub(r"\n\s*(?:[-*] )?", " · ", text, count=1)
    if drawer["speaker"]:
        return plan_title(text) or text.partition(": ")[2]
    error, has_a_fix, fix = text.partition("\nFix: ")
    return f"{excerpt(error, _TEXT_CHARS // 2)} → {fix}" if drawer["kind"] == "pattern" and has_a_fix else text

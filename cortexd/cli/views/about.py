"""A file's story as lines for the terminal."""

from collections.abc import Iterator
from itertools import groupby

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, styled
from cortexd.common.phrases import excerpt, first_few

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
    text = drawer["text"].partition(": ")[2] if drawer["speaker"] else drawer["text"]
    text = text.replace("\n\n", ": ", 1) if drawer["commit"] else text
    marks = [drawer["timestamp"][:10], drawer["id"], *[(drawer["commit"] or "")[:7]] * bool(drawer["commit"])]
    return f"  {styled(' '.join(marks), dim=True)}  {safe(excerpt(text, _TEXT_CHARS))}"

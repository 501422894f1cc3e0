"""The items of `review` as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, styled


def _item(item: wire.ReviewItem, number: str) -> Iterator[str]:
    yield f"\n{number} {styled(' '.join(item['title'].split()), bold=True)}"
    yield from (f"   {one_line(line)}" for line in item["evidence"])


def to_decide(item: wire.ReviewItem, number: str) -> Iterator[str]:
    yield from _item(item, number)
    accepting = (action["label"] for action in item["actions"] if "review accept" in action["command"])
    yield styled(f"   Accept: {next(accepting, 'Leave it as it is')}.", dim=True)


def listed(result: wire.ReviewList) -> Iterator[str]:
    shown, total = len(result["results"]), result["total"]
    yield f"{shown:,} of {total:,} that wait for your word:" if total else "Nothing waits for you."
    for number, item in enumerate(result["results"], 1):
        yield from _item(item, f"{number}.")
        yield from (f"   {action['label']}: {styled(action['command'], fg='cyan')}" for action in item["actions"])

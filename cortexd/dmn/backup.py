"""The way back from the night's work."""

from cortexd.layers import backing_up
from cortexd.layers.palace import Palace


def run(palace: Palace) -> str:
    palace.store.check()  # or a backup could lack rows that damage hides, and still count as good
    taken = backing_up.before_bulk_work(palace, "dmn")
    return f"saved {taken.id}" if taken else "nothing has changed since the last backup"

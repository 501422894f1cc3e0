"""Checks the store in depth, and makes the way back from the night's work."""

from cortexd.layers import backing_up
from cortexd.layers.palace import Palace


def run(palace: Palace) -> str:
    palace.store.check()
    taken = backing_up.before_bulk_work(palace, "dmn")
    return f"saved {taken['id']}" if taken else "nothing has changed since the last backup"

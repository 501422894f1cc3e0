"""What a palace has in common with the others of its daemon. The defaults are those of one that is alone."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cortexd import wire
from cortexd.index.worker_pool import Workers
from cortexd.search.priority import Traffic

if TYPE_CHECKING:
    from cortexd.evolution.learning import Sighting
    from cortexd.palace import Palace


@dataclass
class Sharing:
    workers: Workers = field(default_factory=Workers)
    traffic: Traffic = field(default_factory=Traffic)
    dmn_turn: threading.Lock = field(default_factory=threading.Lock)
    is_remote: bool = False
    """Whether its user's folders are on another machine."""
    manuals: "Callable[[str], Sequence[Palace]]" = lambda _wing: ()
    """Further palaces that may bear on the prompts of a wing."""
    learn_elsewhere: "Callable[[Sighting], wire.Observed] | None" = None

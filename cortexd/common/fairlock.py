"""A first-come, first-served lock."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class FairLock:
    """`threading.Lock` lets a bulk loop take the lock straight back, which starves a small write."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._line: deque[int] = deque()

    def __enter__(self) -> None:
        self._take(lambda: None)

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._line.remove(threading.get_ident())
            self._changed.notify_all()

    @contextmanager
    def claimed(self, *, then: Callable[[], None]) -> Iterator[None]:
        """Queues for the lock, and only `then` asks the holder to let go, so that it cannot retake it first."""
        try:
            self._take(then)
            yield
        finally:
            self.__exit__()

    def _take(self, once_in_line: Callable[[], None]) -> None:
        me = threading.get_ident()
        with self._changed:
            self._line.append(me)
        once_in_line()
        with self._changed:
            self._changed.wait_for(lambda: self._line[0] == me)

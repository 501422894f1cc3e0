"""Regular expressions that are compiled when first used. Compiling all of ours would be a third of a daemon's start."""

import re
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if "_compiled" not in vars(self):
            self._compiled = re.compile(self.pattern, self._flags)
        found = vars(self)[name] = getattr(self._compiled, name)  # so the next call costs nothing extra
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, for constants. It gives a stand-in, which `re`'s functions do not take and no `match.re` is."""
    return cast(re.Pattern[AnyStr], _Lazy(pattern, flags))

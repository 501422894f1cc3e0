"""The one error that crosses the socket."""

TYPE_CHECKING = False  # hooks load this file, and must not pay for `typing`
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cortexd.wire import Reason


class CortexError(Exception):
    """A failure whose message names the cause and the way out. Programs branch on `reason`."""

    def __init__(self, reason: "Reason", message: str) -> None:
        super().__init__(reason, message)
        self.reason: Reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message

    @property
    def as_a_notice(self) -> str:
        """The message for work that has gone on without this part, and so may have changed something."""
        return self.message.replace(" Nothing was changed.", "")


def nearest(word: str, choices: "Iterable[str]") -> str:
    """The choice that a mistyped word most likely meant."""
    from difflib import SequenceMatcher

    return max(choices, key=lambda choice: SequenceMatcher(None, word[:100], choice).ratio(), default="")


def cannot_store(path: str, error: Exception) -> CortexError:
    cause = f"Cannot use {path}: {getattr(error, 'strerror', None) or error}. Nothing was changed."
    advice = "Check the disk's free space and the permissions, then try again."
    return CortexError("storage", f"{cause} {advice}")


def bug_in_the_daemon(error: Exception) -> CortexError:
    """What the user is told of an error that nobody expected. The caller logs it."""
    return CortexError("internal", f"cortexd hit a bug ({type(error).__name__}). `cortex daemon logs` has the details.")


def check_format(what: object, found: int, known: int) -> None:
    if found > known:
        cause = f"{what} has format {found}, but this cortexd reads formats up to {known}."
        advice = "It was left untouched. Upgrade cortexd to open it."
        raise CortexError("newer_format", f"{cause} {advice}")

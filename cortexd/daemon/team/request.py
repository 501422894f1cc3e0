"""One call of a method by one user, which a route runs on one or more palaces of their view."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cortexd.common.errors import CortexError
from cortexd.common.progress import Caller
from cortexd.daemon.call import Administration, Call
from cortexd.daemon.method_table import Method
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.roster import Roster
from cortexd.daemon.team.visibility import View
from cortexd.store.database import scalar

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class TeamRequest:
    view: View
    method: Method
    caller: Caller
    params: dict[str, Any]
    roster: Roster
    team: Administration
    notices: list[str] = field(default_factory=list)
    """Notices to add to the result."""

    def on(self, space: TeamPalace, **changed: object) -> Any:
        result = self.method.function(Call(space.services, self.caller, self.team), **self.params | changed)
        if space in self.view.shared and isinstance(result, dict) and result.get("operation"):
            self.sign(result["operation"])
        return result

    def sign(self, operation: str) -> None:
        """Records the user as the author of an operation in a shared palace, so that it is theirs to undo."""
        try:
            with self.view.own.palace.store.read() as db:
                after = scalar(db, "SELECT coalesce(max(key), 0) FROM operations")
            self.roster.note_author(self.view.user, operation, after)
        except CortexError:
            self.notices.append(f"It is stored, but only an administrator can undo {operation}.")

    def each(
        self, spaces: Iterable[TeamPalace], ask: Callable[[TeamPalace], _Answer]
    ) -> Iterator[tuple[TeamPalace, _Answer]]:
        """Runs `ask` on each palace. A shared one that is damaged, or being restored, is left out with a notice."""
        for space in spaces:
            try:
                yield space, ask(space)
            except CortexError as error:
                if space is self.view.own or error.reason not in ("damaged", "unavailable"):
                    raise
                self.notices.append(f"Left out {space.key}, which cannot be read. An administrator can mend it.")

    def answers(self, spaces: Iterable[TeamPalace], **changed: object) -> list[Any]:
        return [answer for _, answer in self.each(spaces, lambda space: self.on(space, **changed))]


Route = Callable[[TeamRequest], Any]

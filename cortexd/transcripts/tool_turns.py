"""Makes turns of tool calls, once an agent's module has put those into the shape of `agents.records`. No I/O."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cortexd.agents import calls, claude_tools, records
from cortexd.agents.event import ToolStep, masked_action
from cortexd.agents.fields import Record, record_in
from cortexd.transcripts.steps import with_kept_output
from cortexd.transcripts.turns import Occasion, TranscriptState, TranscriptTurn


@dataclass(frozen=True)
class ToolTurns:
    """The turns of one call."""

    session: TranscriptState
    call: str
    line: int
    time: object
    is_anonymous: bool = False

    def of_step(self, step: ToolStep) -> TranscriptTurn:
        """A step's turn, which has the output as its text if the step failed."""
        text = (step.output or "").strip() if step.outcome == "failed" else ""
        kept = with_kept_output(step)._replace(is_anonymous=self.is_anonymous)
        return self.session.turn("tool", text, self._identity, self.line, self.time, kept)

    def begun(self, made: Iterable[Record]) -> Iterator[TranscriptTurn]:
        """The actions of a call whose outcome comes later. Each file of a patch is a step of its own."""
        actions = [claude_tools.action_of(call["tool_name"], call["tool_input"]) for call in made]
        if len(actions) > 1:
            self.session.expect(f"files of {self.call}", str(len(actions)))
        for name, action in zip(self._ids(self.call, len(actions)), actions, strict=True):
            if action:
                yield self.of_step(ToolStep(name, masked_action(action)))

    def ended(self, step: ToolStep) -> Iterator[TranscriptTurn]:
        """The outcome of what `begun` gave."""
        count = int(self.session.expected(f"files of {step.id}") or 1)
        return (self.of_step(step._replace(id=name)) for name in self._ids(step.id, count))

    @staticmethod
    def _ids(call: str, count: int) -> list[str]:
        return [calls.part_id(call, number) for number in range(count)]

    def finished(self, made: Iterable[Record]) -> Iterator[TranscriptTurn]:
        for record in made:
            if record.get("tool_name") == claude_tools.QUESTION:
                for question, answer, is_chosen in claude_tools.answers_in("", record_in(record["tool_response"])):
                    yield from self.answer(answer, "choice" if is_chosen else "answer", question)
            elif step := records.step_in(record, self.call):
                yield self.of_step(step)

    def answer(self, text: str, occasion: Occasion, question: str = "") -> Iterator[TranscriptTurn]:
        """What the user said to a question, or in rejecting the call."""
        for part in self.session.parts("user", text, self._identity, self.line, self.time, occasion):
            yield part._replace(title=question)

    def rejection(self, message: str) -> Iterator[TranscriptTurn]:
        """The reason that the user typed, if `message` says that they rejected the call."""
        if message.removeprefix("Error: ").startswith("The user rejected"):
            self.session.next_occasion = "interruption"
            yield from self.answer(message.partition("eedback: ")[2], "interruption")

    @property
    def _identity(self) -> str:
        return f"{self.session.origin} {self.call}"

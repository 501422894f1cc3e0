"""A method is declared once, as a typed function. Its validation, docs and `Client` method follow from that."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic_core import ErrorDetails

from cortexd.common.errors import CortexError
from cortexd.daemon.parameters import Path

Pace = Literal["read", "write", "long", "hook"]
_Function = TypeVar("_Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Method:
    name: str
    function: Callable[..., object]
    """The implementation. It takes the `Call`, then the parameters."""
    pace: Pace
    """Chooses its thread pool."""
    positional: int
    """How many of its optional parameters `Client` also takes by position."""

    @cached_property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]

    @cached_property
    def model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {
            parameter.name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for parameter in self.parameters
        }
        config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
        return create_model("Parameters", __config__=config, **fields)

    @cached_property
    def paths(self) -> list[str]:
        """The names of the parameters that hold one or more paths."""
        return [parameter.name for parameter in self.parameters if _holds_a_path(parameter.annotation)]

    def validate(self, given: dict[str, Any] | list[Any]) -> dict[str, Any]:
        names = [parameter.name for parameter in self.parameters]
        if isinstance(given, list):
            if len(given) > len(names):
                raise CortexError("invalid", f"Too many parameters. It takes: {', '.join(names) or 'none'}.")
            given = dict(zip(names, given, strict=False))
        try:
            return dict(self.model.model_validate(given))
        except ValidationError as error:
            raise CortexError("invalid", _describe(error.errors()[0], names)) from error


def _holds_a_path(annotation: object) -> bool:
    return annotation == Path or any(map(_holds_a_path, get_args(annotation)))


def _describe(problem: ErrorDetails, names: list[str]) -> str:
    name = ".".join(part[:100] for part in problem["loc"] if isinstance(part, str)) or "parameters"
    if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
        return f"Unknown parameter {name!r}. It takes: {', '.join(names) or 'none'}."
    if problem["type"] == "missing":
        return f"The parameter {name} is required."
    return f"Bad {name}: {problem['msg'].removeprefix('Value error, ').replace('Input', 'it', 1)}."


METHODS: dict[str, Method] = {}


def method(pace: Pace, name: str | None = None, *, positional: int = 0) -> Callable[[_Function], _Function]:
    def declare(function: _Function) -> _Function:
        declared = Method(name or function.__name__, function, pace, positional)
        METHODS[declared.name] = declared
        return function

    return declare

"""Reaches the daemon without holding up other requests."""

from collections.abc import Callable
from typing import Any, TypeVar

import anyio

from cortexd.client.api import Client

_Result = TypeVar("_Result")


async def with_client(work: Callable[[Client], _Result]) -> _Result:
    def run() -> _Result:
        with Client() as client:
            return work(client)

    return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)


async def call(method: str, /, **parameters: Any) -> Any:
    return await with_client(lambda client: client.call(method, **parameters))

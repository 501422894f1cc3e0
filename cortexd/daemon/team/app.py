"""The three things that the port answers: POST /rpc, GET /export and POST /import, each with a user's token."""

import asyncio
import os
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial

from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from cortexd.common import limits
from cortexd.common.addresses import parse_flag
from cortexd.common.atomic_write import storage_errors
from cortexd.common.cleaning import storable
from cortexd.common.errors import CortexError
from cortexd.common.masking import scrub
from cortexd.common.team_link import DRAWERS_HEADER, WITH_PROGRESS
from cortexd.daemon import rpc
from cortexd.daemon.dispatch import Dispatcher, Peer, explained
from cortexd.daemon.team import gateway
from cortexd.daemon.team.roster import TOKEN, User
from cortexd.daemon.team.routes import transfer
from cortexd.daemon.team.team import TeamService
from cortexd.transfer.importer import ImportOptions

_Reply = rpc.Message | list[rpc.Message] | None
_STATUS = {"invalid": 400, "unauthorized": 401, "not_found": 404, "too_large": 413, "unavailable": 503}


class App:
    def __init__(self, team: TeamService, dispatcher: Dispatcher) -> None:
        self._team, self._dispatcher = team, dispatcher
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(limits.MAX_CALLS_PER_USER))
        """A limit on each user's running calls, so that no user takes all threads."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, scratch = Request(scope, receive), os.path.join(self._team.transfers, secrets.token_hex(8))
        try:
            try:
                response = await self._route(request, self._user_of(request), scratch)
            except ClientDisconnect:
                response = Response(status_code=408, headers={"Connection": "close"})
            except Exception as error:
                response = _refusal(explained(error, None))
            await response(scope, receive, send)
        finally:
            if scope["path"] != "/rpc":
                with suppress(FileNotFoundError):
                    os.unlink(scratch)

    def _user_of(self, request: Request) -> User:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (user := self._team.roster.holder_of(token.strip())):
            return user
        # Only a valid token's hash is kept, so its form is all that tells a revoked one from a mistyped one.
        was_issued = TOKEN.fullmatch(token.strip())
        cause = "was revoked or replaced, unless it is another team's" if was_issued else "is missing or mistyped"
        advice = "Ask the team's administrator for a new one, and give it to `cortex team join`."
        raise CortexError("unauthorized", f"Your token for the team {cause}. {advice}")

    async def _route(self, request: Request, user: User, scratch: str) -> Response:
        match request.method, request.scope["path"]:
            case "POST", "/rpc":
                body = b"".join([chunk async for chunk in _body(request, limits.MAX_REQUEST_BYTES)])
                return await self._answer(request, user, partial(self._dispatcher.reply_to, body))
            case "GET", "/export":
                return await self._export(user, scratch, request.query_params.get("wing"))
            case "POST", "/import":
                async with self._slots[user.name]:
                    await _save(_body(request, limits.MAX_UPLOAD_BYTES), scratch)
                name = scrub(storable(request.query_params.get("name", "an upload")[: limits.MAX_PATH_CHARS]))
                options = ImportOptions(*(_is_on(request, flag) for flag in ImportOptions.__dataclass_fields__))
                return await self._answer(request, user, partial(self._import, user, scratch, name, options))
        raise CortexError("not_found", "This is a cortexd team's daemon. It takes JSON-RPC 2.0 by POST to /rpc.")

    async def _export(self, user: User, path: str, wing: str | None) -> Response:
        async with self._slots[user.name]:
            work = partial(transfer.export, self._team.view_of(user), path, wing)
            count = await asyncio.get_running_loop().run_in_executor(self._dispatcher.pools["long"], work)
        return FileResponse(path, media_type=WITH_PROGRESS, headers={DRAWERS_HEADER: str(count)})

    async def _import(self, user: User, path: str, name: str, options: ImportOptions, peer: Peer) -> _Reply:
        request = rpc.RpcRequest(None, "import", {}, wants_reply=True)
        try:
            caller = self._dispatcher.caller(request, peer)
            work = partial(transfer.import_file, self._team.view_of(user), caller, path, name, options)
            result = await asyncio.get_running_loop().run_in_executor(self._dispatcher.pools["long"], work)
        except Exception as error:
            return rpc.failure(None, explained(error, "import"))
        return rpc.success(request, result)

    async def _answer(self, request: Request, user: User, work: Callable[[Peer], Awaitable[_Reply]]) -> Response:
        """Responds with one JSON value, after lines of progress if the client accepts them."""
        messages: asyncio.Queue[_Reply] = asyncio.Queue()
        hung_up = asyncio.ensure_future(request.receive())
        wants_progress = WITH_PROGRESS in request.headers.get("accept", "")

        def notify(message: rpc.Message) -> None:
            if wants_progress and messages.empty():
                messages.put_nowait(message)

        async def run() -> None:
            async with self._slots[user.name]:
                invoke = partial(gateway.invoke, self._team, user)
                messages.put_nowait(await work(Peer(invoke, notify, lambda: not hung_up.done())))
            hung_up.cancel()

        async def lines(message: _Reply) -> AsyncIterator[bytes]:
            while message:
                yield rpc.encode(message)
                message = await messages.get() if _is_progress(message) else None
            await running

        running = asyncio.create_task(run())
        if _is_progress(first := await messages.get()):
            return StreamingResponse(lines(first), media_type=WITH_PROGRESS)
        return Response(rpc.encode(first), media_type="application/json") if first else Response(status_code=204)


def _is_on(request: Request, flag: str) -> bool:
    try:
        return parse_flag(request.query_params.get(flag, "false"))
    except ValueError as error:
        raise CortexError("invalid", f"Bad {flag}: {error}.") from error


def _is_progress(message: _Reply) -> bool:
    return isinstance(message, dict) and "id" not in message


def _refusal(error: CortexError) -> Response:
    headers = {"Connection": "close"} | ({"WWW-Authenticate": "Bearer"} if error.reason == "unauthorized" else {})
    return Response(rpc.encode(rpc.failure(None, error)), _STATUS.get(error.reason, 500), headers, "application/json")


async def _body(request: Request, maximum: int) -> AsyncIterator[bytes]:
    size, chunks = 0, request.stream()
    while max(size, int(request.headers.get("content-length", 0))) <= maximum:
        try:
            async with asyncio.timeout(limits.STALLED_CLIENT_SECONDS):
                chunk = await anext(chunks, None)
        except TimeoutError as error:  # an OSError, which whoever saves the body would take for the disk's
            raise ClientDisconnect from error
        if chunk is None:
            return
        size += len(chunk)
        yield chunk
    raise CortexError("too_large", f"The request is over the limit of {maximum // 2**20:,} MB. Send it in parts.")


async def _save(chunks: AsyncIterator[bytes], path: str) -> None:
    with storage_errors(os.path.dirname(path)), open(path, "wb") as file:
        async for chunk in chunks:
            file.write(chunk)

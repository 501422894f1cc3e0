"""Decides who gets an answer. Whatever is not named here as open needs the token."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cortexd.web import pages
from cortexd.web.responses import refusal

# Any port, since a tunnel may change it. It is the name that tells a page which has rebound its own to 127.0.0.1.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?")

_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors")),
    "require-trusted-types-for 'script'",  # so that no string can become markup, even through a bug
)
_ON_EVERY_ANSWER = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class AuthMiddleware:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ON_EVERY_ANSWER)
            await send(message)

        request = Request(scope)
        answer = _if_foreign(request.headers) or self._if_unknown(request) or self._app
        await answer(scope, receive, send_with_headers)

    def _if_unknown(self, request: Request) -> Response | None:
        """A refusal, unless the request has the token. No cookie is used: browsers send those to every port."""
        path = request.scope["path"]
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if pages.is_own_file(path) or (scheme.lower() == "bearer" and self._is_token(given.strip())):
            return None
        if path == "/" and self._is_token(request.query_params.get("token", "")):
            return None
        advice = "Send the one in the link that `cortex serve` printed, as `Authorization: Bearer TOKEN`."
        message = f"The token is missing or wrong. {advice}"
        answer = pages.shell(401) if path == "/" else refusal("unauthorized", message)
        answer.headers["WWW-Authenticate"] = "Bearer"
        return answer

    def _is_token(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self._token)


def _if_foreign(headers: Headers) -> Response | None:
    host = headers.get("host", "").lower()
    if not _OWN_HOST.fullmatch(host):
        return refusal("forbidden", "The Host header must be 127.0.0.1 or localhost. Use the printed link.")
    if any(origin.lower() != f"http://{host}" for origin in headers.getlist("origin")):
        return refusal("forbidden", "Pages from another origin may not call this server. Use the portal or a script.")
    return None

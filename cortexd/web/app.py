"""The web application: all routes behind authentication, and the response to each failure."""

import traceback

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from cortexd.common.errors import CortexError
from cortexd.web import pages, portal_calls, rest
from cortexd.web.auth import AuthMiddleware
from cortexd.web.responses import refusal


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, CortexError):
        return refusal(error.reason, error.message)
    if not isinstance(error, HTTPException):
        traceback.print_exception(error)
        return refusal("internal", f"cortexd hit a bug ({type(error).__name__}). `cortex serve` printed the details.")
    if allowed := (error.headers or {}).get("Allow"):
        response = refusal("invalid", f"This route takes {allowed}, and not {request.method}.", 405)
        response.headers["Allow"] = allowed
        return response
    return refusal("not_found", f"There is no such route. There are: {', '.join(route.path for route in rest.ROUTES)}.")


def create_app(token: str) -> ASGIApp:
    routes = [*rest.ROUTES, *portal_calls.ROUTES, *pages.routes()]
    handlers = dict.fromkeys((CortexError, HTTPException, Exception), _explain)
    return AuthMiddleware(Starlette(routes=routes, exception_handlers=handlers), token)

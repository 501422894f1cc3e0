"""The portal's own files. They hold nothing of the palace."""

from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_HOME = "/portal/"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    """The portal's files, read at once, so that an upgrade cannot mix versions and no request names a path."""
    folder = Path(__file__).parent / "portal"
    return {
        _HOME + path.relative_to(folder).as_posix().removesuffix("index.html"): (path.read_bytes(), _TYPES[path.suffix])
        for path in folder.rglob("*")
        if path.suffix in _TYPES
    }


def is_own_file(path: str) -> bool:
    return path in _files()


def shell(status: int) -> Response:
    """The page that starts the portal. Without a token, it says how to get one."""
    return _file(_HOME, status)


def _file(path: str, status: int) -> Response:
    content, media_type = _files()[path]
    return Response(content, status, media_type=media_type)


async def _send(request: Request) -> Response:
    path = request.scope["path"]
    return shell(200) if path == "/" else _file(path, 200)


def routes() -> list[Route]:
    return [Route(path, _send) for path in ("/", *_files())]

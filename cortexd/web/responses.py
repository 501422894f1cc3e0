"""Results and errors as HTTP responses."""

import json

from starlette.responses import Response

from cortexd.common.masking import scrub

_STATUS = {
    "invalid": 400,
    "ambiguous": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "too_large": 413,
    "unavailable": 503,
    "storage": 507,
}


def answer(body: object, status: int = 200) -> Response:
    return Response(json.dumps(body, separators=(",", ":")), status, media_type="application/json")


def refusal(reason: str, message: str, status: int | None = None) -> Response:
    return answer({"error": {"reason": reason, "message": scrub(message)}}, status or _STATUS.get(reason, 500))

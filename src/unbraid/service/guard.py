"""Who may use the service: this machine's programs or a token's holders, never a foreign page."""

import re
import secrets
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

OPEN_PATHS = ("/", "/health")  # They show no chat, so they need no token.
_PORT = re.compile(r":\d+$")


def is_loopback(host: str) -> bool:
    """Judged by its spelling alone: any other name could resolve elsewhere a moment later."""
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_request = scope["type"] == "http"
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if is_request else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        is_private = path not in OPEN_PATHS
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if (is_foreign and is_private) or origin not in (None, f"http://{host}", f"https://{host}"):
            return _refuse(403, "the request comes from another site's page; call from a program")
        if not self._token:
            if not is_loopback(_PORT.sub("", host).strip("[]")):
                return _refuse(403, "the Host is not a loopback address; use one, or set a token")
        elif is_private and not self._has_token(headers):
            refusal = _refuse(401, "the token is missing or wrong; send it as a bearer token")
            refusal.headers["WWW-Authenticate"] = "Bearer"
            return refusal
        return None

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.encode("latin-1"), (self._token or "").encode())
        return is_right and scheme.lower() == "bearer"


def _refuse(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)

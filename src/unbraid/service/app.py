"""The service put together: its guard, routes, errors and description."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from anyio import BrokenWorkerProcess
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from unbraid.errors import UnbraidError
from unbraid.live import Threader
from unbraid.live.state import StateError
from unbraid.service import bodies, routes
from unbraid.service.guard import OPEN_PATHS, Guard
from unbraid.service.settings import Settings

_FAILURES: dict[type[Exception], tuple[int, Callable[[Any], str]]] = {
    UnbraidError: (422, str),
    RequestValidationError: (422, lambda error: "{loc[1]}: {msg}".format(**error.errors()[0])),
    ClientDisconnect: (400, lambda error: "the request was cut short"),
    StateError: (503, str),
    BrokenWorkerProcess: (503, lambda error: "the job's process died; use `unbraid split`"),
}


def create_app(settings: Settings, threader: Threader) -> FastAPI:
    app = FastAPI(
        title="unbraid",
        summary="Untangle a group chat into replies and conversations.",
        version=version("unbraid"),
        docs_url=None,  # Both pages load their scripts from other sites.
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, token=settings.token)
    routes.add_front(app, threader)
    routes.add_jobs(app, settings)
    routes.add_live(app, settings, threader)
    for kind, (status, explain) in _FAILURES.items():
        app.add_exception_handler(kind, _reporter(status, explain))
    _complete_description(app.openapi(), settings)
    return app


def _reporter(status: int, explain: Callable[[Any], str]) -> Callable[..., JSONResponse]:
    def report(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": explain(error)}, status)

    return report


def _complete_description(openapi: dict[str, Any], settings: Settings) -> None:
    openapi["components"] = {"schemas": bodies.schemas()}
    if settings.token:
        openapi["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in openapi["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if path in OPEN_PATHS else [{"token": []}]

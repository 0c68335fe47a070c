"""Each route reads a request, calls the library and encodes its answer."""

from pathlib import Path
from typing import Annotated

import anyio
import anyio.to_process
import msgspec
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from unbraid.live import Threader
from unbraid.outputs.records import written
from unbraid.readers import to_message
from unbraid.service import bodies
from unbraid.service.bodies import checked_json, described
from unbraid.service.jobs import Export, Job, Linking, read_list
from unbraid.service.settings import Settings

JOBS_AT_ONCE = 4
LIVE_BODY_MB = 1

_Export = Annotated[Export, Depends()]
_Linking = Annotated[Linking, Depends()]

# The viewer's frame inherits this policy, and adds a stricter one of its own.
_PAGE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def add_front(app: FastAPI, threader: Threader) -> None:
    page = Path(__file__).with_name("front.html").read_text(encoding="utf-8")

    @app.get("/", include_in_schema=False)
    async def front() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": _PAGE_POLICY})

    @app.get("/health", **described(bodies.Health))
    async def health() -> Response:
        return _json(bodies.Health("ok", threader.count_channels()))


def add_jobs(app: FastAPI, settings: Settings) -> None:
    turns, processes = anyio.Semaphore(JOBS_AT_ONCE), anyio.CapacityLimiter(JOBS_AT_ONCE)

    async def run(request: Request, job: Job) -> Response:
        async with turns:  # Jobs that wait have not been read yet, so they take no memory.
            body = await _body(request, settings.max_body_mb)
            answer = await anyio.to_process.run_sync(
                job.answer, body, cancellable=True, limiter=processes
            )
        return _json(msgspec.Raw(answer))

    @app.post("/split", **described(bodies.Rows, takes=bodies.Messages))
    async def split_messages(request: Request, linking: _Linking) -> Response:
        """Untangle a list of messages."""
        return await run(request, Job(read_list, settings.model, linking))

    @app.post("/export/rows", **described(bodies.Rows, takes=bytes))
    async def split_export(request: Request, export: _Export, linking: _Linking) -> Response:
        """Untangle an export, which is the request's body: any file that `unbraid split` reads."""
        return await run(request, Job(export.read, settings.model, linking))

    @app.post("/export/viewer", **described(bodies.Viewer, takes=bytes))
    async def view_export(request: Request, export: _Export, linking: _Linking) -> Response:
        """Untangle an export, and make the viewer's page of it."""
        return await run(request, Job(export.read, settings.model, linking, for_viewer=True))


def add_live(app: FastAPI, settings: Settings, threader: Threader) -> None:
    """These run on the event loop: each takes milliseconds, and threads would only take turns."""

    @app.post("/live/messages", **described(bodies.Row, takes=bodies.Message))
    async def add_message(request: Request) -> Response:
        """Add a message to its live channel. Sending an id again returns its first row."""
        message = to_message(checked_json(await _body(request, LIVE_BODY_MB), bodies.Message))
        is_new = not threader.has_channel(message.channel)
        if is_new and threader.count_channels() >= settings.max_channels:
            raise HTTPException(
                429,
                f"the limit of {settings.max_channels:,} live channels is reached; "
                "delete one, or raise --max-channels",
            )
        return _json(written(threader.add(message)))

    @app.get("/live/conversation", **described(bodies.Conversation))
    async def get_conversation(id: str, channel: str = "") -> Response:
        """The conversation so far of the live message with this id."""
        try:
            found = threader.conversation(id, channel)
        except KeyError as error:
            raise HTTPException(404, error.args[0]) from error
        return _json(bodies.Conversation(found.channel, found.id, list(map(written, found))))

    @app.delete("/live/channel", status_code=204, **described(None))
    async def delete_channel(channel: str) -> None:
        """Delete everything that is kept of a live channel."""
        threader.forget(channel)


async def _body(request: Request, megabytes: int) -> bytes:
    limit, body = megabytes * 10**6, bytearray()
    too_large = HTTPException(413, f"the body is over the limit of {megabytes} MB; send less")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    async for part in request.stream():
        body += part
        if len(body) > limit:
            raise too_large
    return bytes(body)


def _json(content: object) -> Response:
    headers = {"Cache-Control": "no-store"}
    return Response(msgspec.json.encode(content), headers=headers, media_type="application/json")

"""Listening."""

import logging
import socket

import uvicorn

from unbraid.errors import UnbraidError
from unbraid.live import Threader
from unbraid.service.app import create_app
from unbraid.service.guard import is_loopback
from unbraid.service.settings import Settings

logger = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Answer requests until interrupted."""
    if not (settings.token or is_loopback(settings.host)):
        raise UnbraidError(
            f"--host {settings.host}: other machines could read the chats; "
            "set UNBRAID_TOKEN or --token, or use 127.0.0.1"
        )
    with Threader(settings.model, settings.state) as threader, _listen(settings) as listener:
        config = uvicorn.Config(
            create_app(settings, threader),
            log_level="warning",
            access_log=False,  # Addresses hold the names of files and channels.
            ws="none",
            timeout_graceful_shutdown=2,
        )
        host, port = listener.getsockname()[:2]
        logger.info("serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
        uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise UnbraidError(
            f"cannot listen on {settings.host}, port {settings.port} ({error.strerror}); "
            "choose another --host or --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

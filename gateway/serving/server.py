"""Runs the web server for `serve` and `demo`."""

import socket
from collections.abc import Callable

import uvicorn
from django.conf import settings
from django.db import connections

from specs.errors import ConfigError, PortariaError
from specs.locks import exclusive


def serve(host: str, port: int, workers: int, announce: Callable[[], None]) -> None:
    """Serves until a signal comes. `announce` is called once the port is ours and the public URL is known."""
    if workers != 1:
        raise ConfigError("Quotas are counted in one process, so --workers must be 1.")
    with (
        exclusive("serve", "Another Portaria is serving this database. More than one needs REDIS_URL.", 2),
        _listen(host, port) as listener,
    ):
        if not settings.CONFIGURED_URL:
            settings.PUBLIC_URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
        announce()
        connections.close_all()
        config = uvicorn.Config(
            "gateway.asgi:application",
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=int(settings.PATIENCE.deadline) + 5,
        )
        server = uvicorn.Server(config)
        server.run(sockets=[listener])
        if not server.started:
            raise PortariaError("The server did not start. The lines above say why.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise ConfigError(f"Cannot listen on {host}:{port} ({error}). Choose another port with --port.") from None

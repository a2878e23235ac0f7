"""The health, readiness and metrics endpoints. They answer on any host name."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable

from django.conf import settings
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from gateway.metrics import exposition
from gateway.quotas.shared import SharedQuotas
from gateway.runtime.process import Runtime

_CURRENT_SECONDS = 3


async def _health(request: Request, runtime: Runtime | None) -> Response:
    return JSONResponse({"ok": True})


async def _readiness(request: Request, runtime: Runtime | None) -> Response:
    """Reports ready while calls are served, even on a fallback: removing every process would worsen an outage."""
    if runtime is None:
        return JSONResponse({"ok": False}, 503)
    age, quotas = runtime.directory.age, runtime.pipeline.quotas
    state = {"ok": age <= settings.STALE_SECONDS, "database": age < _CURRENT_SECONDS}
    if isinstance(quotas, SharedQuotas):
        state["redis"] = quotas.connected
    return JSONResponse(state, 200 if state["ok"] else 503)


async def _metrics(request: Request, runtime: Runtime | None) -> Response:
    if not settings.METRICS_TOKEN:
        return JSONResponse({"error": "Metrics are off until PORTARIA_METRICS_TOKEN is set."}, 404)
    if not secrets.compare_digest(
        request.headers.get("authorization", "").encode(), f"Bearer {settings.METRICS_TOKEN}".encode()
    ):
        return JSONResponse({"error": "Send the metrics token as a bearer token."}, 401, {"WWW-Authenticate": "Bearer"})
    return Response(await asyncio.to_thread(exposition), media_type=CONTENT_TYPE_LATEST)


PROBES: dict[str, Callable[[Request, Runtime | None], Awaitable[Response]]] = {
    "/healthz": _health,
    "/readyz": _readiness,
    "/metrics": _metrics,
}

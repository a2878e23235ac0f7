"""Hands an authenticated request to the SDK's Streamable HTTP transport."""

from contextlib import AbstractAsyncContextManager

from django.conf import settings
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from gateway.serving.protocol import Visit, build_server


class Transport:
    def __init__(self) -> None:
        self._server = build_server()
        self._manager = StreamableHTTPSessionManager(
            self._server, json_response=True, stateless=True, max_request_body_size=settings.LIMITS.request_bytes
        )

    def run(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def answer(self, request: Request, body: bytes, visit: Visit) -> Response:
        """Every answer is one JSON message, so it is collected whole."""
        pending: list[Message] = [{"type": "http.request", "body": body}]
        sent: list[Message] = []

        async def receive() -> Message:
            return pending.pop() if pending else await request.receive()

        async def send(message: Message) -> None:
            sent.append(message)

        await self._manager.handle_request(request.scope, receive, send)
        if not sent:  # the client hung up
            return Response(status_code=400)
        headers = {name.decode(): value.decode() for name, value in sent[0]["headers"] if name != b"content-length"}
        return Response(visit.finish(b"".join(part.get("body", b"") for part in sent[1:])), sent[0]["status"], headers)

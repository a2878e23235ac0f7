"""Fetches source documents. No credentials are sent, so redirects may lead anywhere that the client may go."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import httpx

from common.errors import SpecError
from common.limits import Limits
from common.network.addresses import Network
from common.network.client import STANDARD_HEADERS, Client, OutboundError, Reply
from specs.outbound.source_tokens import without_tokens

REDIRECTS = (301, 302, 303, 307, 308)
MOST_REDIRECTS = 5


@dataclass(frozen=True)
class Downloader:
    allowed: Sequence[Network]
    limits: Limits
    seconds: float = 120

    def __call__(self, url: str) -> bytes:
        return self.fetch(url, {}).content

    def fetch(self, url: str, headers: Mapping[str, str]) -> Reply:
        """Returns a reply with status 200 or, to a conditional request, 304."""
        shown = without_tokens(url, url)
        try:
            reply = asyncio.run(self._fetch(httpx.URL(url), headers))
        except (OutboundError, httpx.InvalidURL, ValueError) as error:
            raise SpecError(f"{shown}: {error}.") from None
        if reply.status != 200 and not (reply.status == 304 and headers):
            raise SpecError(f"{shown}: the server answered with status {reply.status}.")
        return reply

    async def _fetch(self, url: httpx.URL, headers: Mapping[str, str]) -> Reply:
        async with Client(self.allowed) as client:
            for _ in range(MOST_REDIRECTS + 1):
                reply = await client.send(
                    httpx.Request("GET", url.copy_with(userinfo=b""), headers={**STANDARD_HEADERS, **headers}),
                    seconds=self.seconds,
                    most_bytes=self.limits.source_bytes,
                    limit_name=self.limits.describe("source_bytes"),
                )
                if reply.status not in REDIRECTS or "location" not in reply.headers:
                    return reply
                url = url.join(reply.headers["location"])
        raise OutboundError(f"more than {MOST_REDIRECTS} redirects")

"""The official MCP client, for tests whose own thread is taken by Playwright's event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def with_official_client(url, key, visit, mode="auto"):
    """Returns what the coroutine `visit(client)` does."""

    async def run():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return await visit(client)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()

import asyncio
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from gateway.models import Call
from tests.gateway.oauth.conftest import query_of
from tests.support.scene import PASSWORD
from tests.support.upstream import Upstream


class Memory:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_the_official_client_connects_through_a_browser_and_calls_a_tool(app, scene, page, request):
    callback, opened, returned = Upstream(), Queue(), Queue()
    request.addfinalizer(callback.stop)

    async def open_browser(url):
        opened.put(url)

    async def wait_for_code():
        return AuthorizationCodeResult(**returned.get(timeout=60))

    async def visit():
        metadata = OAuthClientMetadata(client_name="<b>Chat</b>", redirect_uris=[f"{callback.url}/back"])
        auth = OAuthClientProvider(scene.store.mcp_url, metadata, Memory(), open_browser, wait_for_code)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=60) as http,
            Client(streamable_http_client(scene.store.mcp_url, http_client=http)) as client,
        ):
            return await client.list_tools(), await client.call_tool("shop_get_item", {"id": 7})

    with ThreadPoolExecutor(1) as thread:
        visiting = thread.submit(asyncio.run, visit())
        page.goto(opened.get(timeout=60))
        page.fill("[name=username]", "operator")
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.get_by_label("Reads only").check()
        shown = page.inner_text("dl")
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"{callback.url}/**")
        returned.put(query_of(page.url))
        listing, result = visiting.result()

    assert all(text in shown for text in ("<b>Chat</b>", callback.url, "Acme Store"))
    assert {tool.annotations.read_only_hint for tool in listing.tools} == {True}
    assert result.content[0].text == '{"ok":true}'
    scene.world.settle()
    assert Call.objects.latest("at").caller == "operator (<b>Chat</b>)"

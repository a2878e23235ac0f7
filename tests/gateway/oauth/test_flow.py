import asyncio
import json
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


def connect_and_call(url, page, request, *call):
    """Returns what the consent page showed, the listing and the call's result, for an app limited to reads."""
    callback, opened, returned = Upstream(), Queue(), Queue()
    request.addfinalizer(callback.stop)

    async def open_browser(url):
        opened.put(url)

    async def wait_for_code():
        return AuthorizationCodeResult(**returned.get(timeout=60))

    async def visit():
        metadata = OAuthClientMetadata(client_name="<b>Chat</b>", redirect_uris=[f"{callback.url}/back"])
        auth = OAuthClientProvider(url, metadata, Memory(), open_browser, wait_for_code)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            return await client.list_tools(), await client.call_tool(*call)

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

    assert all(text in shown for text in ("<b>Chat</b>", callback.url))
    return shown, listing, result


def test_the_official_client_connects_through_a_browser_and_calls_a_tool(app, scene, page, request):
    shown, listing, result = connect_and_call(app.resource, page, request, "shop_get_item", {"id": 7})

    assert "Acme Store" in shown
    assert {tool.annotations.read_only_hint for tool in listing.tools} == {True}
    assert result.content[0].text == '{"ok":true}'
    scene.world.settle()
    assert Call.objects.latest("at").caller == "operator (<b>Chat</b>)"


def test_the_official_client_connects_to_a_portfolio_and_asks_its_stores(group_app, scene, page, request):
    call = "call_read_tool", {"name": "shop_get_item", "arguments": {"id": 7}}

    shown, listing, result = connect_and_call(group_app.resource, page, request, *call)

    assert "Acme Store\nBolt Store\nCafe Store Reads only\n" in shown
    assert {tool.annotations.read_only_hint for tool in listing.tools} == {True}
    answers = {slug: {"ok": True} for slug in ("acme", "bolt", "cafe")}
    assert json.loads(result.content[0].text) == {"results": answers, "errors": {}}
    scene.world.settle()
    assert Call.objects.get(tenant__slug="cafe").caller == "operator (<b>Chat</b>) (agency)"

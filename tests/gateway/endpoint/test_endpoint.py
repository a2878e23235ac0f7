from dataclasses import replace
from datetime import timedelta

import httpx
import pytest
from django.utils import timezone
from django_scopes import scopes_disabled

from common.audit import COMMAND_LINE
from tenants.models import Key, Tenant
from tenants.staff.keys import revoke_key
from tenants.stores.lifecycle import save_tenant
from tests.support.serving import LEGACY, MODERN, eventually
from tests.support.upstream import Answer
from tests.support.world import secret_of


def request(method, url, key, **options):
    headers = {"x-api-key": key, "accept": "application/json, text/event-stream", "content-type": "application/json"}
    headers |= options.pop("headers", {})
    return httpx.request(method, url, headers=headers, verify=False, trust_env=False, **options)


def test_every_wrong_key_gets_the_same_401(world, agent):
    world.add_store("beta")
    expired = world.agent()
    with scopes_disabled():
        key = Key.objects.latest("pk")
        key.expires_at = timezone.now() - timedelta(seconds=1)
        key.save()
    world.settle()
    responses = [
        agent.post("tools/list", headers={"authorization": None}),
        replace(agent, key="prt_wrong").post("tools/list"),
        replace(agent, key=world.agent("beta").key).post("tools/list"),
        replace(agent, url=agent.url.replace("acme", "nobody")).post("tools/list"),
        expired.post("tools/list"),
        request("GET", agent.url.replace("/mcp", "/tools.json"), ""),
    ]
    assert len({(each.text, each.headers["www-authenticate"]) for each in responses}) == 1
    assert {each.status_code for each in responses} == {401}


def test_the_manifest_lists_what_mcp_lists_in_both_eras(agent):
    manifest = request("GET", agent.url.replace("/mcp", "/tools.json"), agent.key).json()["tools"]
    tools = {tool["name"]: tool for tool in manifest}
    assert tools == agent.api_tools() == replace(agent, version=LEGACY).api_tools()
    assert list(tools) == sorted(tools) and len(tools) == 5
    assert tools["shop_delete_item"]["annotations"] == {
        "readOnlyHint": False,
        "destructiveHint": True,
        "idempotentHint": True,
        "openWorldHint": True,
    }
    route = {"api": "shop", "document": "shop.json", "method": "GET", "path": "/items/{id}"}
    assert tools["shop_get_item"]["_meta"] == {"portaria/operation": route}


def test_a_foreign_host_or_origin_is_refused(world, agent):
    assert agent.post("tools/list", headers={"host": "other.test"}).status_code == 421
    assert agent.post("tools/list", headers={"origin": "https://other.test"}).status_code == 403
    assert agent.post("tools/list", headers={"origin": world.gateway.url}).status_code == 200


def test_get_opens_no_stream(agent):
    assert request("GET", agent.url, agent.key, headers={"mcp-protocol-version": LEGACY}).status_code == 405


def test_a_large_request_is_refused_by_the_limit_s_name(world, settings):
    settings.LIMITS = replace(settings.LIMITS, request_bytes=1000)
    world.add_api()
    world.add_store()
    agent = world.agent()
    for content in (b" " * 1001, iter([b" " * 600] * 2)):
        response = request("POST", agent.url, agent.key, content=content)
        assert response.status_code == 413 and "PORTARIA_MAX_REQUEST_BYTES" in response.text


@pytest.mark.parametrize("version", [MODERN, LEGACY])
def test_malformed_messages_are_refused_and_nothing_is_sent(agent, upstream, version):
    meta = f'"io.modelcontextprotocol/protocolVersion":"{version}","io.modelcontextprotocol/clientCapabilities":{{}}'
    start = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"shop_update_item","_meta":{' + meta + "},"
    headers = {"mcp-protocol-version": version, "mcp-method": "tools/call", "mcp-name": "shop_update_item"}
    tails = ['"name":' + "[" * 5000 + "]" * 5000, r'"name":"\ud800"', r'"\ud800":1', '"name":"a","price":NaN', '"name"']
    for tail in tails:
        content = start + '"arguments":{"id":"1",' + tail + "}}}"
        response = request("POST", agent.url, agent.key, content=content, headers=headers)
        assert response.status_code == 400 or response.json()["result"]["isError"], tail[:20]
        assert "gateway failed" not in response.text, tail[:20]
    assert upstream.received == []


@pytest.mark.parametrize("version", [MODERN, LEGACY])
def test_an_unknown_tool_is_a_protocol_error_and_a_bad_argument_a_tool_error(agent, upstream, version):
    agent = replace(agent, version=version)
    assert agent.post("tools/call", {"name": "shop_nothing"}).json()["error"]["code"] == -32602
    result = agent.post("tools/call", {"name": "shop_list_items", "arguments": {"qq": 1}}).json()["result"]
    assert result["isError"] and "qq" in result["content"][0]["text"]
    assert upstream.received == []


def test_stores_share_no_credential_or_cookie_and_keys_stay_here(world, agent, upstream):
    world.add_store("beta")
    upstream.answer(Answer(headers={"Set-Cookie": "session=1"}))
    for each in (agent, world.agent("beta"), agent):
        each.call("shop_list_items")
    assert [each.headers["x-shop-key"] for each in upstream.received] == list(map(secret_of, ["acme", "beta", "acme"]))
    assert not any(each.headers["cookie"] or "prt_" in str(each.headers) for each in upstream.received)


def test_changes_go_live_without_a_restart(agent, unscoped):
    save_tenant(Tenant.objects.get(), {"disable": ["shop_get_item"]}, actor=COMMAND_LINE)
    eventually(lambda: "shop_get_item" not in agent.tools())
    save_tenant(Tenant.objects.get(), {"status": "suspended"}, actor=COMMAND_LINE)
    eventually(lambda: agent.post("tools/list").status_code == 403)
    revoke_key(Key.objects.get(), actor=COMMAND_LINE)
    eventually(lambda: agent.post("tools/list").status_code == 401)

import json

import httpx
import pytest

from gateway.models import Call
from tests.support import documents
from tests.support.documents import TEXT, body, document, fields, parameter
from tests.support.serving import LEGACY
from tests.support.upstream import Answer

SEARCH_TOOLS = ["search_tools", "describe_tool", "call_read_tool", "call_write_tool"]
WRITE_TOOLS = ["propose_changes", "check_approval", "withdraw_request"]


@pytest.fixture
def finder(world):
    world.add_api()
    world.add_store(listing="search", disable=["shop_delete_item"])
    return world.agent()


def found(agent, query, **more):
    return [tool["name"] for tool in agent.call("search_tools", query=query, **more).json["tools"]]


def test_a_search_listing_has_the_pinned_tools_and_our_own(world, finder):
    world.change_store(pinned=["shop_get_item", "shop_delete_item"])

    tools = finder.tools()

    assert list(tools) == ["shop_get_item", *SEARCH_TOOLS, "run_script", "check_job", *WRITE_TOOLS]
    assert tools["call_read_tool"]["annotations"]["readOnlyHint"]
    assert tools["call_write_tool"]["annotations"]["destructiveHint"]


@pytest.mark.parametrize(("count", "listed"), [(50, 50), (51, 0)])
def test_auto_lists_up_to_fifty_tools(world, count, listed):
    world.add_api(document=document({f"/things{n}": {"get": {}} for n in range(count)}))
    world.add_store(connection={}, listing="auto")

    assert len(world.agent().api_tools()) == listed


def test_the_manifest_has_every_offered_tool_whatever_the_listing(finder):
    manifest = httpx.get(finder.url.replace("/mcp", "/tools.json"), headers={"x-api-key": finder.key}).json()

    assert [tool["name"] for tool in manifest["tools"]] == [
        "shop_create_refund",
        "shop_get_item",
        "shop_list_items",
        "shop_update_item",
    ]


def test_instructions_name_the_store_in_both_eras(world, finder):
    world.change_store(name="Acme Store", time_zone="America/Sao_Paulo", currency="BRL")
    modern = finder.post("server/discover").json()["result"]["instructions"]
    finder.version = LEGACY
    hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}

    assert finder.post("initialize", hello).json()["result"]["instructions"] == modern
    assert all(part in modern for part in ("Acme Store", "America/Sao_Paulo", "BRL", "Items, Money", "search_tools"))


def test_a_result_has_enough_to_call_a_simple_tool(finder, upstream):
    best = finder.call("search_tools", query="fetch an item").json["tools"][0]
    finder.call("call_read_tool", name=best["name"], arguments=json.dumps({"id": 7}))

    assert best == {
        "name": "shop_get_item",
        "description": "Get item",
        "risk": "read",
        "arguments": {"id": "string, required"},
    }
    assert upstream.received[0].path == "/items/7"


def test_a_tool_that_is_not_offered_is_never_found_described_suggested_or_called(finder, upstream):
    answers = [
        finder.call("search_tools", query="delete item"),
        finder.call("describe_tool", name="shop_delete_iten"),
        finder.call("call_write_tool", name="shop_delete_iten", arguments={"id": "1"}),
    ]

    assert not any("shop_delete_item" in answer.text for answer in answers)
    assert finder.call("describe_tool", name="shop_delete_item").is_error
    assert finder.call("call_write_tool", name="shop_delete_item", arguments={"id": "1"}).is_error
    assert upstream.received == []


def test_a_key_narrowed_to_reads_finds_no_write(world, finder):
    assert found(world.agent(read_only=True), "refund") == []
    assert found(finder, "refund") == ["shop_create_refund"]


def test_the_read_tool_runs_no_write_and_no_built_in(finder, upstream):
    write = finder.call("call_read_tool", name="shop_create_refund", arguments={})
    nested = finder.call("call_read_tool", name="call_write_tool", arguments={"name": "shop_create_refund"})

    assert write.is_error and "call_write_tool" in write.text
    assert nested.is_error
    assert upstream.received == []


def test_a_preview_beside_the_arguments_still_sends_nothing(finder, upstream):
    result = finder.call("call_write_tool", name="shop_create_refund", arguments={"amount": 5}, _preview=True)

    assert result.json["request"]["body"] == {"amount": 5}
    assert upstream.received == []


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("search_tools", {"query": " "}, "a few words"),
        ("search_tools", {"query": "x " * 5000}, "at most 300"),
        ("search_tools", {}, "query: required"),
        ("search_tools", {"q": "item"}, "query, limit"),
        ("search_tools", {"query": "item", "limit": "many"}, "expected integer"),
        ("describe_tool", {"name": "shop_get_items"}, "nearest are: shop_get_item"),
        ("describe_tool", {"name": "shop_update_item", "argument": "prise"}, "Try: price"),
        ("call_read_tool", {"name": "shop_get_item", "arguments": {"ids": 1}}, "Did you mean id"),
        ("call_read_tool", {"name": "shop_get_item", "arguments": [1]}, "expected object"),
    ],
)
def test_bad_input_is_a_tool_error_that_says_what_would_fit(finder, tool, arguments, advice):
    message = finder.post("tools/call", {"name": tool, "arguments": arguments}).json()

    assert message["result"]["isError"]
    assert advice in message["result"]["content"][0]["text"]


def test_each_call_has_one_row_and_only_a_fruitless_search_keeps_its_words(world, finder, unscoped):
    finder.call("search_tools", query="item")
    finder.call("search_tools", query="get weather")
    finder.call("call_read_tool", name="shop_list_items")
    world.settle()

    assert list(Call.objects.order_by("at").values_list("tool", "detail", "charged")) == [
        ("search_tools", "", False),
        ("search_tools", "get weather", False),
        ("shop_list_items", "", True),
    ]


def test_describe_tool_reaches_what_was_pruned(world):
    leaf = fields(**{f"field{n}": TEXT | {"description": "Some words. " * 10} for n in range(30)})
    wide = fields(**{f"part{n}": fields(inner={"type": "array", "items": leaf}) for n in range(12)})
    world.add_api(document=document({"/deep": {"post": {"summary": "Go deep", "requestBody": body(wide)}}}))
    world.add_store(connection={})
    agent = world.agent()

    assert "field29" not in json.dumps(agent.tools()["shop_go_deep"])
    assert "describe_tool" in agent.tools()
    assert (
        "field29"
        in agent.call("describe_tool", name="shop_go_deep", argument="part3.inner").json["schema"]["items"][
            "properties"
        ]
    )


def test_a_403_names_the_upstream_permission(world, upstream):
    table = (
        "## Permissions\n\n| Product | Category | Resource |\n| --- | --- | --- |\n| OMS | Access | **View order** |"
    )
    operation = {
        "summary": "Get order",
        "description": f"Gets an order.\n\n{table}",
        "parameters": [parameter("id", "path")],
    }
    spec = documents.document({"/orders/{id}": {"get": operation}}, servers=[{"url": "https://api.vtex.com"}])
    world.add_api("vtex", spec, pack="vtex")
    world.add_store(api="vtex", connection={"variables": {"accountName": "acme"}})
    upstream.answer(Answer({"error": "no"}, 403))
    agent = world.agent()

    assert agent.tools()["vtex_get_order"]["description"] == "Gets an order."
    assert "OMS > Access > View order" in agent.call("vtex_get_order", id="1").text

"""A path value cannot take a call to a route that its caller is not offered."""

from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.audit import COMMAND_LINE
from specs.catalog.paths import has_dot_segment, readings
from specs.models import Api
from specs.refresh.runs import refresh_api
from tenants.models import ToolSet
from tests.support.documents import TEXT, body, document, fields, overlay, parameter, shop, traits

ANOTHER = "route of another operation"


def get(summary, *names, **more):
    return {"get": {"summary": summary, "parameters": [parameter(name, "path", **more) for name in names]}}


@pytest.fixture
def brands(world):
    """Offers the tools whose names start with `shop_open`."""
    paths = {
        "/brands": get("All"),
        "/brands/list": get("List"),
        "/brands/{id}": get("Open brand", "id"),
        "/brands/{id}/cost": get("Cost", "id"),
        "/brands/{id}/logo/{path}": get("Logo", "id", "path", **{"x-portaria-spans": True}),
        "/brands/away": get("Away") | {"servers": [{"url": "https://shop.example.test/v2"}]},
        "/brands/alias": get("Alias") | {"servers": [{"url": "https://alias.example.test"}]},
        "/deep": get("Deep") | {"servers": [{"url": "https://shop.example.test/brands"}]},
        "/files/{path}": get("Open file", "path", **{"x-portaria-spans": True}),
        "/files/private/{name}": get("Private", "name"),
        "/notes/{id}": get("Note", "id"),
        "/notes/{id}/text": get("Open text", "id"),
        "/points": get("Points"),
        "/points/{at}": get("Open point", "at", style="matrix"),
    }
    world.add_api(document=document(paths))
    world.add_store(connection={}, enable=[f"shop_open_{name}" for name in ("brand", "file", "text", "point")])
    return world.agent()


def test_a_route_that_is_not_selected_is_refused_however_it_is_spelled(brands, upstream):
    disguised = ["LiSt", "list/", "/list", "//list//", "list\\", "list;v=1", "list.", " list ", "%6cist", "%256Cist"]
    disguised += ["list?x", "list#x", "list\0", "\uff4cist", "li\tst"]
    for value in ["list", *disguised, "/", ";", "7/cost", "7%2fcost", "7\\cost", "7;a/cost", "7/logo/a/b"]:
        assert ANOTHER in brands.call("shop_open_brand", id=value).text, value
    for value in ("deep", "alias"):
        assert ANOTHER in brands.call("shop_open_brand", id=value).text, value
    for value in ("private/key", "PRIVATE%2Fkey", "private;a/key"):
        assert ANOTHER in brands.call("shop_open_file", path=value).text, value
    assert ANOTHER in brands.call("shop_open_text", id="7?").text
    assert upstream.received == []


def test_a_dot_segment_is_refused_however_it_is_encoded(brands, upstream):
    values = ["../x", "a/./b", "a/..", "%2e%2E", ".%2e/x", "%252e%252e%252fx", "..\\x", "a%5c..", "..;/x", "..%3bx"]
    values += [".. /x", ".\t./x", "..?x", "%u002e%u002e", "%c0%ae%c0%ae", "\uff0e\uff0e", "%" + "25" * 9 + "2e"]
    for value in values:
        assert "Invalid arguments" in brands.call("shop_open_brand", id=value).text, value
        assert "Invalid arguments" in brands.call("shop_open_file", path=f"a/{value}").text, value
    assert upstream.received == []


def test_ordinary_ids_are_sent_as_they_are(brands, upstream):
    values = ["7", "1.2.3", "a..b", "a.", ".env", "...", "list.json", "lists", "a/b", "a;b", "#1001", "50%", "away"]
    for value in values:
        assert not brands.call("shop_open_brand", id=value).is_error, value
    brands.call("shop_open_file", path="v1.2/..a/private.txt")
    brands.call("shop_open_point", at="5")

    expected = [f"/brands/{quote(value, safe='')}" for value in values]
    assert [request.path for request in upstream.received] == [
        *expected,
        "/files/v1.2/..a/private.txt",
        "/points/;at=5",
    ]


def test_routes_of_other_servers_count_once_a_base_url_joins_them(world, brands, upstream):
    world.change_store(connections={"shop": {"send_to": None, "base_url": upstream.url}})

    assert ANOTHER in brands.call("shop_open_brand", id="away").text


def test_a_narrowed_key_cannot_spell_what_only_its_store_offers(world, brands, unscoped):
    world.apply({"toolsets": {"one": {"include": ["shop_open_brand"]}}})
    world.change_store(enable=["*"], toolsets=["one"])

    assert not brands.call("shop_open_brand", id="list").is_error
    assert ANOTHER in world.agent(toolsets=[ToolSet.objects.get()]).call("shop_open_brand", id="list").text


def test_a_write_cannot_escape_the_merging_or_risky_fields_of_the_route_that_it_spells(world, upstream):
    def put(summary, *names):
        return {"put": get(summary, *names)["get"] | {"requestBody": body(fields(name=TEXT))}}

    paths = {"/pages/{id}": put("Page", "id"), "/pages/home": put("Home") | get("Read"), "/pages/terms": put("Terms")}
    actions = [traits(path, "put", risk="write") for path in paths]
    actions += [traits("/pages/home", "put", merge={}), traits("/pages/terms", "put", destructive_fields=["name"])]
    world.add_api(document=document(paths), overlay=overlay(*actions))
    world.add_store(connection={})
    agent = world.agent()

    for name in ("home", "terms"):
        assert f"Use shop_{name}." in agent.call("shop_page", id=name, name="x").text
    assert upstream.received == []


def test_a_new_tool_that_waits_for_review_cannot_be_spelled(world, agent, unscoped):
    source = shop()
    source["paths"]["/items/export"] = get("Export everything")
    world.write("shop.json", source)
    refresh_api(Api.objects.get(), actor=COMMAND_LINE)
    world.settle()

    assert ANOTHER in agent.call("shop_get_item", id="export").text


@st.composite
def disguises(draw, text):
    """Gives `text` with some of its characters percent-encoded, up to three times over."""
    for _ in range(draw(st.integers(0, 3))):
        text = "".join(draw(st.sampled_from([each, f"%{ord(each):02x}", f"%{ord(each):02X}"])) for each in text)
    return quote(text, safe="")


@given(st.sampled_from(["..", "a/../b", "a\\.\\b", "..;a", "a/."]).flatmap(disguises))
def test_encoding_hides_no_dot_segment(value):
    assert has_dot_segment(f"/brands/{value}/logo")


@given(st.sampled_from(["7/cost", "7\\COST/", "7//cost;a"]).flatmap(disguises))
def test_encoding_hides_no_route(value):
    assert ("brands", "7", "cost") in readings(f"/brands/{value}")


@given(st.from_regex(r"\.{0,3}[a-z0-9@ é_-]{0,5}[a-z0-9][a-z0-9.]{0,5}", fullmatch=True))
def test_an_id_with_dots_stays_one_segment(value):
    path = f"/brands/{quote(value, safe='')}"

    assert not has_dot_segment(path) and {len(segments) for segments in readings(path)} == {2}

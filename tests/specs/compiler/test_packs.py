import json
import re

import pytest

from common.errors import SpecError
from common.json import dump_json
from common.limits import Limits
from specs.compiler.field_paths import unknown_fields
from specs.compiler.operation import Route, decode_operation
from specs.compiler.overlay import Overlay
from specs.compiler.pacing import Pace
from specs.compiler.packs import load_pack, pack_names, read_pack
from specs.wire.request import NO_BODY, prepare
from tests.specs.compiler.support import array, compiled, only, ref
from tests.support.documents import TEXT, body, document, fields, overlay, parameter, traits


def starter_tools(pack):
    """Each starter tool's route, with what the pack's rules say of it."""
    for entry in (entry for starter in pack.toolsets.values() for entry in starter.tools):
        for pattern in entry.match:
            method, path = pattern.split()
            route, said = Route(document=[*entry.document, ""][0], method=method, path=path), {}
            for rule in pack.rules:
                if (rule if entry.document else rule.model_copy(update={"document": []})).matching([route]):
                    said |= rule.model_dump(exclude_unset=True)
            yield route, said


@pytest.mark.parametrize("name", pack_names())
def test_every_starter_tool_has_a_risk_and_says_when_to_use_it(name):
    tools = dict(starter_tools(load_pack(name)))
    assert tools
    assert [str(route) for route, said in tools.items() if "risk" not in said] == []
    assert [
        str(route) for route, said in tools.items() if not re.search(r"\. Use when ", said.get("description", ""))
    ] == []
    assert [
        str(route) for route, said in tools.items() if route.method == "DELETE" and said["risk"] != "destructive"
    ] == []


def test_the_vtex_pack_loads_with_its_overlay():
    pack = load_pack("vtex")
    assert Overlay(pack.overlay, "overlay.yaml", Limits()).actions
    assert all(starter.title.keys() == {"en", "pt-br"} for starter in pack.toolsets.values())


def test_the_vtex_order_list_binds_the_account_and_gains_stats():
    pack = load_pack("vtex")
    source = document({"/api/oms/pvt/orders": {"get": {"parameters": [parameter("an")]}}})
    tool = compiled(source, "VTEX - Orders API.json", pack=pack).drafts[0].finish(pack)
    assert (tool.name_hint, tool.risk) == ("list_orders", "read")
    assert "an" not in tool.schema["properties"]
    assert prepare(tool, {"_stats": 1}, {"accountName": "acme"}, NO_BODY).query == "an=acme&_stats=1"


def test_a_pack_is_a_folder_and_an_unmatched_rule_is_a_note(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "pack.yaml").write_text("title: Books")
    (tmp_path / "rules/risk.yaml").write_text("- {match: ['POST /search/{any}', GET /gone], risk: read}")
    pack = read_pack(tmp_path)
    result = compiled(document({"/search/{kind}": {"post": {}}}), pack=pack)
    assert result.drafts[0].finish(pack).risk == "read"
    assert result.report[-1].reason == "GET /gone matches nothing"
    (tmp_path / "rules/risk.yaml").write_text("- {match: GET /a, rsik: read}")
    with pytest.raises(SpecError, match=r"risk\.yaml, rule 1: rsik: unknown key"):
        read_pack(tmp_path)


def vtex_tool(route, name="VTEX - Catalog API.json"):
    (method, path), pack = route.split(), load_pack("vtex")
    return compiled(document({path: {method.lower(): {}}}), name, pack=pack).drafts[0].finish(pack)


def overlaid(raw, schemas=None, **said):
    source = document({"/x": {"post": raw}}, components={"schemas": schemas or {}})
    return only(compiled(source, overlay=overlay(traits("/x", "post", **said))))


@pytest.mark.parametrize(
    ("route", "harmless"),
    [
        ("PUT /api/catalog/pvt/stockkeepingunit/{id}", {"RewardValue": (), "UnitMultiplier": (), "IsKit": ()}),
        ("POST /api/catalog/pvt/stockkeepingunit", {"RewardValue": (0,), "UnitMultiplier": (1,), "IsKit": (False,)}),
        ("PUT /api/catalog/pvt/product/{id}", {"LinkId": (), "IsActive": (True,), "IsVisible": (True,), "Name": None}),
        ("POST /api/catalog/pvt/product", {"LinkId": None}),
        ("PUT /api/catalog/pvt/category/{id}", {"FatherCategoryId": (), "IsActive": (True,), "Title": None}),
        ("PUT /api/catalog/pvt/brand/{id}", {"LinkId": (), "Active": (True,), "Name": None}),
        ("POST /reviews-and-ratings/api/review", {"approved": (False,)}),
        ("POST /reviews-and-ratings/api/reviews", {"approved": (False,)}),
    ],
)
def test_vtex_s_ordinary_writes_name_the_fields_that_move_money_publish_or_hide(route, harmless):
    tool = vtex_tool(route)
    named = {each.field: each.harmless for each in tool.destructive_fields}
    assert tool.risk == "write"
    assert {field: named.get(field) for field in harmless} == harmless


def test_a_vtex_link_that_can_take_a_product_off_sale_is_destructive():
    assert vtex_tool("POST /api/catalog/pvt/product/{id}/salespolicy/{policy}").risk == "destructive"
    assert vtex_tool("POST /api/catalog/pvt/skuattachment").risk == "destructive"


@pytest.mark.parametrize("wrap", [lambda schema: schema, array, lambda schema: {"anyOf": [fields(a=TEXT), schema]}])
def test_a_destructive_field_that_names_nothing_is_found(wrap):
    schemas = {"Item": fields(**{"Price": TEXT, "a.b": TEXT, "parts": array(ref("Item")), "force": fields(x=TEXT)})}
    raw = {"parameters": [parameter("force"), parameter("dry-run")], "requestBody": body(wrap(ref("Item")))}
    known = ["price", "a.b", "parts", "PARTS.parts.price", "dry-run", "force.x"]
    unknown = ["cost", "parts.cost", "price.parts", "body", "x", "parts."]
    assert [path for _, path in unknown_fields(overlaid(raw, schemas, destructive_fields=known + unknown))] == unknown


@pytest.mark.parametrize(
    ("route", "name", "rates"),
    [
        ("GET /api/catalog/pvt/product/{id}", "Catalog API", [(45000, 0), (15000, 0)]),
        ("GET /api/oms/pvt/orders/{id}", "Orders API", [(6000, 0)]),
        ("POST /giftcards", "Giftcard API", [(5000, 0)]),
        ("POST /giftcards", "Giftcard Provider Protocol", []),
        ("POST /api/rnb/pvt/multiple-coupons", "Promotions & Taxes API", [(60, 0)]),
        ("PUT /pricing/prices/{id}", "Pricing API", [(0, 33)]),
        ("DELETE /pricing/prices/{id}", "Pricing API", [(0, 16)]),
        ("GET /pricing/prices/{id}", "Pricing API", []),
    ],
)
def test_vtex_s_limits_are_the_published_ones(route, name, rates):
    assert [(pace.per_minute, pace.per_second) for pace in vtex_tool(route, f"VTEX - {name}.json").paces] == rates


def test_catalog_endpoints_share_one_limit_and_each_has_another():
    read, write = (vtex_tool(f"{method} /api/catalog/pvt/product/{{id}}").paces for method in ("GET", "PUT"))
    assert read[0] == write[0] and len({pace.name for pace in read + write}) == 3


def test_an_overlay_s_limit_replaces_the_pack_s():
    path, pack = "/api/catalog/pvt/brand", load_pack("vtex")
    changes = overlay(traits(path, "post", limit={"name": "ours", "per_minute": 90000}))
    tool = compiled(document({path: {"post": {}}}), "VTEX - Catalog API.json", changes, pack).drafts[0].finish(pack)
    assert tool.paces == (Pace(name="ours", per_minute=90000),)


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({"name": "a"}, "give one of"),
        ({"name": "a", "per_minute": 60, "per_second": 2}, "give one of"),
        ({"name": "a", "per_second": 0}, "greater than 0"),
        ([{"name": "a", "per_minute": 60}, {"name": "a", "per_second": 2}], "a name of its own"),
        ([], "at least 1"),
    ],
)
def test_a_limit_that_cannot_be_kept_fails_the_import(limit, reason):
    with pytest.raises(SpecError, match=reason):
        overlaid({}, limit=limit)


def test_an_operation_stored_with_a_single_pace_still_opens():
    tool = overlaid({})
    stored = json.loads(dump_json(tool)) | {"pace": {"name": "catalog", "per_minute": 45000}}
    assert decode_operation(json.dumps(stored)) == tool


def test_a_destructive_field_that_names_nothing_is_a_note_in_the_report():
    source = document({"/x": {"post": {"requestBody": body(fields(price=TEXT))}}})
    result = compiled(source, overlay=overlay(traits("/x", "post", destructive_fields=["price", "cost"])))
    notes = [str(line) for line in result.report if line.status == "note"]
    assert notes == ["note: api.json: POST /x: destructive_fields: cost names no field"]

import re

import pytest

from specs.compiler.operation import Route
from specs.compiler.overlay import Overlay
from specs.compiler.packs import load_pack, pack_names, read_pack
from specs.errors import SpecError
from specs.limits import Limits
from specs.wire.request import NO_BODY, prepare
from tests.compiler.support import compiled
from tests.support.documents import document, parameter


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

import time
from concurrent.futures import ThreadPoolExecutor

import pydantic
import pytest
from msgspec.structs import replace

from gateway.runtime.scope import snapshot_of
from specs.compiler.operation import Merge
from specs.compiler.traits import MergeRule
from specs.refresh.differences import compare
from specs.refresh.wording import before_and_after
from tenants.models import Tenant
from tests.gateway.writes.shop import EMAIL, ITEM, PASSWORD, PRICE, TIERS, description, pairs
from tests.support.documents import traits
from tests.support.upstream import HANG_UP, Answer
from tests.support.world import secret_of


def test_a_rename_keeps_every_other_field_even_secret_ones(agent, shop):
    shop.echoes = True

    answer = agent.call("shop_update_item", id=1, name="Pot", description=None, size={"height": None})

    assert shop.item == ITEM | {"name": "Pot"}
    assert answer.json["password"] == answer.json["buyer"]["email"] == "[MASKED]"
    assert agent.tools()["shop_update_item"]["inputSchema"]["required"] == ["id"]


def test_stored_numbers_are_sent_back_with_every_digit(agent, shop, upstream):
    stored = b'{"name":"Kettle","price":129.90,"rate":0.12345678901234567890,"ean":78912345678901234567890}'
    upstream.answer(Answer(stored))

    assert "129.90" in agent.call("shop_update_item", id=1, name="Pot", _preview=True).text
    agent.call("shop_update_item", id=1, name="Pot")

    assert shop.writes[0].body == stored.replace(b"Kettle", b"Pot")


def test_objects_are_entered_and_lists_replaced(agent, shop):
    agent.call("shop_update_item", id=1, size={"height": 31}, tags=["new"], active=False)

    assert shop.item == ITEM | {"size": {"width": 20, "height": 31}, "tags": ["new"], "active": False}


def test_an_object_that_the_upstream_spells_otherwise_keeps_its_fields(agent, shop):
    shop.item["Size"] = shop.item.pop("size")

    agent.call("shop_update_item", id=1, size={"height": 31})

    assert shop.writes[0].json["Size"] == {"width": 20, "height": 31}


def test_clear_empties_fields(agent, shop):
    agent.call("shop_update_item", id=1, _clear=["description", "tags", "size.height"])

    assert shop.item == ITEM | {"description": None, "tags": [], "size": {"width": 20}}


def test_only_the_agents_fields_are_checked_and_a_bad_one_sends_nothing(agent, shop, upstream):
    for arguments, complaint in [
        ({"_clear": ["name"]}, "name is required"),
        ({"_clear": ["descripton"]}, "Try: description"),
        ({"_clear": ["description"], "description": "x"}, "also given a value"),
        ({"active": "perhaps"}, "expected boolean"),
        ({"buyer": {"email": "[MASKED]"}}, "hidden value"),
    ]:
        assert complaint in agent.call("shop_update_item", id=1, **arguments).text
    assert upstream.received == []
    shop.item["active"] = "not what the document says"

    assert not agent.call("shop_update_item", id=1, name="Pot").is_error


def test_a_price_is_sent_as_two_of_its_three_values(agent, shop):
    for given, sent in [
        ({"base": 110}, {"cost": 30, "base": 110}),
        ({"markup": 50}, {"cost": 30, "markup": 50}),
        ({"cost": 40}, {"cost": 40, "base": 100}),
        ({"base": 90, "markup": 50}, {"base": 90, "markup": 50}),
        (PRICE | {"markup": 50}, {"cost": 30, "markup": 50}),
        ({"cost": 1, "base": 2, "markup": 3}, {"cost": 1, "base": 2}),
    ]:
        shop.records["/prices/1"] = dict(PRICE)
        answer = agent.call("shop_update_price", id=1, **given)
        assert shop.writes[-1].json == sent | {"list": 120}
    assert "markup was not sent" in answer.text


def test_a_missing_record_is_created_only_where_the_pair_says_so(agent, shop):
    assert "could not be read" in agent.call("shop_update_item", id=2, name="Pot").text
    assert "a new one needs more" in agent.call("shop_update_price", id=2, cost=5).text
    assert shop.writes == []

    agent.call("shop_update_price", id=2, cost=5, base=10)

    assert shop.records["/prices/2"]["markup"] == 100


def test_a_failed_read_sends_nothing(agent, shop, upstream):
    for reply in (Answer(status=500), Answer(status=403), Answer(b"<html>"), Answer([]), Answer(b""), HANG_UP):
        upstream.answer(reply)
        assert "Nothing was changed" in agent.call("shop_update_price", id=1, cost=5, base=10).text
    assert shop.writes == []


def test_an_entry_changes_its_twin_in_a_list_or_is_added(agent, shop):
    agent.call("shop_update_tier", id=1, body=[{"from": 1, "value": 85}, {"from": 50, "value": 70}])

    assert shop.records["/tiers/1"] == [TIERS[0] | {"value": 85}, TIERS[1], {"from": 50, "value": 70}]


def test_two_merges_of_one_record_at_once_keep_each_others_fields(agent, shop):
    shop.before_write = lambda: time.sleep(0.3)
    changes = [{"name": "Pot"}, {"description": "Two litres"}]

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda change: agent.call("shop_update_item", id=1, **change), changes))

    assert shop.item == ITEM | changes[0] | changes[1]


def test_a_preview_shows_the_request_and_the_difference_and_changes_nothing(agent, shop):
    preview = agent.call("shop_update_price", id=1, markup=50, list=120, _preview=True).json
    unpaired = agent.call("shop_create_refund", amount=5, _preview=True).json

    assert preview["changes"] == [
        {"field": "base", "before": 100, "after": None, "derived": True},
        {"field": "markup", "before": 233.33, "after": 50},
    ]
    assert unpaired["request"]["body"] == {"amount": 5}
    assert shop.writes == []
    agent.call("shop_update_price", id=1, markup=50, list=120)
    assert shop.writes[0].json == preview["request"]["body"]


def test_a_preview_hides_secrets_and_personal_data_and_confirms_no_guess(agent, world):
    def preview(email, password):
        return agent.call("shop_update_item", id=1, buyer={"email": email}, password=password, _preview=True).text

    right = preview(EMAIL, PASSWORD)

    assert right == preview("wrong@example.test", "wrong")
    assert "personal data" in right
    assert not [hidden for hidden in (EMAIL, PASSWORD, secret_of("acme")) if hidden in right]
    world.change_store(personal_data="show")
    shown = agent.call("shop_update_item", id=1, name="Pot", _preview=True).text
    assert EMAIL in shown
    assert PASSWORD not in shown


def test_a_preview_is_no_way_round_a_restricted_read(world, upstream):
    changes = pairs()
    changes["actions"].append(traits("/items/{id}", "get", restricted=True))
    world.add_api(document=description(), overlay=str(world.write("pairs.json", changes)))
    world.add_store()

    assert "restricted" in world.agent().call("shop_update_item", id=1, name="Pot", _preview=True).text
    assert upstream.received == []


def test_a_preview_is_no_way_to_a_route_that_its_read_could_spell(world, upstream):
    spec = description()
    spec["paths"]["/items/report"] = {"get": {"summary": "Get report"}}
    world.add_api(document=spec, overlay=str(world.write("pairs.json", pairs())))
    world.add_store(disable=["shop_get_report"])

    assert "another operation" in world.agent().call("shop_update_item", id="report", name="Pot", _preview=True).text
    assert upstream.received == []


def test_a_refresh_holds_a_tool_that_gains_loses_or_changes_its_merge(shop):
    merged = snapshot_of(Tenant.objects.get()).offer("shop_update_item").tool.operation
    plain, other = replace(merged, merge=None), replace(merged, merge=Merge(creates=True))

    for old, new in ((merged, plain), (plain, merged), (merged, other)):
        (difference,) = compare(old, new, ())
        assert (difference.kind, difference.compatible) == ("merge", False)
    assert before_and_after(compare(merged, plain, ())[0]) == ("They are kept", "They may be erased")


@pytest.mark.parametrize(
    "settings",
    [{"choose": 2}, {"among": ["a"]}, {"choose": 2, "among": ["a", "b"]}, {"entry_key": ["a"], "omit": ["b"]}],
)
def test_a_merge_that_cannot_work_is_refused(settings):
    with pytest.raises(pydantic.ValidationError, match="among"):
        MergeRule.model_validate(settings)

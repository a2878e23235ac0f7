"""Fields that make an ordinary write destructive."""

import pytest

from gateway.approvals.deciding import approve
from tests.gateway.writes.shop import Shop, call_of, description, held, pairs
from tests.support.documents import traits


@pytest.fixture
def shop(world, upstream, unscoped):
    risky = ["description", "SIZE.width", "buyer", {"field": "active", "harmless": [True]}]
    overlay = pairs()
    overlay["actions"].append(traits("/items/{id}", "put", destructive_fields=risky))
    world.add_api(document=description(), overlay=str(world.write("pairs.json", overlay)))
    world.add_store(writes="approve-destructive")
    return Shop(upstream)


def test_a_change_to_such_a_field_waits(agent, shop, boss, world):
    for given, field in [
        ({"active": False}, "active"),
        ({"_clear": ["description"]}, "description"),
        ({"size": {"width": 1}}, "SIZE.width"),
        ({"_clear": ["size"]}, "SIZE.width"),
        ({"buyer": {"city": "Natal"}}, "buyer"),
    ]:
        assert "wait for a person" in agent.call("shop_update_item", id=1, _preview=True, **given).text
        approval = held(agent.call("shop_update_item", id=1, **given))
        assert (approval.risk, f"because it changes {field}." in approval.told) == ("destructive", True)
    assert shop.writes == []

    approve(approval, actor=boss)

    assert (shop.item["buyer"]["city"], call_of(approval).risk) == ("Natal", "destructive")
    assert "A change to description" in agent.tools()["shop_update_item"]["description"]


def test_other_fields_stored_values_and_harmless_ones_do_not(agent, shop):
    shop.item["active"] = False

    for given in ({"name": "Pot"}, {"size": {"width": 20, "height": 1}}, {"active": False}, {"active": True}):
        assert not agent.call("shop_update_item", id=1, description="One litre", **given).is_error


def test_any_entry_of_a_new_record_can_raise_the_risk(agent, shop):
    assert not agent.call("shop_add_reviews", body=[{"text": "Good"}, {"text": "Bad", "approved": False}]).is_error
    assert held(agent.call("shop_add_reviews", body=[{"text": "Good"}, {"text": "Bad", "approved": True}]))

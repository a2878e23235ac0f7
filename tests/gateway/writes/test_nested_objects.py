"""Merging an object that is nested in a record."""

import pytest

pytestmark = pytest.mark.usefixtures("unscoped")


def test_merge_keeps_a_stored_field_that_differs_in_case(world, shop):
    assert "Did you mean width?" in world.agent().call("shop_update_item", id="1", size={"Width": "not a number"}).text
    assert shop.item["size"].get("width") == 20, shop.item["size"]


def test_incomplete_new_object_in_a_merge_is_refused(world, shop):
    shop.item["size"] = None
    result = world.agent().call("shop_update_item", id="1", size={"height": 5})
    assert result.is_error and "width" in result.text
    assert [r.json["size"] for r in shop.writes] == []

"""Where call_write_tool reads `_preview` from."""

import pytest

pytestmark = pytest.mark.usefixtures("unscoped")


def test_null_beside_arguments_does_not_cancel_a_preview(world, upstream):
    world.add_api()
    world.add_store(listing="search")
    result = world.agent().call(
        "call_write_tool", name="shop_create_refund", arguments={"amount": 5, "_preview": True}, _preview=None
    )
    assert not result.is_error and result.json["request"]["method"] == "POST"
    assert [(r.method, r.path) for r in upstream.received] == []

"""A value in a path stays inside its segment."""

import pytest

from tests.support.restricted import with_keys

pytestmark = pytest.mark.usefixtures("unscoped")


def test_a_path_value_cannot_climb_to_another_tool(world, upstream):
    world.add_api(document=with_keys())
    world.add_store()
    assert "as a segment" in world.agent().call("shop_get_item", id="../admin/keys").text
    assert [r.path for r in upstream.received] == []

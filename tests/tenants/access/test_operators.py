"""What an operator cannot do, before and after a demotion."""

import pytest

from common.audit import COMMAND_LINE
from common.errors import ConfigError
from specs.models import Api, Tool
from specs.refresh.runs import refresh_api
from tenants.models import Role
from tenants.staff.memberships import set_role
from tenants.stores.lifecycle import save_tenant
from tests.support.restricted import add_member, with_keys

pytestmark = pytest.mark.usefixtures("unscoped")


@pytest.mark.parametrize("selector", ["shop_list_keys", "shop:GET /admin/keys"])
def test_operator_cannot_name_a_restricted_tool_that_still_waits(world, selector):
    world.add_api()
    store = world.add_store()
    world.write("shop.json", with_keys())
    api = Api.objects.get()
    refresh_api(api, actor=COMMAND_LINE)
    assert Tool.objects.get(name="shop_list_keys").serving is None
    with pytest.raises(ConfigError, match="Only an owner"):
        save_tenant(store, {"enable": ["*", selector]}, actor=add_member("operator", store, Role.OPERATOR))


def test_demoted_operators_own_key_stops_writing(world, upstream):
    world.add_api()
    store = world.add_store()
    person = add_member("operator", store, Role.OPERATOR)
    agent = world.agent(owner=person)
    set_role(store, person, Role.VIEWER, actor=COMMAND_LINE)
    world.settle()
    assert "shop_get_item" in agent.tools()
    assert agent.call("shop_delete_item", id="1").is_error
    assert [(r.method, r.path) for r in upstream.received] == []

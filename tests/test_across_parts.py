"""Promises that hold only if several parts agree: roles, restricted tools, previews, approvals and merges."""

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from common.audit import COMMAND_LINE
from common.errors import ConfigError
from gateway.approvals.deciding import approve
from gateway.models import Approval
from gateway.oauth.clients import register_client
from gateway.oauth.grants import create_grant
from gateway.runtime.scope import snapshot_of
from gateway.snapshots.store import _app
from specs.models import Api, Tool
from specs.refresh.runs import refresh_api
from tenants.config.export import export_config
from tenants.models import Membership, Role
from tenants.staff.memberships import set_role
from tenants.stores.lifecycle import save_tenant
from tests.gateway.api.support import Script
from tests.gateway.writes.shop import Shop, description, pairs
from tests.support import documents
from tests.support.upstream import Answer

pytestmark = pytest.mark.usefixtures("unscoped")
RESTRICTED = {"x-portaria": {"restricted": True}}


def staff(name, store, role):
    user = User.objects.create_user(name, is_staff=True)
    Membership.objects.create(tenant=store, user=user, role=role)
    return user


def with_keys():
    document = documents.shop()
    document["paths"]["/admin/keys"] = {
        "get": {"summary": "List keys", **RESTRICTED},
        "post": {"summary": "Create key", **RESTRICTED},
    }
    return document


def test_null_beside_arguments_does_not_cancel_a_preview(world, upstream):
    world.add_api()
    world.add_store(listing="search")
    result = world.agent().call(
        "call_write_tool", name="shop_create_refund", arguments={"amount": 5, "_preview": True}, _preview=None
    )
    assert not result.is_error and result.json["request"]["method"] == "POST"
    assert [(r.method, r.path) for r in upstream.received] == []


def test_viewer_does_not_read_the_credential_that_a_restricted_write_returned(world, upstream):
    world.add_api(document=with_keys())
    store = world.add_store(enable=["shop_create_key"], writes="approve-destructive")
    upstream.answer(Answer({"secret": "planted-new-credential"}))
    world.agent().call("shop_create_key")
    approval, viewer = Approval.objects.get(), staff("viewer", store, Role.VIEWER)
    approve(approval, actor=staff("owner", store, Role.OWNER))
    client = Client()
    client.force_login(viewer)
    texts = (
        client.get(approval.get_absolute_url()).text,
        Script.of(viewer).send("GET", f"approvals/{approval.uid}/").text,
    )
    assert ["planted-new-credential" in text for text in texts] == [False, False]


def test_viewers_app_has_no_restricted_tool(world):
    world.add_api(document=with_keys())
    store = world.add_store(enable=["*", "shop_list_keys"], oauth=True)
    app = register_client(b'{"redirect_uris": ["http://127.0.0.1/cb"]}')
    viewer = staff("viewer", store, Role.VIEWER)
    grant = create_grant(store, app, "http://127.0.0.1", actor=viewer, read_only=True, toolsets=[])
    assert snapshot_of(store).seen_by(_app(grant, timezone.now())).offer("shop_list_keys") is None


@pytest.mark.parametrize("selector", ["shop_list_keys", "shop:GET /admin/keys"])
def test_operator_cannot_name_a_restricted_tool_that_still_waits(world, selector):
    world.add_api()
    store = world.add_store()
    world.write("shop.json", with_keys())
    api = Api.objects.get()
    refresh_api(api, actor=COMMAND_LINE)
    assert Tool.objects.get(name="shop_list_keys").serving is None
    with pytest.raises(ConfigError, match="Only an owner"):
        save_tenant(store, {"enable": ["*", selector]}, actor=staff("operator", store, Role.OPERATOR))


def test_demoted_operators_own_key_stops_writing(world, upstream):
    world.add_api()
    store = world.add_store()
    person = staff("operator", store, Role.OPERATOR)
    agent = world.agent(owner=person)
    set_role(store, person, Role.VIEWER, actor=COMMAND_LINE)
    world.settle()
    assert "shop_get_item" in agent.tools()
    assert agent.call("shop_delete_item", id="1").is_error
    assert [(r.method, r.path) for r in upstream.received] == []


def test_a_path_value_cannot_climb_to_another_tool(world, upstream):
    world.add_api(document=with_keys())
    world.add_store()
    assert "as a segment" in world.agent().call("shop_get_item", id="../admin/keys").text
    assert [r.path for r in upstream.received] == []


def test_held_write_is_not_sent_with_another_accounts_credentials(world, upstream):
    world.add_api()
    world.add_store(writes="approve-destructive", connection={"credentials": {"key": "sandbox-account"}})
    world.agent().call("shop_create_refund", amount=5)
    world.change_store(connections={"shop": {"credentials": {"key": "live-account"}}})
    assert "connection has changed" in approve(Approval.objects.get(), actor=COMMAND_LINE).blocks[0]
    assert [r.headers["x-shop-key"] for r in upstream.received] == []


@pytest.fixture
def shop(world, upstream):
    world.add_api(document=description(), overlay=str(world.write("pairs.json", pairs())))
    world.add_store()
    return Shop(upstream)


def test_merge_keeps_a_stored_field_that_differs_in_case(world, shop):
    assert "Did you mean width?" in world.agent().call("shop_update_item", id="1", size={"Width": "not a number"}).text
    assert shop.item["size"].get("width") == 20, shop.item["size"]


def test_incomplete_new_object_in_a_merge_is_refused(world, shop):
    shop.item["size"] = None
    result = world.agent().call("shop_update_item", id="1", size={"height": 5})
    assert result.is_error and "width" in result.text
    assert [r.json["size"] for r in shop.writes] == []


def test_export_has_no_token_of_a_source(world):
    world.add_api()
    world.apply({"apis": {"shop": {"source": f"{world.upstream.url}/shop.json?jwt=planted-token"}}})
    assert "planted-token" not in export_config()

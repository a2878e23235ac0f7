"""Held writes and credentials: those that they are sent with, and those that they return."""

import pytest
from django.test import Client

from common.audit import COMMAND_LINE
from gateway.approvals.deciding import approve
from gateway.models import Approval
from tenants.models import Role
from tests.gateway.api.support import Script
from tests.support.restricted import add_member, with_keys
from tests.support.upstream import Answer

pytestmark = pytest.mark.usefixtures("unscoped")


def test_viewer_does_not_read_the_credential_that_a_restricted_write_returned(world, upstream):
    world.add_api(document=with_keys())
    store = world.add_store(enable=["shop_create_key"], writes="approve-destructive")
    upstream.answer(Answer({"secret": "planted-new-credential"}))
    world.agent().call("shop_create_key")
    approval, viewer = Approval.objects.get(), add_member("viewer", store, Role.VIEWER)
    approve(approval, actor=add_member("owner", store, Role.OWNER))
    client = Client()
    client.force_login(viewer)
    texts = (
        client.get(approval.get_absolute_url()).text,
        Script.of(viewer).send("GET", f"approvals/{approval.uid}/").text,
    )
    assert ["planted-new-credential" in text for text in texts] == [False, False]


def test_held_write_is_not_sent_with_another_accounts_credentials(world, upstream):
    world.add_api()
    world.add_store(writes="approve-destructive", connection={"credentials": {"key": "sandbox-account"}})
    world.agent().call("shop_create_refund", amount=5)
    world.change_store(connections={"shop": {"credentials": {"key": "live-account"}}})
    assert "connection has changed" in approve(Approval.objects.get(), actor=COMMAND_LINE).blocks[0]
    assert [r.headers["x-shop-key"] for r in upstream.received] == []

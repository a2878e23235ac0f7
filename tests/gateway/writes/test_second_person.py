"""A store in which nobody approves their own request."""

import pytest
from django.contrib.auth.models import User

from common.errors import ConfigError
from gateway.approvals.deciders import maker_of, why_not_decider
from gateway.approvals.deciding import approve, reject, resume, set_left_out, stop
from gateway.approvals.undoing import undo_set
from gateway.models import Approval
from gateway.oauth.clients import register_client
from gateway.oauth.grants import create_grant
from gateway.runtime.scope import call_as
from tenants.models import Membership, Role
from tests.gateway.api.support import Script
from tests.gateway.writes.shop import held
from tests.support.serving import Agent


@pytest.fixture
def store(world, shop):
    return world.change_store(writes="approve", second_person=True, oauth=True)


@pytest.fixture
def people(store):
    people = {role.name.lower(): User.objects.create_user(role.name.lower(), is_staff=True) for role in Role}
    for role in Role:
        Membership.objects.create(tenant=store, user=people[role.name.lower()], role=role)
    return people


@pytest.fixture
def asked(world, people):
    """Returns the request of a key that a person makes through the API."""

    def asked(maker="operator", owner=None):
        made = Script.of(people[maker]).ok("POST", "tenants/acme/keys/", {"name": "mine", "owner": owner})
        world.gateway.settle()
        return held(Agent(f"{world.gateway.url}/t/acme/mcp", made["secret"]).call("shop_update_price", id=1, base=110))

    return asked


@pytest.mark.parametrize("maker", ["operator", "owner"])
def test_nobody_approves_the_request_of_a_service_key_that_they_made(asked, people, shop, maker):
    approval = asked(maker)

    refusal = Script.of(people[maker]).send("POST", f"approvals/{approval.uid}/approve/")

    assert "A key that you made" in refusal.json()["error"]["message"]
    assert (maker_of(approval), shop.writes) == (maker, [])
    Script.of(people["approver"]).ok("POST", f"approvals/{approval.uid}/approve/")
    assert shop.price["base"] == 110


def test_neither_a_keys_person_nor_its_maker_is_a_second_person(asked, people, boss):
    approval = asked("owner", owner="operator")

    assert [name for name, person in people.items() if not why_not_decider(person, approval)] == ["approver"]
    assert why_not_decider(boss, approval) == ""


def test_a_superuser_does_not_approve_their_own_call_until_the_store_allows_it(world, store, boss, shop):
    call_as(boss, store, "shop_update_price", {"id": 1, "base": 110})

    with pytest.raises(ConfigError, match="You asked for this"):
        approve(Approval.objects.get(), actor=boss)
    world.change_store(second_person=False)
    approve(Approval.objects.get(), actor=boss)
    assert shop.price["base"] == 110


def test_nobody_approves_the_request_of_their_app(store, people):
    client = register_client(b'{"redirect_uris": ["https://chat.example/back"]}')
    grant = create_grant(store, client, "https://chat.example", actor=people["owner"], read_only=False, toolsets=[])
    approval = Approval(tenant=store, caller_identity=f"grant:{grant.pk}")

    assert "An app that you connected" in why_not_decider(people["owner"], approval)
    assert (maker_of(approval), why_not_decider(people["operator"], approval)) == ("owner", "")


def test_whoever_asked_can_stop_and_reject_but_neither_resume_nor_put_rows_back(asked, people):
    approval, operator = asked(), people["operator"]
    set_left_out(approval, [1], True, actor=people["approver"])
    with pytest.raises(ConfigError, match="someone else must approve"):
        set_left_out(approval, [1], False, actor=operator)
    set_left_out(approval, [1], False, actor=people["approver"])
    approve(approval, actor=people["approver"], starts_at=approval.expires_at)

    stop(approval, actor=operator)
    with pytest.raises(ConfigError, match="someone else must approve"):
        resume(approval, actor=operator)
    reject(approval, actor=operator)
    assert approval.status == "rejected"


def test_an_undo_takes_one_person_but_undoing_it_takes_two(asked, people, shop):
    approve(approval := asked(), actor=people["approver"])
    undo = undo_set(approval, actor=people["approver"])
    assert shop.price["base"] == 100

    again = undo_set(undo, actor=people["operator"])

    assert (again.status, shop.price["base"]) == ("pending", 100)
    with pytest.raises(ConfigError, match="You asked for this"):
        approve(again, actor=people["operator"])
    approve(again, actor=people["owner"])
    assert shop.price["base"] == 110

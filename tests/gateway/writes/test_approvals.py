import pytest
from django.utils import timezone

from common.errors import ConfigError
from gateway.approvals.deciding import approve, expire_and_recover, reject
from gateway.approvals.status import shown_of
from gateway.models import Approval, Outcome
from specs.catalog.overrides import override_tool
from specs.models import Tool
from tenants.models import Key
from tests.gateway.writes.shop import EMAIL, ITEM, PRICE, call_of
from tests.support.upstream import HANG_UP, Answer, Upstream

Status = Approval.Status


def test_by_default_only_destructive_writes_wait(world, agent, shop):
    world.change_store(writes="approve-destructive")

    held = agent.call("shop_update_price", id=1, base=110)

    assert world.gateway.url + Approval.objects.get().get_absolute_url() in held.text
    assert not agent.call("shop_update_item", id=1, name="Pot").is_error
    assert shop.price == PRICE


def test_an_approved_call_sends_what_was_shown_once(ask, agent, shop, boss, world):
    approval = ask("shop_update_price", id=1, base="110.50")
    assert agent.call("check_approval", id=str(approval.uid)).json["status"] == "pending"

    approve(approval, actor=boss)

    with pytest.raises(ConfigError, match="no longer waits"):
        approve(approval, actor=boss)
    assert [sent.json for sent in shop.writes] == [shown_of(approval.rows.get(), approval.tenant).request["body"]]
    assert b"110.50" in shop.writes[0].body
    report = agent.call("check_approval", id=str(approval.uid))
    assert (report.json["status"], report.blocks[1]) == ("done", '{"status":"ok"}')
    assert "no request with this id" in world.agent().call("check_approval", id=str(approval.uid)).text


def test_numbers_survive_the_wait_however_they_are_spelt(ask, shop, boss):
    for number in (5.0, 1e-7, 1e22, 1e300, 2**70, "0.10"):
        assert approve(ask("shop_create_refund", rate=number, amount=number), actor=boss).outcome == Outcome.OK
        assert float(shop.writes[-1].json["amount"]) == float(dict(shop.writes[-1].query)["rate"]) == float(number)


def test_a_rejected_call_is_never_sent_and_its_caller_learns_why(ask, agent, shop, boss):
    approval = ask("shop_create_refund", amount=5)

    reject(approval, actor=boss, reason="Too much")

    with pytest.raises(ConfigError):
        approve(approval, actor=boss)
    report = agent.call("check_approval", id=str(approval.uid)).json
    assert (report["status"], report["reason"], shop.writes) == ("rejected", "Too much", [])


def test_asking_again_finds_the_same_request_until_it_expires(ask, agent, shop, boss):
    first = ask("shop_update_item", id=1, name="Pot", active=False)
    assert ask("shop_update_item", active="false", description=None, name="Pot", id="1") == first
    assert ask("shop_update_item", id=1, description="Small") != first

    Approval.objects.update(expires_at=timezone.now())

    assert agent.call("check_approval", id=str(first.uid)).json["status"] == "expired"
    with pytest.raises(ConfigError, match="Expired"):
        approve(first, actor=boss)
    expire_and_recover()
    assert set(Approval.objects.values_list("status", flat=True)) == {Status.EXPIRED}
    assert ask("shop_update_item", id=1, name="Pot", active=False) != first
    assert shop.writes == []


def called_a_read(world, boss):
    override_tool(Tool.objects.get(name="shop_create_refund"), {"risk": "read"}, actor=boss)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda world, boss: world.change_store(disable=["shop_create_refund"]), "offers no tool"),
        (called_a_read, "marked as a read"),
    ],
)
def test_an_approved_call_is_checked_again(ask, world, shop, boss, change, complaint):
    approval = ask("shop_create_refund", amount=5)
    change(world, boss)

    assert complaint in approve(approval, actor=boss).blocks[0]
    assert (approval.status, shop.writes) == (Status.FAILED, [])


@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda world: world.change_store(writes="deny"), Status.PAUSED),
        (lambda world: Key.objects.update(expires_at=timezone.now()), Status.CANCELLED),
    ],
)
def test_an_approved_call_is_not_sent_for_a_frozen_store_or_an_ended_key(ask, world, shop, boss, change, status):
    approval = ask("shop_create_refund", amount=5)
    change(world)

    approve(approval, actor=boss)

    assert (approval.status, shop.writes) == (status, [])


def test_an_approved_call_does_not_follow_its_connection_elsewhere(ask, world, shop, boss, request):
    approval, elsewhere = ask("shop_create_refund", amount=5), Upstream()
    request.addfinalizer(elsewhere.stop)
    world.change_store(connections={"shop": {"send_to": elsewhere.url, "credentials": {"key": "another-key"}}})

    assert "connection has changed" in approve(approval, actor=boss).blocks[0]
    assert shop.writes == elsewhere.received == []


def test_a_record_that_changed_where_it_matters_is_left_alone(ask, shop, boss):
    for tool, given, meanwhile in [
        ("item", {"name": "Pot"}, lambda: shop.item.update(name="Urn")),
        ("item", {"name": "Pot", "active": True}, lambda: shop.item.update(active=False)),  # repeated, so not shown
        ("price", {"markup": 50}, lambda: shop.price.update(cost=300, base=1000)),  # it would give another base
        ("price", {"base": 50}, lambda: shop.records.pop("/prices/1")),
        ("price", {"base": 50, "cost": 5}, lambda: shop.records.update({"/prices/1": PRICE})),
    ]:
        approval = ask(f"shop_update_{tool}", id=1, **given)
        meanwhile()
        assert approve(approval, actor=boss).outcome == Outcome.CHANGED, given
    assert shop.writes == []


def test_other_fields_that_changed_meanwhile_are_kept(ask, shop, boss):
    approval = ask("shop_update_item", id=1, name="Pot", _clear=["tags"])
    shop.item["description"] = "Edited by hand"

    approve(approval, actor=boss)

    assert shop.item == ITEM | {"name": "Pot", "tags": [], "description": "Edited by hand"}


def test_a_request_waits_on_if_its_record_cannot_be_reached(ask, shop, boss, upstream):
    approval = ask("shop_update_item", id=1, name="Pot")
    upstream.answer(HANG_UP)
    approve(approval, actor=boss)
    assert (approval.status, shop.writes) == (Status.PENDING, [])

    upstream.handler = shop.answer
    approve(approval, actor=boss)

    assert (approval.status, shop.item["name"]) == (Status.DONE, "Pot")


@pytest.mark.parametrize("reply", [HANG_UP, Answer(status=503)])
def test_an_unclear_answer_is_not_retried(ask, shop, boss, reply):
    approval, shop.before_write = ask("shop_update_price", id=1, base=110), lambda: reply

    approve(approval, actor=boss)

    assert (approval.status, len(shop.writes)) == (Status.UNKNOWN, 1)
    assert call_of(approval).outcome == Outcome.UNKNOWN


def test_a_reply_is_withheld_once_the_store_masks_personal_data(ask, agent, world, shop, boss):
    world.change_store(personal_data="show")
    approval, shop.echoes = ask("shop_update_item", id=1, name="Pot"), True
    approve(approval, actor=boss)
    assert EMAIL in agent.call("check_approval", id=str(approval.uid)).text

    world.change_store(personal_data="mask")

    assert EMAIL not in agent.call("check_approval", id=str(approval.uid)).text

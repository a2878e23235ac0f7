"""A correction beats the write that it corrects."""

from contextlib import suppress

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from common.errors import ConfigError
from gateway.approvals.deciding import approve
from gateway.approvals.status import warnings_of
from gateway.models import Approval, Outcome
from gateway.runtime.scope import call_as
from gateway.schedule import jobs
from tenants.models import Key, Membership, Role, Tenant
from tenants.staff.keys import revoke_key
from tenants.stores.lifecycle import close_tenant
from tests.gateway.writes.shop import held
from tests.support.upstream import HANG_UP, Answer

Status = Approval.Status


def approve_all(boss, order):
    for approval in Approval.objects.filter(status=Status.PENDING).order_by(order):
        approve(approval, actor=boss)


def statuses():
    return list(Approval.objects.order_by("pk").values_list("status", flat=True))


@pytest.mark.parametrize("order", ["pk", "-pk"])
@pytest.mark.parametrize("prices", [(19.9, 199), (10, 200, 10), (19.9, 100)])
def test_a_callers_newest_value_is_the_only_one_that_waits(ask, shop, boss, agent, order, prices):
    asked = [ask("shop_update_price", id=1, base=base) for base in prices]

    approve_all(boss, order)

    assert (shop.price["base"], len(shop.writes)) == (prices[-1], 1)
    assert statuses() == [Status.REPLACED] * (len(prices) - 1) + [Status.DONE]
    assert f"replaces your request {asked[-2].uid}" in asked[-1].told
    assert agent.call("check_approval", id=str(asked[0].uid)).json["replaced_by"] == str(asked[1].uid)
    with pytest.raises(ConfigError, match="Replaced"):
        approve(asked[0], actor=boss)


@pytest.mark.parametrize("order", ["pk", "-pk"])
@pytest.mark.parametrize("newest", [199, 100])
def test_someone_elses_request_is_flagged_and_the_newest_wins_in_any_order(ask, world, shop, boss, order, newest):
    older, newer = ask("shop_update_price", id=1, base=19.9), ask("shop_update_price", world.agent(), id=1, base=newest)
    first, second = older.rows.get(), newer.rows.get()
    assert (warnings_of(first).newer, warnings_of(second).older) == ([second], [first])

    approve_all(boss, order)

    assert shop.price["base"] == newest


def test_a_correction_is_still_refused_if_a_third_value_is_stored(ask, world, shop, boss):
    ask("shop_update_item", id=1, name="Pot")
    newer = ask("shop_update_item", world.agent(), id=1, name="Pan")
    shop.item["name"] = "Edited by hand"

    assert (approve(newer, actor=boss).outcome, shop.writes) == (Outcome.CHANGED, [])


def test_other_fields_entries_and_records_wait_side_by_side(ask, shop, boss):
    ask("shop_update_item", id=1, name="Pot")
    ask("shop_update_item", id=1, size={"width": 1})
    ask("shop_update_item", id=1, size={"height": 2})
    ask("shop_update_tier", id=1, body=[{"from": 5, "value": 1}])
    ask("shop_update_tier", id=1, body=[{"from": 6, "value": 2}])
    ask("shop_update_price", id=1, base=1)
    ask("shop_update_price", id=2, base=2, cost=1)

    approve_all(boss, "-pk")

    assert statuses() == [Status.DONE] * 7
    assert (shop.item["name"], shop.item["size"]) == ("Pot", {"width": 1, "height": 2})
    assert [entry["from"] for entry in shop.records["/tiers/1"]] == [1, 10, 6, 5]


def test_a_caller_is_told_what_else_the_replaced_request_set(ask):
    ask("shop_update_item", id=1, name="Pot", description="Small")

    assert "also set description" in ask("shop_update_item", id=1, name="Pan").told


def test_asking_again_after_the_record_changed_gives_a_request_that_works(ask, shop, boss):
    first = ask("shop_update_item", id=1, name="Pot")
    shop.item["name"] = "Edited by hand"

    approve(second := ask("shop_update_item", id=1, name="Pot"), actor=boss)

    assert (second != first, statuses(), shop.item["name"]) == (True, [Status.REPLACED, Status.DONE], "Pot")


def test_a_write_that_needs_no_approval_replaces_a_waiting_one_too(ask, world, agent, shop):
    first = ask("shop_update_item", id=1, active=False)
    world.change_store(writes="allow")

    assert str(first.uid) in agent.call("shop_update_item", id=1, active=True).text
    assert statuses() == [Status.REPLACED]


@pytest.mark.parametrize("order", ["pk", "-pk"])
def test_a_correction_that_arrives_during_an_approval_is_not_undone_by_it(ask, shop, boss, order):
    first = ask("shop_update_item", id=1, name="Pot")
    first.rows.update(status="sending")
    ask("shop_update_item", id=1, name="Pan")
    first.rows.update(status="pending")

    for approval in Approval.objects.order_by(order):
        with suppress(ConfigError):  # the older one is replaced once the newer has been sent
            approve(approval, actor=boss)

    assert (shop.item["name"], statuses()[-1]) == ("Pan", Status.DONE)


def test_writes_with_no_read_are_ordered_by_their_url(ask, world, shop, boss):
    ask("shop_set_label", id=1, text="Mistake")
    ask("shop_set_label", id=1, text="Right")
    ask("shop_edit_label", id=2, text="Mistake")
    ask("shop_edit_label", id=2, colour="red")
    ask("shop_edit_label", world.agent(), id=2, text="Right")
    for locale in ("en", "es"):
        ask("shop_translate_label", id=1, locale=locale, text="Right")

    approve_all(boss, "-pk")

    assert statuses() == [Status.REPLACED, Status.DONE, Status.FAILED, *[Status.DONE] * 4]
    assert not [sent for sent in shop.writes if b"Mistake" in sent.body]


def test_a_newer_write_that_failed_does_not_end_an_older_request(ask, world, shop, boss):
    older, newer = ask("shop_set_label", id=1, text="One"), ask("shop_set_label", world.agent(), id=1, text="Two")
    shop.before_write = lambda: Answer(status=400)
    approve(newer, actor=boss)
    shop.before_write = lambda: None

    assert approve(older, actor=boss).outcome == Outcome.OK


def test_an_action_replaces_nothing(ask):
    for amount in (1, 2):
        ask("shop_refund_payment", id=1, amount=amount)

    assert statuses() == [Status.PENDING] * 2


def test_requests_end_with_their_callers_access(ask, world, shop, boss, agent):
    store, person = Tenant.objects.get(), User.objects.create_user("operator", is_staff=True)
    role = Membership.objects.create(tenant=store, user=person, role=Role.OPERATOR)
    for amount, caller in enumerate([agent, world.agent(), world.agent()]):
        ask("shop_create_refund", caller, amount=amount)
    call_as(person, store, "shop_create_refund", {"amount": 9})
    first, second, _third = Key.objects.order_by("pk")

    def cancelled():
        return [status == Status.CANCELLED for status in statuses()]

    revoke_key(first, actor=boss)
    assert cancelled() == [True, False, False, False]
    Key.objects.filter(pk=second.pk).update(expires_at=timezone.now())
    jobs.tidy()
    assert cancelled() == [True, True, False, False]
    role.role = Role.VIEWER
    role.save()
    assert cancelled() == [True, True, False, True]
    close_tenant(store, actor=boss)
    assert (cancelled(), shop.writes) == ([True] * 4, [])


def test_the_review_page_names_the_other_request(ask, world, boss, client):
    replaced, older = (ask("shop_update_item", id=1, name=name) for name in ("Pot", "Pan"))
    newer = held(world.agent().call("shop_update_item", id=1, name="Urn"))
    client.force_login(boss)

    for shown, other, words in [(replaced, older, "corrected"), (older, newer, "newer"), (newer, older, "older")]:
        page = client.get(shown.get_absolute_url()).text
        assert (other.get_absolute_url() in page, words in page) == (True, True)


def test_a_price_that_is_dropped_for_its_cost_is_named(ask):
    ask("shop_update_price", id=1, base=500)

    assert "also set base:" in ask("shop_update_price", id=1, cost=20).told


def test_a_failed_write_does_not_make_an_older_request_the_latest_again(ask, world, shop, boss):
    older, other = ask("shop_set_label", id=1, text="One"), world.agent()
    approve(ask("shop_set_label", other, id=1, text="Two"), actor=boss)
    shop.before_write = lambda: Answer(status=400)
    approve(ask("shop_set_label", other, id=1, text="Three"), actor=boss)

    assert (approve(older, actor=boss).outcome, len(shop.writes)) == (Outcome.CHANGED, 2)


@pytest.mark.parametrize("order", ["pk", "-pk"])
def test_asking_again_after_someone_else_is_the_latest_intent(ask, world, agent, shop, boss, order):
    for caller, name in ((agent, "Pot"), (world.agent(), "Pan"), (agent, "Pot")):
        ask("shop_update_item", caller, id=1, name=name)

    approve_all(boss, order)

    assert shop.item["name"] == "Pot"


def test_a_write_that_is_cut_off_still_names_the_request_that_it_replaced(ask, world, agent, shop):
    ask("shop_update_item", id=1, name="Pot", description="Small")
    world.change_store(writes="allow")
    shop.before_write = lambda: HANG_UP

    assert "also set description" in agent.call("shop_update_item", id=1, name="Pan").text

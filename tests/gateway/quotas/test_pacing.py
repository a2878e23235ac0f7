"""Pacing, back-off and fairness, in one process and through Redis alike."""

import time
from types import SimpleNamespace

import httpx
import pytest

from common.network.client import Reply
from gateway.quotas import local
from gateway.runtime.scope import quota_use
from tenants.models import Tenant
from tests.production.installation import hanging, paced_shop, passed, race, received
from tests.support import documents
from tests.support.services import PATIENCE, Redis
from tests.support.serving import eventually
from tests.support.upstream import Answer
from tests.support.world import secret_of


@pytest.fixture(params=["local", "shared"])
def counted(request, settings, world):
    if request.param == "local":
        yield world
        return
    with Redis() as redis:
        settings.REDIS_URL = redis.url
        yield world
        world.stop()


def stores(world, overlay=None, **settings):
    world.add_api(**{"overlay": str(world.write("overlay.json", overlay))} if overlay else {})
    for slug in ("acme", "beta"):
        world.add_store(slug, **settings)
    return world.agent(), world.agent("beta")


def test_calls_wait_their_turn_at_a_published_limit(counted, upstream):
    limit = documents.traits("/items", "get", limit={"name": "items", "per_minute": 300})
    acme, _ = stores(counted, documents.overlay(limit))
    began = time.monotonic()
    assert passed(race([acme], 6)) == 6
    assert upstream.received[-1].at - began >= 0.89  # five gaps of 0.2 s, less the tolerance


def test_retries_and_the_read_before_a_merge_take_turns_too(counted, upstream):
    limit = {"name": "items", "per_minute": 300}
    read = documents.traits("/items/{id}", "get", limit=limit)
    acme, _ = stores(counted, documents.overlay(read, documents.traits("/items/{id}", "put", limit=limit, merge={})))
    upstream.answer(Answer(status=500), Answer(status=500), Answer({"name": "Kettle"}))
    began = time.monotonic()
    assert not acme.call("shop_update_item", id=1, name="Pot").is_error
    assert [request.method for request in upstream.received] == ["GET", "GET", "GET", "PUT"]
    assert upstream.received[-1].at - began >= 0.49  # three gaps of 0.2 s, less the tolerance


def test_a_call_whose_turn_is_far_off_is_refused_free_of_charge_unless_pacing_is_off(counted, upstream, unscoped):
    acme, beta = stores(counted, paced_shop()[1])
    assert not acme.call("shop_get_item", id=1).is_error
    assert "asks for fewer calls to Items" in acme.call("shop_get_item", id=1).text
    (use,) = quota_use(Tenant.objects.get(slug="acme"))
    assert (use.in_day, use.in_minute, use.running) == (1, 1, 0) and use.minute_resets
    assert not acme.call("shop_list_items").is_error and not beta.call("shop_get_item", id=1).is_error
    counted.change_store(connections={"shop": {"paced": False}})
    assert not acme.call("shop_get_item", id=1).is_error


@pytest.mark.parametrize(("status", "calls"), [(429, 1), (503, 3)])
def test_a_busy_upstream_is_left_alone_by_that_connection_in_that_area(counted, upstream, status, calls):
    acme, beta = stores(counted)
    upstream.answer(*[Answer(status=status, headers={"Retry-After": "60"})] * calls, Answer())
    assert all(str(status) in acme.call("shop_list_items").text for _ in range(calls))
    assert "asks for fewer calls to Items" in acme.call("shop_get_item", id=1).text
    assert len(upstream.received) == calls
    assert not acme.call("shop_create_refund").is_error and not beta.call("shop_list_items").is_error


def test_the_pause_doubles_with_each_spell_not_with_each_reply_and_a_success_ends_it(monkeypatch):
    now, pauses, quotas = 1000.0, [], local.LocalQuotas({})
    monkeypatch.setattr(local, "time", SimpleNamespace(time=lambda: now))
    for statuses in [[429] * 16] * 7 + [[200, 503, 503, 200, 503], [503, 503], [200, 429]]:
        for status in statuses:
            quotas.observe(SimpleNamespace(area="orders"), Reply(status, httpx.Headers(), b""))
        pauses.append(max(quotas._paused_until["orders"] - now, 0))
        now += 100
    assert pauses == [2, 4, 8, 16, 32, 60, 60, 0, 2, 2]


def test_a_hung_upstream_holds_only_its_own_store_s_slots(counted, upstream):
    slots = 104  # more than the 100 connections that HTTP clients pool by default
    acme, beta = stores(counted, quota={"concurrent": slots})
    with hanging(upstream, lambda request: request.headers["x-shop-key"] == secret_of("acme")) as pool:
        stuck = [pool.submit(acme.call, tool) for tool in ("shop_list_items", "shop_create_refund") * (slots // 2)]
        eventually(lambda: len(received(upstream, "acme")) >= slots, PATIENCE)
        assert "at once" in acme.call("shop_list_items").text
        assert passed(race([beta], 5) + race([beta], 5, "shop_create_refund")) == 10
        assert not any(call.done() for call in stuck)

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from types import SimpleNamespace
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest

from gateway.outcomes import Stop
from gateway.quotas import claims, local
from gateway.snapshots.store import Allowance, Caller
from tests.support.serving import eventually
from tests.support.upstream import Answer


@pytest.mark.parametrize(("quota", "period"), [("per_minute", "a minute"), ("per_day", "a day")])
def test_a_quota_is_a_store_s_own_and_survives_a_restart(world, agent, upstream, quota, period):
    world.change_store(quota={quota: 3})
    world.add_store("beta", quota={quota: 3})
    assert agent.call("shop_list_items", wrong=1).is_error  # costs nothing
    assert not any(agent.call("shop_list_items").is_error for _ in range(2))
    world.stop()
    agent = world.agent()
    assert not agent.call("shop_list_items").is_error
    refusal = agent.call("shop_list_items")
    assert refusal.is_error and f"3 calls {period}" in refusal.text and "resets at" in refusal.text
    assert len(upstream.received) == 3
    assert not world.agent("beta").call("shop_list_items").is_error


def test_calls_at_once_are_bounded(world, agent, upstream):
    world.change_store(quota={"concurrent": 1})
    finish = threading.Event()
    upstream.handler = lambda request: finish.wait(10) and Answer(status=404)
    with ThreadPoolExecutor() as pool:
        pool.submit(agent.call, "shop_list_items")
        eventually(lambda: upstream.received)
        assert "at once" in agent.call("shop_list_items").text
        finish.set()
    assert "404" in agent.call("shop_list_items").text


def test_quotas_reset_when_they_say_and_the_day_is_the_store_s(monkeypatch):
    store = SimpleNamespace(zone=ZoneInfo("America/Sao_Paulo"), allowance=Allowance("store", 1, 2, 9))
    operation = SimpleNamespace(area="", risk="read")
    offer = SimpleNamespace(
        api=SimpleNamespace(connection_id=1, paced=False), tool=SimpleNamespace(definition=operation)
    )
    counters, start = local.LocalQuotas({}), datetime(2026, 5, 1, 2, tzinfo=UTC).timestamp()

    def admit(seconds):
        for module in (local, claims):
            monkeypatch.setattr(module, "time", SimpleNamespace(time=lambda: start + seconds))
        day = datetime.fromtimestamp(start + seconds, store.zone).date()
        try:
            return counters.admit_here(claims.Claim(store, Caller("agent", "key:1"), offer, day, uuid4()))
        except Stop as stop:
            return stop.result.blocks[0].partition("resets at ")[2]

    assert [admit(seconds) for seconds in (0, 10.7, 60, 120, 3600)] == [
        None,
        "2026-05-01T02:01:00Z, in 50 s.",
        None,
        "2026-05-01T03:00:00Z, in 3,480 s.",
        None,
    ]

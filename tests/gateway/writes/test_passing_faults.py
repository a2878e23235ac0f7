"""Faults of the upstream or the database that must neither lose a request nor invent one."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from gateway.approvals.deciding import approve
from gateway.call_log import writer as log
from gateway.calls.writes import holding
from gateway.models import Approval, Outcome
from tests.gateway.writes.shop import ITEM, held
from tests.support.serving import eventually
from tests.support.upstream import Answer

Status = Approval.Status


def test_a_request_waits_again_after_any_failed_read_but_a_missing_record(ask, shop, boss, upstream):
    approval = ask("shop_update_item", id=1, name="Pot")
    for reply in (Answer(status=401), Answer(status=403), Answer(status=500), Answer(b"<p>Back soon")):
        upstream.answer(reply)
        approve(approval, actor=boss)
        assert approval.status == Status.PENDING
    upstream.answer(Answer(status=404))

    approve(approval, actor=boss)

    assert (approval.status, shop.writes) == (Status.FAILED, [])


@pytest.mark.parametrize(("status", "after"), [(401, "pending"), (429, "pending"), (400, "failed"), (304, "done")])
def test_a_request_waits_again_where_the_upstream_turned_the_write_away(ask, shop, boss, status, after):
    approval, shop.before_write = (
        ask("shop_create_refund", amount=5),
        lambda: Answer(b"", status, {"retry-after": "0.01"}),
    )

    approve(approval, actor=boss)

    assert approval.status == after


def test_a_record_that_is_not_valid_text_is_never_written_back(agent, shop, upstream):
    upstream.answer(Answer(json.dumps(ITEM | {"description": "Promoção"}, ensure_ascii=False).encode("latin-1")))

    assert "would damage" in agent.call("shop_update_item", id=1, name="Pot").text
    assert shop.writes == []


@pytest.mark.parametrize(("etag", "sent"), [('"v7"', '"v7"'), ('W/"v7"', None)])
def test_a_write_names_the_version_that_it_read(agent, shop, upstream, etag, sent):
    upstream.answer(Answer(ITEM, headers={"etag": etag}))

    agent.call("shop_update_item", id=1, name="Pot")

    assert shop.writes[0].headers["if-match"] == sent


def test_a_version_that_moved_leaves_the_request_waiting(ask, shop, boss, upstream):
    approval = ask("shop_update_item", id=1, name="Pot")
    upstream.answer(Answer(ITEM, headers={"etag": '"v7"'}), Answer(status=412))

    assert (approve(approval, actor=boss).outcome, approval.status) == (Outcome.CHANGED, Status.PENDING)


@pytest.fixture
def blocked(monkeypatch):
    """Blocks the first request that is being stored, just before it is committed."""
    reached, release, done = threading.Event(), threading.Event(), threading.Event()

    answer = holding._answer

    def block(*given):
        if not reached.is_set():
            reached.set()
            release.wait(60)
            done.set()
        return answer(*given)

    monkeypatch.setattr(holding, "_answer", block)
    yield reached, release, done
    release.set()


def test_a_request_that_was_refused_for_a_slow_database_never_appears(monkeypatch, world, shop, blocked):
    monkeypatch.setattr(log, "WRITE_SECONDS", 1)
    world.change_store(writes="approve")
    agent, (_, release, done) = world.agent(), blocked

    assert "nothing was sent" in agent.call("shop_create_refund", amount=5).text
    release.set()
    done.wait(60)

    eventually(lambda: "Approval is pending" in agent.call("shop_create_refund", amount=6).text)
    assert Approval.objects.count() == 1


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer")
def test_one_stores_blocked_write_holds_up_no_other_store(world, shop, blocked):
    world.change_store(writes="approve")
    world.add_store("bolt", writes="approve")
    acme, bolt, (reached, release, _) = world.agent(), world.agent("bolt"), blocked

    with ThreadPoolExecutor() as pool:
        slow = pool.submit(acme.call, "shop_create_refund", amount=5)
        reached.wait(60)
        assert held(bolt.call("shop_create_refund", amount=5))
        assert not slow.done()
        release.set()

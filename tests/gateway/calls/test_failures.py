import json

import httpx
import pytest

from common.network.client import Reply
from gateway.calls.http.replies import Reader
from gateway.masking import Masker, SecretMask
from tests.support.documents import overlay, traits
from tests.support.paging import in_vtex
from tests.support.upstream import Answer


def agent_for(world, fails_when):
    routes = [("/refunds", "post"), ("/items", "get")]
    world.add_api(overlay=overlay(*(traits(*route, fails_when=fails_when) for route in routes)))
    world.add_store()
    return world.agent()


def test_a_304_to_a_write_is_success(agent, upstream):
    upstream.answer(Answer(b"", 304))

    assert not agent.call("shop_update_item", id=1, name="same").is_error
    assert agent.call("shop_list_items").is_error


@pytest.mark.parametrize("tool", ["shop_create_refund", "shop_list_items"])
def test_a_200_that_reports_a_failure_is_an_error(world, upstream, tool):
    agent = agent_for(world, "isSuccess == `false`")
    upstream.answer(Answer({"isSuccess": False, "message": "no funds"}), Answer({"isSuccess": True}), Answer(b"done"))

    failed = agent.call(tool)

    assert failed.is_error and "reports a failure" in failed.text and "no funds" in failed.text
    assert not agent.call(tool).is_error and not agent.call(tool).is_error


def test_a_partly_failed_batch_says_that_the_rest_may_be_applied(world, upstream):
    agent = agent_for(world, "[?length(errors) > `0`]")
    upstream.answer(Answer([{"errors": []}, {"errors": ["no stock"]}]), Answer([{"errors": []}]), Answer([{}]))

    partly = agent.call("shop_create_refund")

    assert partly.is_error and "Failed entries: 1. Any others may have been applied" in partly.text
    assert not agent.call("shop_create_refund").is_error
    assert not agent.call("shop_create_refund").is_error


@pytest.mark.parametrize(
    ("route", "good", "bad"),
    [
        ("PUT /suggestions/matches/action/{name}", [{"isSuccess": True}], [{"isSuccess": False}]),
        ("PUT /suggestions/matches/action/{name}", [], [{"isSuccess": True}, {"isSuccess": False}]),
        ("PUT /suggestions/matches/action/{name}", {"isSuccess": True}, {"isSuccess": False}),
        ("POST /api/logistics/pvt/inventory/reservations", {"IsSucess": True}, {"IsSucess": False}),
        ("PUT /api/logistics/pvt/inventory/skus/{sku}/warehouses/{id}", True, False),
        ("POST /api/vtexid/organization-units/{id}/users", {"failedUserIds": []}, {"failedUserIds": ["a"]}),
        ("POST /api/order-integration/orders", {"success": True}, {"success": False}),
        ("POST /payments/{id}/refunds", {"refundId": "1"}, {"refundId": None}),
    ],
)
def test_vtex_writes_that_fail_with_a_200_are_known(route, good, bad):
    replies = [
        Reply(200, httpx.Headers({"content-type": "application/json"}), json.dumps(body).encode())
        for body in (good, bad)
    ]

    reader = Reader(in_vtex(route), {}, Masker(1, SecretMask([]), (), False), (), 40_000)
    assert [reader.answer(reply).outcome == "ok" for reply in replies] == [True, False]

import gzip
import time
import zlib
from dataclasses import replace
from email.utils import formatdate
from ipaddress import ip_network

import httpx
import pytest

from common.errors import SpecError
from common.limits import Limits
from common.network.client import Reply
from gateway.models import Call
from specs.outbound.access import Address
from specs.outbound.download import Downloader
from specs.outbound.retries import RetryPolicy, retry_after
from specs.outbound.upstream import build_request
from specs.wire.request import Prepared
from tests.support import documents
from tests.support.upstream import HANG_UP, Answer, Upstream
from tests.support.world import secret_of

WRITES = [("shop_update_item", {"id": 1, "name": "a"}), ("shop_delete_item", {"id": 1}), ("shop_create_refund", {})]
LOOPBACK = [ip_network("127.0.0.1/32")]


@pytest.fixture
def elsewhere():
    server = Upstream()
    yield server
    server.stop()


def moved(location, status=302):
    return Answer(status=status, headers={"Location": location})


def test_a_read_is_retried_on_a_lost_reply_429_and_5xx(agent, upstream):
    upstream.answer(HANG_UP, Answer(status=429), Answer(status=503), Answer([1]))
    assert agent.call("shop_list_items").json == [1]


def test_a_read_is_retried_three_times_and_a_4xx_never(agent, upstream):
    for status, sent in ((500, 4), (404, 1)):
        upstream.received.clear()
        upstream.answer(Answer({"why": "because"}, status))
        result = agent.call("shop_list_items")
        assert result.is_error and str(status) in result.text and "because" in result.text
        assert len(upstream.received) == sent


def test_a_write_that_may_have_happened_is_never_sent_twice(world, agent, upstream, unscoped):
    for tool, arguments in WRITES:
        for failure in (HANG_UP, Answer(status=502), moved("/done")):
            upstream.answer(Answer(), failure, Answer())
            agent.call("shop_list_items")  # leaves a connection that could be reused
            upstream.received.clear()
            result = agent.call(tool, **arguments)
            assert result.is_error and "outcome is unknown" in result.text
            assert len(upstream.received) == 1
    world.settle()
    assert Call.objects.filter(outcome="unknown").count() == 9


def test_a_write_is_retried_on_429_after_the_wait_asked_for(agent, upstream):
    upstream.answer(Answer(status=429, headers={"Retry-After": "0.3"}), Answer())
    assert not agent.call("shop_create_refund", amount=1).is_error
    first, second = upstream.received
    assert second.at - first.at >= 0.3 and second.json == {"amount": 1}


def test_a_wait_past_the_deadline_is_passed_on(agent, upstream):
    upstream.answer(Answer(status=429, headers={"Retry-After": "600"}))
    assert "Try again in 600 s" in agent.call("shop_list_items").text
    assert len(upstream.received) == 1


@pytest.mark.parametrize(("text", "seconds"), [("7", 7), ("soon", 0), ("", 0), ("-1", 0), (formatdate(0), 0)])
def test_retry_after_is_read_or_ignored(text, seconds):
    assert retry_after(Reply(429, httpx.Headers({"retry-after": text}), b"")) == seconds


def test_a_silent_upstream_ends_a_write_as_unknown(world, upstream, settings):
    settings.RETRY_POLICY = RetryPolicy(deadline=1, first_wait=0.01)
    world.add_api()
    world.add_store()
    upstream.handler = lambda request: time.sleep(2) or Answer()
    assert "outcome is unknown" in world.agent().call("shop_delete_item", id=1).text
    assert len(upstream.received) == 1


def test_a_write_that_never_left_says_so(world, upstream, settings):
    settings.ALLOWED_NETWORKS = []
    world.add_api()
    world.add_store()
    result = world.agent().call("shop_delete_item", id=1)
    assert result.text.startswith("Nothing was sent") and "PORTARIA_ALLOWED_NETWORKS" in result.text
    assert upstream.received == []


def test_a_redirect_within_the_origin_is_followed(agent, upstream):
    for location in ("/new?a=1", "https://shop.example.test/new?a=1"):
        upstream.answer(moved(location), Answer([1]))
        assert agent.call("shop_list_items").json == [1]
        last = upstream.received[-1]
        assert (last.path, last.raw_query, last.headers["x-shop-key"]) == ("/new", "a=1", secret_of("acme"))


def test_a_redirect_to_another_origin_is_not_followed(agent, upstream, elsewhere):
    upstream.answer(moved(elsewhere.url, 307))
    assert "not followed" in agent.call("shop_list_items").text
    assert elsewhere.received == []


def test_a_redirect_with_no_host_cannot_extend_the_origin(world, upstream, elsewhere):
    world.add_api()
    world.add_store(connection={"send_to": None, "base_url": upstream.url, "credentials": {"key": "abcd"}})
    upstream.answer(moved(f"x:@127.0.0.1:{elsewhere.server_port}/"))
    assert "not followed" in world.agent().call("shop_list_items").text
    assert (len(upstream.received), elsewhere.received) == (1, [])


def test_a_path_cannot_extend_the_host():
    assert build_request(Address("https://a.test", ".b.test"), Prepared("GET", "/c"), {}).url.host == "a.test"


def test_a_redirect_loop_ends(agent, upstream):
    upstream.answer(moved("/items"))
    assert agent.call("shop_list_items").is_error
    assert len(upstream.received) == 5


def test_a_write_follows_307_and_is_done_at_303(agent, upstream):
    upstream.answer(moved("/v2/refunds", 307), moved("/refunds/9", 303))
    result = agent.call("shop_create_refund", amount=5)
    assert not result.is_error and "Location: /refunds/9" in result.text
    assert [(each.path, each.json) for each in upstream.received][1:] == [("/v2/refunds", {"amount": 5})]


def test_compressed_replies_are_read_or_explained(agent, upstream):
    for encoding, body, expected in [
        ("gzip", gzip.compress(b"[1]"), "[1]"),
        ("X-Gzip", gzip.compress(b"[2]"), "[2]"),
        ("deflate", zlib.compress(b"[1]"), "[1]"),
        ("gzip", b"not gzip", "damaged"),
        ("gzip, gzip", gzip.compress(gzip.compress(b"[1]")), "not asked for"),
    ]:
        upstream.answer(Answer(body, headers={"Content-Encoding": encoding}))
        assert expected in agent.call("shop_list_items").text


def test_a_reply_is_bounded_packed_and_unpacked(world, upstream, settings, unscoped):
    settings.LIMITS = replace(settings.LIMITS, reply_bytes=10_000)
    world.add_api()
    world.add_store()
    agent, large, packed = world.agent(), b"1" * 100_000, {"Content-Encoding": "gzip"}
    for answer in (
        Answer(large),
        Answer(gzip.compress(large), 200, packed),
        Answer(gzip.compress(b"1") + large, 200, packed),
    ):
        upstream.answer(answer)
        result = agent.call("shop_list_items")
        assert result.is_error and "PORTARIA_MAX_REPLY_BYTES" in result.text
    result = agent.call("shop_create_refund")
    assert not result.is_error and "do not repeat" in result.text
    world.settle()
    assert {call.status for call in Call.objects.all()} == {200}


def test_a_download_follows_redirects_to_other_origins(upstream, elsewhere):
    upstream.answer(moved(f"{elsewhere.url}/spec"))
    elsewhere.answer(Answer(b"openapi"))
    assert Downloader(LOOPBACK, Limits())(upstream.url) == b"openapi"


def test_a_failed_download_names_the_url_without_its_query(upstream):
    upstream.answer(Answer(status=404))
    with pytest.raises(SpecError, match="/spec: the server answered with status 404"):
        Downloader(LOOPBACK, Limits())(f"{upstream.url}/spec?token=hidden")


@pytest.mark.parametrize("failure", [HANG_UP, Answer(status=500)])
def test_a_read_that_moves_a_cursor_on_is_never_repeated(world, upstream, failure):
    overlay = documents.overlay(documents.traits("/items", "get", idempotent=False))
    world.add_api(overlay=str(world.write("overlay.json", overlay)))
    world.add_store()
    upstream.answer(failure, Answer([]))

    assert world.agent().call("shop_list_items").is_error
    assert len(upstream.received) == 1

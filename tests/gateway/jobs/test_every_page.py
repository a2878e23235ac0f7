"""`_all`."""

import asyncio
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.limits import Limits
from gateway.calls.results import answers
from gateway.jobs.every_page import EveryPage
from gateway.models import Call
from gateway.outcomes import Stop
from specs.wire.pages import read_page
from tests.support.documents import overlay, parameter, traits
from tests.support.paging import STYLES, by_offset, by_page, listing, paged
from tests.support.upstream import Answer

NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)
DAY = "[2026-03-10T00:00:00.000Z TO 2026-03-10T23:59:59.999Z]"
BY_PAGE = {"style": "page", "start": "page", "size": "size", "max_size": 3, "items": "rows", "total": "all"}
CAPPED = BY_PAGE | {"max_start": 2, "split": [{"argument": "when", "format": "[{start} TO {end}]"}]}


def every_page(operation, upstream, limits=Limits(), **arguments):  # noqa: B008
    async def read(given):
        value, headers = upstream(given)
        return answers.Answer(value, page=read_page(operation, given, value, httpx.Headers(headers), 200), size=100)

    return asyncio.run(EveryPage(operation, read, limits).answer(arguments)).value


def items_of(value):
    items = value.get("rows", value.get("data")) if isinstance(value, dict) else value
    return list(items.values()) if isinstance(items, dict) else items


@pytest.mark.parametrize("upstream", STYLES, ids=lambda upstream: upstream.__name__)
@given(total=st.integers(0, 40), most=st.integers(1, 12), knows_size=st.booleans())
def test_each_item_comes_exactly_once_in_every_style(upstream, total, most, knows_size):
    parameters, rule = STYLES[upstream]
    operation, rows = paged(*parameters, **rule, max_size=most if knows_size else None), list(range(total))

    assert items_of(every_page(operation, lambda given: upstream(rows, most, given))) == rows


def by_date(rows, given):
    start, end = map(datetime.fromisoformat, re.findall(r"\d[^\s\]]+", given.get("when", DAY)))
    assert given["page"] <= 2
    return by_page([row for row in rows if start <= datetime.fromisoformat(row["at"]) <= end], 3, given)


def orders(milliseconds):
    times = sorted((NOON + timedelta(milliseconds=each) for each in milliseconds), reverse=True)
    return [{"id": number, "at": at.isoformat()} for number, at in enumerate(times)]


@given(st.sets(st.integers(-40_000_000, 40_000_000) | st.integers(-3, 3), max_size=40))
def test_a_list_past_the_upstreams_cap_is_split_by_date(milliseconds):
    operation, rows = paged("page", "size", parameter("when"), **CAPPED), orders(milliseconds)

    assert every_page(operation, lambda given: by_date(rows, given), when=DAY) == {"rows": rows, "all": len(rows)}


@pytest.mark.parametrize(("given", "advice"), [({}, "Give when"), ({"when": DAY}, "Narrow it")])
def test_a_cap_that_cannot_be_passed_is_an_error(given, advice):
    operation, rows = paged("page", "size", parameter("when"), **CAPPED), orders([0] * 7)

    with pytest.raises(Stop) as stop:
        every_page(operation, lambda arguments: by_date(rows, arguments), **given)
    assert advice in stop.value.result.blocks[0]


def moving(change):
    """An upstream whose list changes after each request."""
    rows = [{"id": number} for number in range(10)]

    def upstream(given):
        reply = by_page(list(rows), 3, given)
        change(rows)
        return reply

    return upstream


def test_a_list_that_grows_while_it_is_read_has_no_item_twice():
    upstream = moving(lambda rows: rows.insert(0, {"id": -len(rows)}))

    assert every_page(paged("page", "size", **BY_PAGE), upstream)["rows"] == [{"id": number} for number in range(10)]


def test_a_list_that_shrinks_while_it_is_read_is_read_again():
    upstream = moving(lambda rows: len(rows) == 10 and rows.pop(0))

    assert every_page(paged("page", "size", **BY_PAGE), upstream)["rows"] == [{"id": number} for number in range(1, 10)]


def test_items_that_masking_makes_equal_are_all_kept():
    rows, operation = [{"email": "[MASKED]"}] * 7, paged("skip", "size", **STYLES[by_offset][1], max_size=3)

    assert every_page(operation, lambda given: by_offset(rows, 3, given)) == rows


@pytest.mark.parametrize(
    ("rule", "upstream", "cause"),
    [
        (BY_PAGE, lambda given: ({"rows": [1, 2, 3]}, {}), "same page again"),
        (BY_PAGE, lambda given: ({"rows": [given["page"], 0, -1], "all": 6}, {}), "overlap"),
        (BY_PAGE, lambda given: ({"rows": [1, 2, 3][: 3 * (given["page"] == 1)], "all": 9}, {}), "no way to ask"),
        (BY_PAGE, lambda given: ({"rows": [given["page"] * 3 + n for n in range(3)]}, {}), "MAX_LIST_BYTES"),
        ({"next": "then"}, lambda given: ({"rows": [], "then": given.get("page", 0) + 1}, {}), "never end"),
        ({"next": "then"}, lambda given: ({"rows": [], "then": 3 - given.get("page", 1)}, {}), "never end"),
    ],
)
def test_pages_that_repeat_or_never_end_give_no_figure(rule, upstream, cause):
    operation = paged("page", "size", **{"style": "cursor", "start": "page", "items": "rows"} | rule)

    with pytest.raises(Stop) as stop:
        every_page(operation, upstream, replace(Limits(), list_bytes=50_000))
    assert cause in stop.value.result.blocks[0]


@pytest.fixture
def agent(world, upstream):
    rule = world.write("paging.json", overlay(traits("/items", "get", paging=BY_PAGE)))
    page = parameter("page", schema={"type": "integer"}) | {"required": True}
    world.add_api(document=listing(page, "size"), overlay=str(rule))
    world.add_store(connection={})
    rows = [{"id": number, "email": "buyer@example.test"} for number in range(1, 9)]
    upstream.handler = lambda sent: Answer(by_page(rows, 3, {name: int(value) for name, value in sent.query})[0])
    return world.agent()


def test_a_selection_applies_to_every_page_and_each_is_masked_and_logged(agent, world, unscoped):
    assert agent.call("shop_list_items", _all=True, _select="[sum(rows[].id), rows[-1].email]").json == [36, "[MASKED]"]

    world.settle()
    assert Call.objects.filter(parent=Call.objects.get(parent=None).uid, charged=True).count() == 3
    assert "_all" in agent.tools()["shop_list_items"]["inputSchema"]["properties"]
    assert "`_all: true`" in agent.call("shop_list_items", page=1, size=3).text


def test_a_script_takes_every_page_however_small_the_quota(agent, world):
    world.change_store(quota={"concurrent": 1})

    assert (
        agent.call("run_script", code="len((await call('shop_list_items', {'_all': True}))['rows'])").blocks[0] == "8"
    )


def test_a_failed_page_says_how_far_it_got(agent, upstream):
    pages = upstream.handler
    upstream.handler = lambda sent: Answer({}, 400) if ("page", "3") in sent.query else pages(sent)

    result = agent.call("shop_list_items", _all="true", _select="length(rows)")

    assert result.is_error
    assert "6 of 8 items were read" in result.text


def test_a_read_with_no_rule_is_whole_or_an_error(world, upstream):
    world.add_api()
    world.add_store()
    agent = world.agent()
    upstream.answer(Answer([1, 2]), Answer({"items": [1, 2], "has_more": True}))

    assert agent.call("shop_list_items", _all=True).blocks == ["[1,2]"]
    assert agent.call("shop_list_items", _all=True).is_error
    assert "only a read" in agent.call("shop_delete_item", id=1, _all=True).text

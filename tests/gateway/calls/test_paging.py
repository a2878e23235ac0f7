import json
import re

import pytest

from tests.support.documents import overlay, parameter, traits
from tests.support.paging import listing
from tests.support.upstream import Answer

SPAN = {"argument": "placed", "format": "{start}..{end}"}
PAGES = {"style": "page", "start": "page", "size": "size", "default_size": 15, "max_size": 100, "max_start": 30}
SCROLL = {"style": "cursor", "start": "token", "size": "size", "next_header": "X-Token"}


def agent_for(world, document, characters=40_000, **rules):
    world.add_api(document=document, overlay=overlay(traits("/items", "get", **rules)))
    world.add_store(connection={}, result_characters=characters)
    return world.agent()


def orders(total):
    def answer(request):
        query = dict(request.query)
        size = int(query.get("size", 15))
        rows = [{"value": 10}] * total
        return Answer({"list": rows[(int(query.get("page", 1)) - 1) * size :][:size], "paging": {"total": total}})

    return answer


@pytest.fixture
def pager(world):
    return agent_for(world, listing("page", "size", parameter("placed")), paging=PAGES | {"split": [SPAN]})


def test_each_page_says_which_part_of_the_list_it_is(pager, upstream):
    upstream.handler = orders(400)

    assert pager.call("shop_list_items", _select="sum(list[].value)").blocks == [
        "150",
        "Partial list: items 1-15 of 400. A sum or count of them leaves out the rest. `_all: true` gets every page. "
        'For the next page, repeat the call with {"page":2}. Or start again with size up to 100.',
    ]
    assert re.search('items 16-30 of 400.*{"page":3}', pager.call("shop_list_items", page=2).blocks[1])
    assert re.search("items 391-400 of 400.*the last page", pager.call("shop_list_items", page=27).blocks[1])
    assert "past the end of the list, which has 400" in pager.call("shop_list_items", page=28).blocks[1]


@pytest.mark.parametrize("total", [0, 15])
def test_a_whole_list_has_no_note(pager, upstream, total):
    upstream.handler = orders(total)

    assert pager.call("shop_list_items", _select="length(list)").blocks == [str(total)]


def test_at_the_upstreams_cap_the_note_halves_the_span(pager, upstream):
    upstream.handler = orders(3500)

    note = pager.call("shop_list_items", page=30, placed="2026-03-10T00:00Z..2026-03-10T23:59:59.999Z").blocks[1]

    assert "no later page" in note and '..2026-03-10T11:59:59.999Z"} and {"placed":"2026-03-10T12:00:00.000Z..' in note


def test_a_list_with_no_rule_says_that_it_is_partial(agent, upstream):
    upstream.answer(Answer({"data": [1, 2], "total_count": 90}))

    assert "Partial list: 2 items, with a total of 90." in agent.call("shop_list_items", _select="sum(data)").blocks[1]


def test_a_masked_cursor_stays_masked(world, upstream):
    rule = {"style": "cursor", "start": "after", "next": "[-1].pin"}
    agent = agent_for(world, listing(parameter("after")), paging=rule, secret_fields=["pin"])
    upstream.answer(Answer([{"pin": "4242"}]))

    text = agent.call("shop_list_items").text

    assert "may be partial" in text and "cannot be shown" in text and "4242" not in text


class Scroll:
    """An upstream whose one token moves on at each use, in pages of the size that the first call gave."""

    def __init__(self, rows):
        self.rows = rows

    def __call__(self, request):
        query = dict(request.query)
        if "token" not in query:
            self.at, self.size = 0, int(query["size"])
        self.at += self.size
        return Answer(self.rows[self.at - self.size : self.at], headers={"X-Token": "T"})


@pytest.fixture
def scroller(world):
    return agent_for(world, listing(parameter("token"), "size"), 4_000, paging=SCROLL, idempotent=False)


def test_following_a_scrolls_notes_loses_no_row(scroller, upstream):
    rows = [{"id": number, "text": "x" * 100} for number in range(70)]
    upstream.handler = Scroll(rows)

    note = scroller.call("shop_list_items", size=70).blocks[1]
    assert "start again without token" in note and "slice" not in note and "next page" not in note

    arguments, seen = {"size": int(re.search(r"size at most (\d+)", note)[1])}, []
    while (result := scroller.call("shop_list_items", **arguments)).json:
        seen += result.json
        if "repeat the same call" not in result.blocks[1]:
            arguments |= json.loads(re.search("with ({.*})", result.blocks[1])[1])
    assert seen == rows


def test_a_later_page_of_a_scroll_is_packed_before_it_is_cut(scroller, upstream):
    rows = [{"a_long_name_for_an_id": number, "and_one_for_a_flag": True} for number in range(100)]
    upstream.answer(Answer(rows), Answer([{"text": "x" * 100}] * 100))

    table = scroller.call("shop_list_items", token="T").json
    cut = scroller.call("shop_list_items", token="T").blocks[1]

    assert [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]] == rows
    assert "the rest of this page is lost" in cut and "start again without token" in cut and "slice" not in cut


@pytest.mark.parametrize("mistake", ["sum([].name)", "[].nmae"])
def test_a_mistaken_select_does_not_cost_a_scroll_its_page(scroller, upstream, mistake):
    upstream.answer(Answer([{"name": "a"}]))

    result = scroller.call("shop_list_items", token="T", _select=mistake)

    assert result.json == [{"name": "a"}] and "without _select" in result.blocks[1]


def test_a_failed_page_of_a_scroll_says_to_start_again(scroller, upstream):
    upstream.answer(Answer({}, 501, {"Retry-After": "3600"}))

    text = scroller.call("shop_list_items", token="T").text

    assert "start again without token" in text and "Try again in" not in text

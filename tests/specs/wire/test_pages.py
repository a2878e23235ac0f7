from datetime import UTC, datetime, timedelta

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from specs.wire.pages import first_page, halves, read_page
from tests.specs.compiler.support import compiled, only
from tests.support.documents import parameter
from tests.support.paging import in_vtex, listing, paged

DAY = "creationDate:[2026-03-10T03:00:00.000Z TO 2026-03-11T02:59:59.999Z]"
ORDERS = in_vtex("GET /api/oms/pvt/orders", "page", "per_page", parameter("f_creationDate"))
SEARCH = in_vtex("GET /api/catalog_system/pub/products/search", parameter("_from"), parameter("_to"))
DOCUMENTS = in_vtex("GET /api/dataentities/{acronym}/search", parameter("REST-Range", "header"), parameter("_sort"))
NO_RULE = only(compiled(listing("since")))


def page_of(operation, reply, headers=None, status=200, **arguments):
    return read_page(operation, arguments, reply, httpx.Headers(headers), status)


# Each of these is an upstream: it gives the reply and headers for some arguments, in pages of at most `most` rows.


def by_page(rows, most, given):
    size = min(given.get("size", most), most)
    return {"rows": rows[(given.get("page", 1) - 1) * size :][:size], "all": len(rows)}, {}


def by_page_from_zero(rows, most, given):
    size = min(given.get("size", most), most)
    return rows[given.get("page", 0) * size :][:size], {}


def by_offset(rows, most, given):
    return rows[given.get("skip", 0) :][: min(given.get("size", most), most)], {}


def by_range_with_its_end(rows, most, given):
    found = rows[given.get("from", 1) - 1 : given.get("to", most)][:most]
    return {"data": {str(row): row for row in found}}, {}


def by_range_header(rows, most, given):
    start, end = map(int, given.get("Range", f"rows=0-{most}").removeprefix("rows=").split("-"))
    return rows[start:end][:most], {"Span": f"rows {start}-{end}/{len(rows)}"}


def by_cursor(rows, most, given):
    start = int(given.get("cursor", "c0")[1:])
    return {"rows": rows[start:][:most], "then": f"c{start + most}" if rows[start + most :] else None}, {}


def by_last_id(rows, most, given):
    return [row for row in rows if row > given.get("after", -1)][:most], {}


def by_link(rows, most, given):
    start = given.get("since", 0)
    links = {"first": 0} | ({"next": start + most} if rows[start + most :] else {"prev": start - most} if start else {})
    return rows[start:][:most], {"Link": ", ".join(f'</items?since={at}>; rel="{rel}"' for rel, at in links.items())}


STYLES = {
    by_page: (["page", "size"], {"style": "page", "start": "page", "size": "size", "total": "all"}),
    by_page_from_zero: (["page", "size"], {"style": "page", "start": "page", "first": 0, "size": "size"}),
    by_offset: (["skip", "size"], {"style": "offset", "start": "skip", "size": "size"}),
    by_range_with_its_end: (
        ["from", "to"],
        {"style": "range", "start": "from", "end": "to", "first": 1, "end_included": True, "items": "data"},
    ),
    by_range_header: (
        [parameter("Range", "header")],
        {"style": "range", "start": "Range", "format": "rows={start}-{end}", "total_header": "Span"},
    ),
    by_cursor: ([parameter("cursor")], {"style": "cursor", "start": "cursor", "next": "then"}),
    by_last_id: (["after"], {"style": "cursor", "start": "after", "next": "[-1]"}),
    by_link: (["since"], {"style": "link"}),
}


@pytest.mark.parametrize("upstream", STYLES, ids=lambda upstream: upstream.__name__)
@given(total=st.integers(0, 40), most=st.integers(1, 12), knows_size=st.booleans())
def test_following_the_pages_gives_each_item_once(upstream, total, most, knows_size):
    parameters, rule = STYLES[upstream]
    operation = paged(*parameters, **rule, max_size=most if knows_size else None)
    rows, seen = list(range(total)), []
    arguments = first_page(operation, {})
    for _ in range(total + 1):
        page = page_of(operation, *upstream(rows, most, arguments), **arguments)
        assert page.before in (None, len(seen)) or not page.items
        seen += page.items.values() if isinstance(page.items, dict) else page.items
        if (arguments := page.next) is None:
            break
    assert seen == rows and page.more is False


def test_a_size_above_the_upstreams_largest_is_not_taken_for_the_end():
    known = page_of(ORDERS, {"list": [0] * 100, "paging": {"total": 400}}, page=2, per_page=500)
    unknown = page_of(paged("page", "size", style="page", start="page", size="size"), [0] * 100, size=500)

    assert (known.before, known.more, known.next) == (100, True, {"page": 3, "per_page": 500})
    assert (unknown.more, unknown.next) == (None, {"page": 2, "size": 500})


def test_a_list_stops_at_the_upstreams_cap_without_ending():
    orders = page_of(ORDERS, {"list": [0] * 100, "paging": {"total": 3500}}, page=30, per_page=100)
    products = page_of(SEARCH, [0] * 50, {"resources": "2500-2549/9000"}, _from="2500", _to="2549")

    assert all(page.more and page.capped and page.next is None for page in (orders, products))


def test_vtex_ranges_include_their_end_except_in_master_data():
    products = page_of(SEARCH, [0] * 10, {"resources": "0-9/981"}, 206)
    arguments = first_page(DOCUMENTS, {"acronym": "CL"})
    documents = page_of(DOCUMENTS, [0] * 100, {"REST-Content-Range": "resources 0-100/250"}, **arguments)

    assert (products.total, products.next) == (981, {"_from": "10", "_to": "19"})
    assert documents.next == {"acronym": "CL", "_sort": "id ASC", "REST-Range": "resources=100-200"}
    assert page_of(SEARCH, [0], {"resources": "980-989/981"}, 206, _from="980", _to="989").more is False


def test_an_empty_page_short_of_the_total_is_not_the_end():
    page = page_of(ORDERS, {"list": [], "paging": {"total": 400}}, page=2)

    assert page.more is None and page.next is None


def test_a_cursor_that_comes_back_unchanged_is_not_followed():
    operation = paged(parameter("cursor"), style="cursor", start="cursor", next="then")
    page = page_of(operation, {"rows": [1], "then": "a"}, cursor="a")

    assert page.more is None and page.next is None


def test_a_link_with_what_the_tool_cannot_send_gives_no_next_page():
    page = page_of(NO_RULE, [1], {"Link": "<https://elsewhere.test/?since=2&shard=1>; rel=next"})

    assert page.more and page.next is None


def test_a_rule_whose_list_is_gone_finds_no_items():
    assert page_of(ORDERS, {"orders": [1], "paging": {"total": 1}}).items is None
    assert page_of(ORDERS, {"paging": {"total": 0}}).items == []


@pytest.mark.parametrize(
    ("reply", "headers", "status", "is_partial"),
    [
        ([1], {}, 206, True),
        ([1], {"X-Total-Count": "9"}, 200, True),
        ([1], {"Content-Range": "items 0-0/9"}, 200, True),
        ({"data": [1], "has_more": True}, {}, 200, True),
        ({"rows": [1], "total": 9, "limit": 1}, {}, 200, True),
        ({"count": 9, "next": "https://shop.test/items?since=2", "results": [1]}, {}, 200, True),
        ({"data": {"users": [1], "pageInfo": {"hasNextPage": True}}}, {}, 200, True),
        ({"users": [1], "meta": {"pagination": {"total": "9"}}}, {}, 200, True),
        ({"users": [1], "nextPageToken": "b"}, {}, 200, True),
        ([1], {"X-Total-Count": "1"}, 200, False),
        ({"data": [1], "has_more": False, "next_cursor": ""}, {}, 200, False),
        ({"orderId": "a", "items": [1], "total": 12990, "totalItems": 3}, {}, 200, False),
        ({"items": [1], "total": 12990, "currency": "BRL"}, {}, 200, False),
        ({"data": [1], "summary": {"total": 500}}, {}, 200, False),
        ({"average": 4, "totalCount": 8}, {}, 200, False),
    ],
)
def test_with_no_rule_the_usual_signs_show_a_partial_list(reply, headers, status, is_partial):
    assert page_of(NO_RULE, reply, headers, status).more is is_partial


@given(st.integers(1, 10**9))
def test_the_halves_of_a_span_meet_without_overlap(milliseconds):
    start = datetime(2026, 3, 10, tzinfo=UTC)
    end = start + timedelta(milliseconds=milliseconds)

    found = halves(ORDERS.paging, {"f_creationDate": f"creationDate:[{start.isoformat()} TO {end.isoformat()}]"})

    a, b, c, d = (datetime.fromisoformat(t) for half in found for t in half["f_creationDate"][14:-1].split(" TO "))
    assert start == a <= b < c <= d == end and c - b == timedelta(milliseconds=1)


@pytest.mark.parametrize(
    "span", [None, "yesterday", "creationDate:[2026-03-10 TO 2026-03-11]", DAY.replace("11T", "09T")]
)
def test_a_span_that_cannot_be_read_is_not_split(span):
    assert halves(ORDERS.paging, {"f_creationDate": span}) == []


names = st.sampled_from(["list", "data", "paging", "total", "next", "has_more", "page", "limit", "pages", "cursor"])
replies = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.sampled_from(["", "7", "?since=x", "²", 1.5]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=5),
    max_leaves=12,
)


@given(replies, st.sampled_from([ORDERS, SEARCH, DOCUMENTS, NO_RULE]), st.sampled_from([-1, 0, 2, "x", "²"]))
def test_any_reply_can_be_read_as_a_page(reply, operation, value):
    page = page_of(operation, reply, **dict.fromkeys(["page", "per_page", "_from", "_to", "REST-Range"], value))

    assert page.next is None or page.more is not False

import pytest

from common.errors import SpecError
from specs.compiler.paging import Paging
from tests.specs.compiler.support import BOOLEAN, INTEGER, array, compiled, only, ref
from tests.support.documents import TEXT, fields, overlay, parameter, traits
from tests.support.paging import in_vtex, listing, paged

ROWS = array(fields(id=TEXT))


def number(name, description="", **schema):
    return parameter(name, schema=INTEGER | schema, description=description)


@pytest.mark.parametrize(
    ("document", "rule"),
    [
        (
            listing("page", number("per_page", default=20, maximum=200), reply=fields(keys=ROWS, errors=ROWS)),
            Paging(style="page", start="page", first=1, size="per_page", default_size=20, max_size=200, items="keys"),
        ),
        (listing(number("page", minimum=0), reply=ROWS), Paging(style="page", start="page")),
        (listing(number("page", "Zero-based."), "size"), Paging(style="page", start="page", size="size")),
        (
            listing("page", reply=fields(content=ROWS, totalElements=INTEGER)),
            Paging(style="page", start="page", items="content"),
        ),
        (listing("page[number]", "page[size]"), Paging(style="page", start="page_number", first=1, size="page_size")),
        (
            listing(number("offset", maximum=900), "limit"),
            Paging(style="offset", start="offset", size="limit", max_start=900),
        ),
        (
            listing(number("from", "Index of the first row.", default=0), number("to", "Inclusive."), reply=ROWS),
            Paging(style="range", start="from", end="to", end_included=True),
        ),
        (
            listing(parameter("cursor"), reply={"allOf": [fields(rows=ROWS), fields(meta=fields(next_cursor=TEXT))]}),
            Paging(style="cursor", start="cursor", items="rows", next="meta.next_cursor"),
        ),
        (
            listing(parameter("starting_after"), parameter("ending_before"), reply=fields(data=ROWS, has_more=BOOLEAN)),
            Paging(style="cursor", start="starting_after", items="data", next="data[-1].id", unless=("ending_before",)),
        ),
        (listing("since", headers=["Link"]), Paging(style="link")),
        (
            listing("Page", parameter("PageToken"), reply=fields(calls=ROWS, next_page_uri=TEXT)),
            Paging(style="link", start="PageToken", items="calls", next="next_page_uri"),
        ),
        (listing("limit", parameter("before"), reply=ROWS), Paging(style="single", size="limit")),
        (listing("page", reply=fields(text=TEXT)), None),
        (listing("page", reply=fields(threads=ROWS, members=ROWS)), None),
        (listing("pageIndex", reply=ROWS), None),
        (listing(number("from", "Lowest price.", minimum=0), "to", reply=ROWS), None),
        (listing(parameter("cursor"), reply=fields(rows=ROWS)), None),
        (listing("page", "size", method="delete"), None),
    ],
)
def test_a_style_is_recognised_only_where_the_document_makes_it_certain(document, rule):
    assert only(compiled(document)).paging == rule


def test_a_swagger_reply_is_read_too():
    read = {"parameters": [{"name": "page", "in": "query"} | INTEGER], "responses": {"200": {"schema": ROWS}}}

    assert only(compiled({"swagger": "2.0", "paths": {"/items": {"get": read}}})).paging.style == "page"


@pytest.mark.parametrize("reply", [ref("Gone"), ref("Loop")])
def test_a_broken_reply_schema_does_not_stop_an_import(reply):
    loop = {"allOf": [ref("Loop")] * 10, "properties": {f"page{number}": ref("Loop") for number in range(50)}}

    assert only(compiled(listing("page", "size", reply=reply) | {"components": {"schemas": {"Loop": loop}}}))


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ({"style": "page"}, "needs `start`"),
        ({"style": "range", "start": "from"}, "either `end` or `format`"),
        ({"style": "range", "start": "from", "format": "{start}"}, "once each"),
        ({"style": "cursor", "start": "from"}, "either `next` or `next_header`"),
        ({"style": "offset", "start": "from", "end": "to"}, "for the style range"),
        ({"style": "link", "total": "a["}, "total"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(rule, advice):
    with pytest.raises(SpecError, match=advice):
        paged("from", "to", **rule)


def test_a_rule_with_an_unknown_argument_is_reported_and_not_used():
    mistaken = overlay(traits("/items", "get", paging={"style": "page", "start": "pg"}))

    result = compiled(listing("offset", "limit"), overlay=mistaken)

    assert only(result).paging.style == "offset"
    assert any("no argument pg" in line.reason for line in result.report)


def test_master_datas_scroll_is_not_safe_to_repeat():
    scroll = in_vtex("GET /api/dataentities/{acronym}/scroll", parameter("_token"), "_size")

    assert scroll.idempotent is False and scroll.paging.next_header == "X-VTEX-MD-TOKEN"

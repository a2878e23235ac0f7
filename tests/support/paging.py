"""Reads whose lists come in pages."""

from specs.compiler.packs import load_pack
from tests.specs.compiler.support import compiled, only
from tests.support.documents import document, overlay, parameter, traits


def listing(*parameters, reply=None, headers=(), path="/items", method="get"):
    """A document with one read. A parameter given by name is a whole number in the query."""
    declared = [parameter(each, schema={"type": "integer"}) if isinstance(each, str) else each for each in parameters]
    response = {"headers": {name: {} for name in headers}, "content": {"application/json": {"schema": reply or {}}}}
    return document({path: {method: {"summary": "List items", "parameters": declared, "responses": {"200": response}}}})


def paged(*parameters, idempotent=None, **rule):
    changes = overlay(traits("/items", "get", paging=rule, idempotent=idempotent))
    return only(compiled(listing(*parameters), overlay=changes))


def in_vtex(route, *parameters):
    """An operation at `route`, under the rules of the VTEX pack."""
    method, path = route.split()
    [draft] = compiled(listing(*parameters, path=path, method=method.lower())).drafts
    return draft.finish(load_pack("vtex"))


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

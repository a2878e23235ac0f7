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

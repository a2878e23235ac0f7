"""How two revisions are compared, with no database."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from common.limits import Limits
from specs.compiler.build import compile_bundle
from specs.compiler.packs import Pack
from specs.compiler.sources import open_bytes
from specs.refresh.differences import compare
from specs.refresh.narrowing import SchemaComparison
from specs.refresh.wording import before_and_after, sentence
from tests.support.documents import TEXT, body, document, fields, parameter

NUMBER, WHOLE = {"type": "number"}, {"type": "integer"}
SELF = {"$ref": "#/components/schemas/Tree"}
EITHER = {"oneOf": [fields(["b"], b=TEXT), fields(["c"], c=TEXT)]}
CLOSED = fields(a=TEXT) | {"additionalProperties": False}
COMPONENTS = {
    "schemas": {"Tree": {"type": "array", "items": SELF}},
    "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
}


def operation(path="/items", method="post", rule=None, **raw):
    source = document({path: {method: {"summary": "Save item"} | raw}}, components=COMPONENTS)
    (draft,) = compile_bundle(open_bytes("a.json", json.dumps(source).encode(), Limits()), Pack()).drafts
    return draft.finish(Pack.model_validate({"rules": [{"match": "*", **rule}] if rule else []}))


def takes(schema):
    return {"requestBody": body(fields(value=schema))}


def asks(*parameters):
    return {"parameters": list(parameters)}


def guards(*names):
    return {"rule": {"destructive_fields": list(names)}}


def at(url, **variables):
    return {"servers": [{"url": url, "variables": variables}]}


GO_LIVE = {
    "summary": ({}, {"summary": "Store an item"}, "wording"),
    "operation id": ({"operationId": "a"}, {"operationId": "b"}, "wording"),
    "known link": ({}, {"description": "See https://docs.example.test/items."}, "wording"),
    "optional parameter": ({}, asks(parameter("q")), "optional"),
    "optional nested field": (takes(fields(a=TEXT)), takes(fields(a=TEXT, b=TEXT)), "optional"),
    "integer to number": (takes(WHOLE), takes(NUMBER), "looser"),
    "more choices": (takes(TEXT | {"enum": ["a"]}), takes(TEXT | {"enum": ["a", "b"]}), "looser"),
    "higher maximum": (takes(WHOLE | {"maximum": 5}), takes(WHOLE | {"maximum": 9}), "looser"),
    "another form": (takes(TEXT), takes({"oneOf": [TEXT, WHOLE]}), "looser"),
    "optional beside a union": (takes(fields(a=TEXT) | EITHER), takes(fields(a=TEXT, d=TEXT) | EITHER), "optional"),
    "no longer required": (asks(parameter("q", required=True)), asks(parameter("q")), "looser"),
    "parameter moved to the body": (asks(parameter("value")), takes(TEXT), "encoding"),
    "optional body": ({}, {"requestBody": body(fields(["a"], a=TEXT), required=False)}, "optional"),
    "deprecated": ({}, {"deprecated": True}, "deprecated"),
    "more masks": ({}, {"x-portaria": {"secret_fields": ["pin"]}}, "masked"),
    "fewer public fields": ({"rule": {"public_fields": ["city"]}}, {}, "masked"),
    "a destructive field": ({}, guards("kit"), "guarded"),
    "fewer harmless values": (guards({"field": "kit", "harmless": [False]}), guards("kit"), "guarded"),
}
WAIT = {
    "a public field": ({}, {"rule": {"public_fields": ["email"]}}, "unmasked"),
    "a destructive field lost": (guards("kit", "url"), guards("url"), "unguarded"),
    "more harmless values": (guards("kit"), guards({"field": "kit", "harmless": [True]}), "unguarded"),
    "new required parameter": ({}, asks(parameter("q", required=True)), "required"),
    "now required": (asks(parameter("q")), asks(parameter("q", required=True)), "required"),
    "required nested field": (takes(fields(a=TEXT)), takes(fields(["a"], a=TEXT)), "required"),
    "required in an optional body": (
        {"requestBody": body(fields(a=TEXT, b=TEXT), required=False)},
        {"requestBody": body(fields(["a"], a=TEXT, b=TEXT), required=False)},
        "required",
    ),
    "a body that needs some field": ({}, {"requestBody": body(fields(a=TEXT) | {"minProperties": 1})}, "narrower"),
    "such a body is now required": (
        {"requestBody": body(fields(a=TEXT) | {"minProperties": 1}, required=False)},
        {"requestBody": body(fields(a=TEXT) | {"minProperties": 1})},
        "narrower",
    ),
    "parameter moved to a body that needs more": (
        asks(parameter("a")),
        {"requestBody": body(fields(["b"], a=TEXT, b=TEXT), required=False)},
        "required",
    ),
    "number to integer": (takes(NUMBER), takes(WHOLE), "narrower"),
    "fewer choices": (takes(TEXT | {"enum": ["a", "b"]}), takes(TEXT | {"enum": ["a"]}), "narrower"),
    "narrower beside a union": (takes(fields(a=NUMBER) | EITHER), takes(fields(a=WHOLE) | EITHER), "narrower"),
    "required beside a union": (takes(fields(a=TEXT) | EITHER), takes(fields(["a"], a=TEXT) | EITHER), "required"),
    "bound beside a new union": (takes(SELF), takes({"maxItems": 1, "anyOf": [SELF, TEXT]}), "narrower"),
    "no more patterned fields": (takes(CLOSED | {"patternProperties": {"^x": TEXT}}), takes(CLOSED), "narrower"),
    "a pattern": (takes(TEXT), takes(TEXT | {"pattern": "^a"}), "narrower"),
    "not nullable": (takes(TEXT | {"nullable": True}), takes(TEXT), "narrower"),
    "anything to a recursive schema": (takes({}), takes(SELF), "narrower"),
    "renamed": (asks(parameter("pageSize")), asks(parameter("page_size")), "renamed"),
    "name taken by a new parameter": (takes(TEXT), takes(TEXT) | asks(parameter("value")), "renamed"),
    "name taken by a plainer one": (asks(parameter("a[b]")), asks(parameter("a[b]"), parameter("a_b")), "renamed"),
    "path values swapped": ({"path": "/{shelf}/items/{item}"}, {"path": "/{item}/items/{shelf}"}, "renamed"),
    "dropped": (asks(parameter("q")), {}, "dropped"),
    "method": ({}, {"method": "put"}, "method"),
    "path": ({}, {"path": "/v2/items"}, "path"),
    "base path": ({}, at("https://shop.example.test/v2"), "path"),
    "path that selectors see": (at("https://shop.example.test/v2"), {"path": "/v2/items"}, "path"),
    "host": ({}, at("https://other.example.test"), "host"),
    "plain HTTP": ({}, at("http://shop.example.test"), "host"),
    "server variable renamed": (
        at("https://{region}.example.test", region={"default": "eu"}),
        at("https://{zone}.example.test", zone={"default": "eu"}),
        "variables",
    ),
    "server choice lost": (
        at("https://{region}.example.test", region={"default": "eu", "enum": ["eu", "us"]}),
        at("https://{region}.example.test", region={"default": "eu", "enum": ["eu"]}),
        "variables",
    ),
    "security": ({}, {"security": [{"key": []}]}, "security"),
    "risk": ({"method": "get"}, {"method": "get", "x-portaria": {"risk": "destructive"}}, "risk"),
    "restriction": ({"x-portaria": {"restricted": True}}, {}, "restricted"),
    "fewer masks": ({"x-portaria": {"secret_fields": ["pin"]}}, {}, "unmasked"),
    "link": ({}, {"description": "First read [this](https://new.example.test/a)."}, "link"),
    "link in an argument": (takes(TEXT), takes(TEXT | {"description": "See https://new.example.test/a"}), "link"),
}


def differences(old, new):
    found = compare(operation(**old), operation(**new), {"docs.example.test"})
    assert all(sentence(each) and len(before_and_after(each)) == 2 for each in found)
    return found


@pytest.mark.parametrize(("old", "new", "kind"), GO_LIVE.values(), ids=GO_LIVE)
def test_a_change_that_breaks_no_call_is_compatible(old, new, kind):
    found = differences(old, new)

    assert kind in {each.kind for each in found}
    assert all(each.compatible for each in found)


@pytest.mark.parametrize(("old", "new", "kind"), WAIT.values(), ids=WAIT)
def test_a_change_that_could_surprise_is_not(old, new, kind):
    assert {each.kind for each in differences(old, new) if not each.compatible} == {kind}


SCHEMAS = st.recursive(
    st.sampled_from(
        [{}, TEXT, NUMBER, WHOLE, WHOLE | {"minimum": 2}, TEXT | {"maxLength": 1}, TEXT | {"enum": ["a", "bb"]}]
    ),
    lambda inner: (
        st.builds(lambda items: {"type": "array", "items": items}, inner)
        | st.builds(lambda a, required: fields(["a"] * required, a=a), inner, st.booleans())
        | st.builds(lambda beside, forms: beside | {"anyOf": forms}, inner, st.lists(inner, min_size=2, max_size=2))
    ),
    max_leaves=4,
)
PLAIN = [None, True, 1, 2, 2.5, "a", "bb", "ccc", [], {}]
VALUES = [*PLAIN, *([value] for value in PLAIN), *({"a": value} for value in PLAIN)]


@given(SCHEMAS, SCHEMAS)
def test_a_schema_that_refuses_a_value_it_took_is_never_merely_looser(old, new):
    comparison = SchemaComparison(old, new)
    comparison.schemas(old, new, "value")
    was, now = Draft202012Validator(old), Draft202012Validator(new)

    if any(was.is_valid(value) and not now.is_valid(value) for value in VALUES):
        assert {kind for kind, *_ in comparison.findings} - {"looser"}

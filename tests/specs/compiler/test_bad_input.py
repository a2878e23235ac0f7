import io
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import SpecError
from common.json import dump_json
from common.limits import MB, Limits
from specs.compiler.build import compile_bundle
from specs.compiler.operation import decode_operation
from specs.compiler.packs import Pack
from specs.compiler.parsing import clone, parse
from specs.compiler.sources import open_bytes
from specs.wire.arguments import ArgumentChecker
from tests.specs.compiler.support import INTEGER, array, as_bytes, compiled, operation, ref
from tests.support.documents import TEXT, body, document, fields, parameter

ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "<!doctype html><html>", "HTML"),
        ("a.json", " \n", "empty"),
        ("a.yaml", "# nothing\n", "empty"),
        ("a.json", {"info": {}, "item": []}, "Postman collection"),
        ("a.json", {"openapi": "4.0.0"}, "version 4.0.0 is not supported"),
        ("a.json", {"swaggerVersion": "1.2"}, "Swagger 1.2 is not supported"),
        ("a.json", [1], "not an OpenAPI document"),
        ("a.json", document({}), "no paths"),
        ("a.json", document({"/x": {"post": {"requestBody": body(ref("Gone"))}}}), "Gone points to nothing"),
        ("a.json", '{\n"a": }', "line 2 column 6"),
        ("a.yaml", "a: b\n c: d", "line 2, column 3"),
        ("a.yaml", "a: é".encode("latin-1"), "not UTF-8"),
        ("a.yaml", ALIAS_BOMB, "PORTARIA_MAX_ALIAS_VALUES"),
        ("a.yaml", "a: &a [*a]", "no finished anchor"),
        ("a.json", "[" * 100_000, "PORTARIA_MAX_DOCUMENT_DEPTH"),
        ("a.yaml", "a: " + "[" * 100_000, "PORTARIA_MAX_DOCUMENT_DEPTH"),
        ("a.zip", zipped({"a.json": "{}"})[:40], "truncated or damaged"),
        ("a.zip", zipped({"../a.json": "{}"}), "leaves the archive"),
        ("a.tar.gz", tarred({"/a.json": "{}"}), "leaves the archive"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(name, content, cause):
    with pytest.raises(SpecError, match=cause) as refusal:
        compiled(content, name)
    assert str(refusal.value).startswith(name)


@pytest.mark.parametrize("pack_up", [zipped, tarred])
def test_an_archive_bomb_is_refused(pack_up):
    with pytest.raises(SpecError, match=r"1 MB \(PORTARIA_MAX_SOURCE_BYTES"):
        open_bytes("a", pack_up({"a.json": bytes(2 * MB)}), Limits(source_bytes=MB))


def test_a_schema_shared_until_it_fills_storage_is_refused():
    paths = {f"/{n}": {"post": {"requestBody": body(ref("Large"))}} for n in range(200)}
    source = document(paths, components={"schemas": {"Large": {"enum": ["x" * 10_000]}}})
    with pytest.raises(SpecError, match="with references expanded"):
        compile_bundle(open_bytes("a.json", as_bytes(source), Limits(source_bytes=MB)), Pack())


def test_a_file_too_dense_to_hold_in_memory_is_refused():
    with pytest.raises(SpecError, match="more values than fit"):
        parse(b"[" + b"{}," * 3_000_000 + b"{}]", "a.json", Limits())


@pytest.mark.parametrize(
    ("raw", "reason"),
    [
        ("text", "not an object"),
        ({"parameters": [{"in": "query"}]}, "lacks its `name`"),
        ({"parameters": [parameter("a", "matrix")]}, "in: matrix"),
        ({"parameters": [parameter("\ud800")]}, "surrogate"),
        ({"requestBody": body(ref("Gone\x1b\ud800"))}, r"Gone\x1b\ud800 points to nothing"),
        ({"requestBody": {"$ref": "#/paths/~1bad/post/requestBody"}}, "circle"),
        ({"requestBody": body({"$ref": "../outside.json"})}, "leaves the source"),
        ({"requestBody": body({"$ref": "https://other.example.test/a.json"})}, "leaves the source"),
        ({"requestBody": body({"$ref": "file:///a.json"})}, "leaves the source"),
    ],
)
def test_a_bad_operation_is_reported_and_costs_no_other(raw, reason):
    result = compiled(document({"/bad": {"post": raw}, "/good": {"get": {"x-portaria": {"secret_fields": 3}}}}))
    assert [(line.status, line.place) for line in result.report] == [
        ("skipped", "POST /bad"),
        ("imported", "GET /good"),
    ]
    assert reason in result.report[0].reason


@pytest.mark.parametrize("piece", [" ", "[", "[a](", "<!--", "<a ", "**a", "\n ", "# a", "&#9" + "9" * 5000])
def test_a_hostile_description_is_cut_to_size(piece):
    assert 0 < len(operation(description=piece * (100_000 // len(piece)) + "x").description) <= 1024


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


RICH = {
    "summary": "Do",
    "tags": ["a"],
    "security": [{"key": []}],
    "servers": [{"url": "https://{a}.example.test", "variables": {"a": {"default": "b", "enum": ["b"]}}}],
    "parameters": [
        parameter("id", "path", style="label"),
        parameter("q", schema=array(TEXT | {"enum": ["a"], "pattern": "a", "default": "a"})),
    ],
    "requestBody": body(
        {
            "allOf": [fields(["a"], a={"oneOf": [TEXT, INTEGER | {"minimum": 1}]}), fields(a=TEXT, b={"not": TEXT})],
            "discriminator": {"propertyName": "a", "mapping": {}},
        },
        "multipart/form-data",
        encoding={"a": {"contentType": "text/plain"}},
    ),
    "responses": {"200": {"content": {"application/json": {}}, "headers": {"Link": {}}}},
}
JUNK = st.sampled_from(
    [None, True, -1, 1.5, "", "x", "{", [], [None], [[]], [{}], {}, {"$ref": 1}, {"$ref": "#"}, {"a": None}]
)


@settings(max_examples=400)
@given(st.sampled_from(list(places(RICH))), JUNK, st.sampled_from([{"openapi": "3.1.0"}, {"swagger": "2.0"}]))
def test_no_damage_to_one_operation_reaches_another(place, junk, version):
    node = damaged = clone(RICH)
    for key in place[:-1]:
        node = node[key]
    node[place[-1]] = junk
    result = compiled(version | {"paths": {"/bad/{id}": {"post": damaged}, "/good": {"get": {}}}})
    assert result.drafts[-1].operation.route.path == "/good"
    for draft in result.drafts:
        stored = decode_operation(dump_json(draft.operation))
        assert ArgumentChecker(stored, Limits()).problems([], stored.schema)

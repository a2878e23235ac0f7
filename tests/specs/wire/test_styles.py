import json
from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import ArgumentError
from tests.specs.compiler.support import BOOLEAN, NUMBER, array, compiled, only, operation, request
from tests.support.documents import TEXT, parameter

VALUES = ("blue", ["blue", "black"], {"R": 100, "G": 200})
WORDS = st.text(min_size=1).filter(lambda text: text.strip() not in ("", ".", ".."))


def styled(location, style=None, explode=None, schema=None, **more):
    declared = parameter("c", location, schema or {}, style=style, explode=explode, **more)
    return operation("/x/{c}" if location == "path" else "/x", parameters=[declared])


@pytest.mark.parametrize(
    ("location", "style", "explode", "written"),
    [
        ("path", None, None, ["blue", "blue,black", "R,100,G,200"]),
        ("path", "simple", True, ["blue", "blue,black", "R=100,G=200"]),
        ("path", "label", False, [".blue", ".blue,black", ".R,100,G,200"]),
        ("path", "label", True, [".blue", ".blue.black", ".R=100.G=200"]),
        ("path", "matrix", False, [";c=blue", ";c=blue,black", ";c=R,100,G,200"]),
        ("path", "matrix", True, [";c=blue", ";c=blue;c=black", ";R=100;G=200"]),
        ("query", None, None, ["c=blue", "c=blue&c=black", "R=100&G=200"]),
        ("query", "form", False, ["c=blue", "c=blue,black", "c=R,100,G,200"]),
        ("query", "spaceDelimited", None, ["c=blue", "c=blue%20black", "c=R%20100%20G%20200"]),
        ("query", "pipeDelimited", None, ["c=blue", "c=blue%7Cblack", "c=R%7C100%7CG%7C200"]),
        ("query", "pipeDelimited", True, ["c=blue", "c=blue&c=black", "R=100&G=200"]),
        ("query", "deepObject", True, ["c=blue", "c%5B0%5D=blue&c%5B1%5D=black", "c%5BR%5D=100&c%5BG%5D=200"]),
        ("header", None, None, ["blue", "blue,black", "R,100,G,200"]),
        ("header", "simple", True, ["blue", "blue,black", "R=100,G=200"]),
        ("cookie", None, None, ["c=blue", "c=blue; c=black", "R=100; G=200"]),
        ("cookie", "form", False, ["c=blue", "c=blue,black", "c=R,100,G,200"]),
    ],
)
def test_each_style_is_written_as_openapi_prescribes(location, style, explode, written):
    def text(made):
        cookies = "; ".join(map("=".join, made.cookies))
        return {"path": made.path[3:], "query": made.query, "header": made.headers.get("c"), "cookie": cookies}[
            location
        ]

    assert [text(request(styled(location, style, explode), c=value)) for value in VALUES] == written


@pytest.mark.parametrize(
    ("collection", "query"),
    [
        (None, "c=a,b"),
        ("csv", "c=a,b"),
        ("ssv", "c=a%20b"),
        ("tsv", "c=a%09b"),
        ("pipes", "c=a%7Cb"),
        ("multi", "c=a&c=b"),
    ],
)
def test_swagger_collection_formats_hold_in_queries_and_forms(collection, query):
    def swagger(location):
        declared = {"name": "c", "in": location, "collectionFormat": collection} | array(TEXT)
        return only(compiled({"swagger": "2.0", "paths": {"/x": {"post": {"parameters": [declared]}}}}))

    assert request(swagger("query"), c=["a", "b"]).query == query
    assert request(swagger("formData"), c=["a", "b"]).content == query.encode()


@pytest.mark.parametrize(
    ("schema", "value", "query"),
    [
        (BOOLEAN, False, "c=false"),
        (NUMBER, 0, "c=0"),
        (NUMBER, 1e-7, "c=0.0000001"),
        (NUMBER, "0.10000000000000000001", "c=0.10000000000000000001"),
        (TEXT, "", "c="),
        (TEXT, None, ""),
        (array(TEXT), [], ""),
        (TEXT | {"default": "a"}, None, ""),
    ],
)
def test_query_values(schema, value, query):
    assert request(styled("query", schema=schema), c=value).query == query


def test_allow_reserved_cannot_start_another_parameter():
    assert request(styled("query", allowReserved=True), c="a/b:c&d#e").query == "c=a/b:c%26d%23e"


def test_allow_reserved_keeps_escapes_already_made():
    assert request(styled("query", allowReserved=True), c="a%2Fb 5%").query == "c=a%2Fb%205%25"


@pytest.mark.parametrize("value", ["", ".", "..", " ", []])
def test_a_path_value_cannot_change_the_route(value):
    with pytest.raises(ArgumentError, match="c: a path value cannot be empty"):
        request(styled("path"), c=value)


def test_a_header_cannot_start_another():
    with pytest.raises(ArgumentError, match="line breaks"):
        request(styled("header"), c="a\r\nX-Admin: 1")


@pytest.mark.parametrize(
    ("path", "arguments", "target"),
    [
        ("/a/:id", {"id": "1"}, ("/a/1", "")),
        ("/a/:id?v=2", {"id": "1"}, ("/a/1", "v=2")),
        ("/a/{id}.{id}", {"id": "1"}, ("/a/1.1", "")),
        ("/a#variant", {}, ("/a", "")),
        ("/a/{rest+}", {"rest": "b/c d"}, ("/a/b/c%20d", "")),
        ("/a/{id:[0-9]{1,9}}/{kind: (b|c)?}", {"id": "1/2", "kind": "b"}, ("/a/1%2F2/b", "")),
        ("/a/{book.name=shelves/*}:move", {"book.name": "shelves/1"}, ("/a/shelves/1:move", "")),
        ("/a{?name,label}", {"label": "x"}, ("/a", "label=x")),
        ("/ação/", {}, ("/a%C3%A7%C3%A3o/", "")),
    ],
)
def test_paths_as_documents_spell_them(path, arguments, target):
    made = request(operation(path), **arguments)
    assert (made.path, made.query) == target


@given(WORDS)
def test_any_path_value_is_one_segment(text):
    *head, segment = request(styled("path"), c=text).path.split("/")
    assert (head, unquote(segment)) == (["", "x"], text)
    assert not {"?", "#"} & set(segment)


@given(st.lists(st.text(), min_size=1))
def test_any_query_array_reads_back(items):
    assert parse_qsl(request(styled("query"), c=items).query, True) == [("c", item) for item in items]
    joined = request(styled("query", "form", False), c=items).query
    assert [unquote(item) for item in joined.removeprefix("c=").split(",")] == items


@given(st.dictionaries(WORDS, WORDS, min_size=1))
def test_any_query_object_reads_back(value):
    deep = request(styled("query", "deepObject"), c=value).query
    assert parse_qsl(deep) == [(f"c[{key}]", item) for key, item in value.items()]
    json_text = request(styled("query", content={"application/json": {}}), c=value).query
    assert json.loads(dict(parse_qsl(json_text))["c"]) == value

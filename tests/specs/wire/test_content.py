import email
from urllib.parse import parse_qsl

import pytest

from common.errors import ArgumentError
from tests.specs.compiler.support import FILE, INTEGER, array, compiled, only, operation, request, taking
from tests.support.documents import TEXT, body, document, fields

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def parts(made):
    message = email.message_from_bytes(f"content-type: {made.headers['Content-Type']}\r\n\r\n".encode() + made.content)
    return [
        (
            part.get_param("name", header="content-disposition"),
            part.get_filename(),
            part["content-type"],
            part.get_payload(decode=True),
        )
        for part in message.get_payload()
    ]


@pytest.mark.parametrize(
    ("declared", "chosen"),
    [
        (["application/xml", FORM, "application/json"], "application/json"),
        (["*/*"], "application/json"),
        (["*/*", "application/vnd.a+json"], "application/vnd.a+json"),
        (["application/json-patch+json", "application/merge-patch+json"], "application/merge-patch+json"),
        (["application/x-amz-json-1.1"], "application/x-amz-json-1.1"),
        (["text/plain", "application/json; v=2"], "application/json; v=2"),
    ],
)
def test_json_is_preferred_among_the_declared_types(declared, chosen):
    made = request(operation(requestBody={"content": {media: {"schema": fields(a=TEXT)} for media in declared}}), a="é")
    assert (made.headers["Content-Type"], made.content) == (chosen, '{"a":"é"}'.encode())


def test_an_empty_list_clears_a_swagger_documents_media_types():
    raw = {"consumes": [], "produces": [], "parameters": [{"name": "b", "in": "body", "schema": fields(a=TEXT)}]}
    source = {"swagger": "2.0", "consumes": ["text/xml"], "produces": ["text/xml"], "paths": {"/x": {"post": raw}}}
    made = request(only(compiled(source)), a="x")
    assert made.headers == {"Accept": "application/json, */*;q=0.8", "Content-Type": "application/json"}


def test_forms_nest_as_their_encoding_says():
    schema = fields(items=array(fields(price=TEXT, tax=array(INTEGER))), tags=array(TEXT), rule=fields(a=INTEGER))
    form = taking(schema, FORM, encoding={"items": {"style": "deepObject", "explode": True}})
    made = request(form, items=[{"price": "a&b", "tax": [1]}], tags=["x", "y"], rule={"a": 1})
    assert parse_qsl(made.content.decode()) == [
        ("items[0][price]", "a&b"),
        ("items[0][tax][0]", "1"),
        ("tags", "x"),
        ("tags", "y"),
        ("rule", '{"a":1}'),
    ]


def test_a_declared_charset_is_the_one_sent():
    latin = "; charset=iso-8859-1"
    assert request(taking(fields(a=TEXT), FORM + latin), a="é").content == b"a=%E9"
    assert request(taking(fields(a=TEXT), "application/json" + latin), a="é€").content == rb'{"a":"\u00e9\u20ac"}'
    assert request(taking(TEXT, "text/csv" + latin), body="é").content == b"\xe9"
    assert request(taking(TEXT, "text/csv"), body="é").headers["Content-Type"] == "text/csv; charset=utf-8"
    with pytest.raises(ArgumentError, match="'€' cannot be written"):
        request(taking(TEXT, "text/csv" + latin), body="€")


def test_multipart_parts_have_their_own_types():
    schema = fields(photo=FILE, more=array(FILE), meta=fields(a=INTEGER), tags=array(TEXT), raw={}, count=INTEGER)
    upload = taking(
        schema, MULTIPART, encoding={"photo": {"contentType": "image/png"}, "raw": {"contentType": "application/pdf"}}
    )
    made = request(
        upload,
        photo="AP8=",
        more=["data:text/csv;name=a.csv;base64,YQ==", "Yg"],
        meta={"a": 1},
        tags=["x", "é"],
        raw="YQ==",
        count=2,
    )
    assert parts(made) == [
        ("photo", "photo.png", "image/png", b"\x00\xff"),
        ("more", "a.csv", "text/csv", b"a"),
        ("more", "more", "application/octet-stream", b"b"),
        ("meta", None, "application/json", b'{"a":1}'),
        ("tags", None, None, b"x"),
        ("tags", None, None, "é".encode()),
        ("raw", "raw.pdf", "application/pdf", b"a"),
        ("count", None, None, b"2"),
    ]


@pytest.mark.parametrize(
    ("version", "schema", "encoding", "value"),
    [
        ("3.0.3", {"anyOf": [FILE, array(FILE)]}, {}, "YQ=="),
        ("3.0.3", {"anyOf": [FILE, array(FILE)]}, {}, ["YQ=="]),
        ("3.0.3", {}, {"contentType": "image/*"}, "YQ=="),
        ("3.1.0", {}, {}, "YQ=="),
        ("3.1.0", array({}), {}, ["YQ=="]),
    ],
)
def test_each_way_to_declare_a_file_sends_its_bytes(version, schema, encoding, value):
    upload = {"post": {"requestBody": body(fields(f=schema), MULTIPART, encoding={"f": encoding})}}
    made = request(only(compiled(document({"/x": upload}, openapi=version))), f=value)
    assert parts(made) == [("f", "f", "application/octet-stream", b"a")]


@pytest.mark.parametrize(("schema", "chosen"), [(FILE, MULTIPART), (TEXT, FORM)])
def test_multipart_is_preferred_to_a_form_only_for_files(schema, chosen):
    either = operation(requestBody={"content": {media: {"schema": fields(f=schema)} for media in (FORM, MULTIPART)}})
    assert request(either, f="YQ==").headers["Content-Type"].partition(";")[0] == chosen


@pytest.mark.parametrize(("declared", "value"), [({"type": "file"}, "YQ=="), (array({"type": "file"}), ["YQ=="])])
def test_a_swagger_file_makes_the_form_multipart(declared, value):
    upload = {"post": {"parameters": [{"name": "f", "in": "formData"} | declared]}}
    made = request(only(compiled({"swagger": "2.0", "paths": {"/x": upload}})), f=value)
    assert parts(made) == [("f", "f", "application/octet-stream", b"a")]


@pytest.mark.parametrize(
    ("declared", "value", "label"),
    [
        (["image/png", "image/jpeg"], "AP8=", "image/png"),
        (["image/png", "image/jpeg"], "data:image/jpeg;base64,AP8=", "image/jpeg"),
        (["image/png"], "data:text/html;base64,AP8=", "image/png"),
        (["image/*"], "data:image/gif;base64,AP8=", "image/gif"),
    ],
)
def test_a_binary_body_may_name_any_declared_type(declared, value, label):
    made = request(operation(requestBody={"content": {media: {} for media in declared}}), body=value)
    assert (made.headers["Content-Type"], made.content) == (label, b"\x00\xff")


@pytest.mark.parametrize("name", ["jwt", "secevent+jwt", "sparql-query", "x-pem-file", "toml"])
def test_text_formats_are_sent_as_given(name):
    assert request(taking(TEXT, f"application/{name}"), body="a.b c").content == b"a.b c"


def test_a_file_must_be_base64():
    with pytest.raises(ArgumentError, match="f: a file's content must be base64"):
        request(taking(fields(f=FILE), MULTIPART), f="olá!")


def test_only_a_required_body_is_sent_empty():
    assert request(taking(fields(a=TEXT))).content == b"{}"
    assert "Content-Type" not in request(taking(fields(a=TEXT), required=False)).headers

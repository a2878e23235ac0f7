import pytest

from common.errors import ConfigError, SpecError
from common.limits import Limits
from specs.compiler.build import compile_bundle
from specs.compiler.packs import Pack
from specs.compiler.servers import fill, hosts_of
from specs.compiler.sources import open_source, open_stored
from tests.specs.compiler.support import INTEGER, as_bytes, compiled, only, sent
from tests.specs.compiler.test_bad_input import tarred, zipped
from tests.support.documents import body, document, fields, parameter

SITE = "https://docs.example.test/specs/"
FILES = {
    "api.json": document(
        {"$ref": "paths/all.json"},
        security=[{"key": []}],
        components={"schemas": {"$ref": "my%20models/all.json"}, "securitySchemes": {"$ref": "keys.json"}},
    ),
    "keys.json": {"key": {"type": "http", "scheme": "bearer"}},
    "paths/all.json": {"/items": {"$ref": "items.json"}},
    "paths/items.json": {
        "post": {
            "parameters": {"$ref": "query.json"},
            "requestBody": body({"$ref": "../api.json#/components/schemas/Item"}),
        }
    },
    "paths/query.json": [parameter("q")],
    "my models/all.json": {
        "Item": fields(n={"$ref": "#count"}, next={"$ref": "#/Item"}),
        "N": INTEGER | {"$anchor": "count"},
    },
}


def from_site(files, asked=None):
    def download(url):
        name = url.removeprefix(SITE).replace("%20", " ")
        if asked is not None:
            asked.append(name)
        if name not in files:
            raise SpecError("status 404")
        return as_bytes(files[name])

    return open_source(SITE + "api.json", Limits(), download)


@pytest.mark.parametrize("source", ["url", "folder", "folder/api.json", "a.zip", "a.tar.gz"])
def test_a_document_in_many_files_reads_the_same_from_any_source(source, tmp_path):
    archives = {"a.zip": zipped(FILES), "a.tar.gz": tarred(FILES)}
    for name, content in ({f"folder/{name}": content for name, content in FILES.items()} | archives).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(as_bytes(content))
    bundle = from_site(FILES) if source == "url" else open_source(str(tmp_path / source), Limits(), None)
    tool = only(compile_bundle(bundle, Pack()))
    assert sent(tool, q="x", next={"n": "1"}) == {"next": {"n": 1}}
    assert tool.security[0][0].kind == "bearer"
    assert only(compile_bundle(open_stored(bundle.to_archive(), "stored", Limits()), Pack())) == tool


def test_a_document_saved_as_utf_16_is_named_and_not_passed_over():
    saved = as_bytes(document({"/a": {"get": {}}})).decode().encode("utf-16")
    with pytest.raises(SpecError, match=r"wide\.json.*Save the file as UTF-8"):
        compiled(zipped(FILES | {"wide.json": saved}), "a.zip")


def test_a_missing_file_is_asked_for_once():
    broken, asked = {"post": {"requestBody": body({"$ref": "gone.json"})}}, []
    result = compile_bundle(
        from_site({"api.json": document({"/a": broken, "/b": broken, "/c": {"get": {}}})}, asked), Pack()
    )
    assert [line.status for line in result.report] == ["skipped", "skipped", "imported"]
    assert asked == ["api.json", "gone.json"]


def test_a_link_cannot_lead_a_reference_out_of_the_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "outside.json").write_text("{}")
    (tmp_path / "in/link.json").symlink_to(tmp_path / "outside.json")
    (tmp_path / "in/api.json").write_bytes(as_bytes(document({"/a": {"$ref": "link.json"}})))
    with pytest.raises(SpecError, match="outside the source's folder"):
        compile_bundle(open_source(str(tmp_path / "in/api.json"), Limits(), None), Pack())


@pytest.mark.parametrize(
    ("top_level", "url"),
    [
        ({"openapi": "3.0.0"}, "https://docs.example.test"),
        ({"openapi": "3.0.0", "servers": [{"url": "/v1/"}]}, "https://docs.example.test/v1"),
        ({"openapi": "3.0.0", "servers": [{"url": "./v1"}]}, "https://docs.example.test/specs/v1"),
        ({"openapi": "3.0.0", "servers": [{"url": "//api.example.test"}]}, "https://api.example.test"),
        ({"openapi": "3.0.0", "servers": [{"url": "http://a.test"}, {"url": "https://a.test"}]}, "https://a.test"),
        (
            {"openapi": "3.0.0", "servers": [{"url": "{base}", "variables": {"base": {"default": "/v2"}}}]},
            "https://docs.example.test/v2",
        ),
        ({"swagger": "2.0", "basePath": "/v1"}, "https://docs.example.test/v1"),
        ({"swagger": "2.0", "host": "a.test:8443", "schemes": ["http", "https"]}, "https://a.test:8443"),
    ],
)
def test_servers_are_relative_to_the_source(top_level, url):
    bundle = from_site({"api.json": top_level | {"paths": {"/x": {"get": {}}}}})
    assert fill(only(compile_bundle(bundle, Pack())).server, {}) == url


def test_the_nearest_server_wins():
    item = {"servers": [{"url": "https://item.test"}], "get": {}, "put": {"servers": [{"url": "https://own.test"}]}}
    drafts = compiled(document({"/a": item, "/b": {"get": {"servers": []}}})).drafts
    assert [d.operation.server.url for d in drafts] == [
        "https://item.test",
        "https://own.test",
        "https://shop.example.test",
    ]


def test_a_variable_cannot_change_the_domain():
    server = only(compiled(document({"/x": {"get": {}}}, servers=[{"url": "https://{shop}.example.test"}]))).server
    assert fill(server, {"shop": "acme"}) == "https://acme.example.test"
    with pytest.raises(ConfigError, match="part of a host name"):
        fill(server, {"shop": "other.test/"})


def test_a_variable_with_an_empty_default_leaves_the_host_known():
    server = {"url": "https://shop.example.test{base}", "variables": {"base": {"default": ""}}}
    assert hosts_of(only(compiled(document({"/x": {"get": {}}}, servers=[server])))) == {"shop.example.test"}

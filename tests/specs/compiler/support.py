"""Compiles small documents and builds their requests, with no database or socket."""

import json

from common.limits import Limits
from specs.compiler.build import compile_bundle
from specs.compiler.packs import Pack
from specs.compiler.sources import open_bytes
from specs.wire.arguments import ArgumentChecker
from specs.wire.request import body_of, prepare
from tests.support.documents import body, document

INTEGER, NUMBER, BOOLEAN = {"type": "integer"}, {"type": "number"}, {"type": "boolean"}
FILE = {"type": "string", "format": "binary"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def array(items):
    return {"type": "array", "items": items}


def as_bytes(content):
    return (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )


def compiled(content, name="api.json", overlay=None, pack=None):
    bundle = open_bytes(name, as_bytes(content), Limits())
    return compile_bundle(bundle, pack or Pack(), json.dumps(overlay) if overlay else "")


def only(compilation):
    [draft] = compilation.drafts
    return draft.finish(Pack())


def operation(path="/x", schemas=None, **raw):
    return only(compiled(document({path: {"post": raw}}, components={"schemas": schemas or {}})))


def taking(schema, media_type="application/json", schemas=None, **more):
    return operation(requestBody=body(schema, media_type, **more), schemas=schemas)


def check(operation, /, **arguments):
    return ArgumentChecker(operation, Limits()).check(arguments)


def request(operation, /, **arguments):
    checked = check(operation, **arguments)
    return prepare(operation, checked, {}, body_of(operation, checked))


def sent(operation, /, **arguments):
    return json.loads(request(operation, **arguments).content)

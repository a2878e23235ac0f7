"""Time and peak memory of compiling each SOURCE, a generated document at two sizes, and hostile input.

Usage: python benchmarks/compiling.py [SOURCE | PACK=SOURCE]...

Each measurement has a new process, whose memory includes the interpreter's. Times are CPU seconds.
"""

import gzip
import json
import multiprocessing
import resource
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path

from common.errors import PortariaError, SpecError
from common.limits import MB, Limits
from specs.compiler.build import compile_bundle
from specs.compiler.naming import name_tools
from specs.compiler.packs import load_pack
from specs.compiler.sources import open_source
from specs.wire.arguments import ArgumentChecker

OPERATIONS = 1_000  # about as many as VTEX has, and as many bytes
MOST_GROWTH = 12  # for ten times the size, with room for noise
TEXT = {"type": "string"}


def no_download(url):
    raise SpecError("download the source first")


def run(source, pack_name, arguments):
    began = time.process_time()
    try:
        pack = load_pack(pack_name)
        drafts = compile_bundle(open_source(source, Limits(), no_download), pack).drafts
        operations = [draft.finish(pack) for draft in drafts]
        outcome = f"{len(name_tools('api', operations)):,} tools"
        if arguments:
            ArgumentChecker(operations[0], Limits()).check(json.loads(arguments))
            outcome = "arguments accepted"
    except PortariaError as error:
        outcome = f"refused: {str(error).splitlines()[0][:80]}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (MB if sys.platform == "darwin" else 1024)
    return time.process_time() - began, peak, outcome


def measure(label, source, pack="", arguments="", *, hostile=False):
    # A fork server's children do not inherit this process's peak.
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        seconds, peak, outcome = pool.apply(run, (str(source), pack, arguments))
    print(f"{label:<28}{seconds:6.2f} s {peak:6.0f} MB  {outcome}", flush=True)
    if outcome.startswith("refused") and not hostile:
        sys.exit(f"{label} should have compiled.")
    return seconds, peak


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def fields(**properties):
    return {"type": "object", "properties": properties}


def posting(schema, **more):
    return {"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}} | more}


def document(paths, **schemas):
    return json.dumps({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}})


def generated(count):
    paths, schemas = {}, {}
    for n in range(count):
        note = f"A **field** of [record {n}](https://docs.example.test). " * 3
        schemas[f"R{n}"] = fields(**{f"f{k}": TEXT | {"description": f"{k}. {note}"} for k in range(20)})
        schema = {"allOf": [ref(f"R{n}"), fields(parent=ref(f"R{n // 10}"))]}
        reply = {
            "200": {
                "content": {
                    "application/json": {"example": [{"id": k, "note": "Sample text. " * 60} for k in range(16)]}
                }
            }
        }
        paths[f"/records{n}/{{id}}"] = posting(schema, summary="Update record", description=note * 4, responses=reply)
    return document(paths, **schemas)


def hostile_documents():
    def fanning(link):
        schemas = {f"S{n + 1}": fields(a=link(ref(f"S{n}")), b=link(ref(f"S{n}"))) for n in range(60)}
        return document({"/x": posting(ref("S60"))}, S0=TEXT, **schemas)

    crossing = {name: fields(**{f"f{n}": ref(name) for n in range(100)}) for name in "AB"}
    prose = [piece * (100_000 // len(piece)) + "x" for piece in (" ", "[", "[a](", "<!--", "<a ", "**a", "\n ", "# ")]
    return {
        "aliases.yaml": "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)),
        "nesting.json": "[" * 1_000_000,
        "nesting.yaml": "a: " + "[" * 1_000_000,
        "dense.json": "[" + "{}," * 30_000_000 + "{}]",
        "references.json": fanning(lambda schema: schema),
        "all-of.json": fanning(lambda schema: {"allOf": [schema, {"minProperties": 1}]}),
        "recursive-all-of.json": document({"/x": posting({"allOf": [ref("A"), ref("B")]})}, **crossing),
        "shared.json": document({f"/{n}": posting(ref("A")) for n in range(10_000)}, A={"enum": ["x" * MB]}),
        "names.json": document({"/x": posting(fields(**{chr(0x4E00 + n): TEXT for n in range(20_000)}))}),
        "descriptions.json": document({f"/{n}": posting(TEXT, description=text) for n, text in enumerate(prose)}),
    }


def hostile_calls():
    """Each is a schema and a value for it."""
    noise = "".join(f"{n * n:b}" for n in range(100_000))
    nested = 1
    for _ in range(60):
        nested = {"next": nested}
    return {
        "backtracking pattern": (TEXT | {"pattern": "^(a+)+$"}, "a" * 50_000 + "!"),
        "wide pattern": (TEXT | {"pattern": "1.{500}z"}, noise),
        "wide pattern, many texts": (
            {"items": TEXT | {"pattern": "1.{500}z"}},
            [noise[n : n + 1000] for n in range(0, len(noise), 1000)],
        ),
        "recursive union": ({"oneOf": [fields(next=ref("A")), fields(next=ref("A"), b=TEXT)]}, nested),
        "many unions": ({"items": {"oneOf": [{"const": n} for n in range(100)]}}, list(range(100_000))),
        "many values": ({"items": fields(n=TEXT), "uniqueItems": True}, [{"n": n} for n in range(95_000)]),
    }


def write_bombs(folder):
    header, zeros = tarfile.TarInfo("api.json"), bytes(MB)
    header.size = 1024 * MB
    (folder / "bomb.tar.gz").write_bytes(gzip.compress(header.tobuf()) + gzip.compress(zeros) * 1024)
    with (
        zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.json", "w") as file,
    ):
        for _ in range(256):
            file.write(zeros)
    with zipfile.ZipFile(folder / "escaping.zip", "w") as archive:
        archive.writestr("../api.json", "{}")
    return ["bomb.tar.gz", "bomb.zip", "escaping.zip"]


def main(sources, folder):
    def write(name, text):
        (folder / name).write_text(text)
        return folder / name

    real = [measure(Path(source).name, source, pack) for pack, _, source in (s.rpartition("=") for s in sources)]
    times = []
    for count in (OPERATIONS, 10 * OPERATIONS):
        path = write("generated.json", generated(count))
        times.append(measure(f"generated, {path.stat().st_size / MB:.0f} MB", path)[0])
    print(f"Ten times the size takes {times[1] / times[0]:.1f} times as long.")
    hostile = [measure(name, write(name, text), hostile=True) for name, text in hostile_documents().items()]
    hostile += [measure(name, folder / name, hostile=True) for name in write_bombs(folder)]
    for label, (schema, value) in hostile_calls().items():
        path = write("call.json", document({"/x": posting(fields(a=ref("A")))}, A=schema))
        hostile.append(measure(label, path, arguments=json.dumps({"a": value}), hostile=True))
    return (
        all(seconds < 10 and peak < 1024 for seconds, peak in real)
        and all(seconds < 2 and peak < 500 for seconds, peak in hostile)
        and times[1] < MOST_GROWTH * times[0]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(None if main(sys.argv[1:], Path(scratch)) else "A figure is over its target.")

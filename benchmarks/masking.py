"""Time to mask replies of real shapes and sizes, and text that is made to be slow.

Usage: python benchmarks/masking.py ARCHIVE

ARCHIVE holds VTEX's documents, whose response examples give the shapes. Times are medians of CPU time.
"""

import json
import os
import random
import statistics
import sys
import tempfile
import time
import zipfile

from common.json import load_json
from common.limits import Limits
from gateway.masking import Masker, secret_mask
from specs.compiler.build import compile_bundle
from specs.compiler.packs import load_pack
from specs.compiler.sources import open_source

ORDERS = "VTEX - Orders API.json"
RUNS = 100
HOSTILE_LENGTH = 200_000  # characters
MOST_HOSTILE_SECONDS = 1
SECRETS = secret_mask(("vtexappkey-acme-KEY", "an-app-token"))


def example(document, path):
    return next(iter(document["paths"][path]["get"]["responses"]["200"]["content"].values()))["example"]


def varied(order):
    """No two orders share an id or a time, so that a repeated text does not flatter the figure."""
    moment = f"2026-03-{random.randint(10, 28)}T{random.randint(10, 23)}:{random.randint(10, 59)}:00+00:00"
    number = random.randrange(10**12, 10**13)
    return order | {"orderId": f"{number}-01", "sequence": str(number)[-6:], "creationDate": moment}


def measure(label, operation, bodies):
    parsing, masking = [], []
    for body in bodies:
        began = time.process_time()
        value = load_json(body)
        parsed = time.process_time()
        Masker(1, SECRETS, (operation,), True).value(value, [])
        masking.append(time.process_time() - parsed)
        parsing.append(parsed - began)
    seconds = statistics.median(masking)
    print(
        f"{label:<24}{len(bodies[0]) / 1000:5.0f} kB  masked in {seconds * 1000:6.2f} ms, "
        f"parsed in {statistics.median(parsing) * 1000:5.2f} ms"
    )
    return seconds


def main(archive):
    random.seed(1)
    pack = load_pack("vtex")
    drafts = compile_bundle(open_source(archive, Limits(), None), pack).drafts
    routes = {(draft.operation.route.document, str(draft.operation.route)): draft for draft in drafts}
    with zipfile.ZipFile(archive) as files:
        document = json.loads(files.read(next(name for name in files.namelist() if name.endswith(ORDERS))))
    one, many = "/api/oms/pvt/orders/{orderId}", "/api/oms/pvt/orders"
    get_order, list_orders = (routes[ORDERS, f"GET {path}"].finish(pack) for path in (one, many))
    order, page = example(document, one), example(document, many)
    measure("An order", get_order, [json.dumps(varied(order)) for _ in range(RUNS)])
    pages = [page | {"list": [varied(page["list"][0]) for _ in range(100)]} for _ in range(RUNS)]
    measure("A page of 100 orders", list_orders, [json.dumps(each) for each in pages])

    pieces = ["a", "a@", "a@b.", "a'", "1", "1111 ", "39053344705 ", "cpf 1 ", "+1 ", '"a":', '":<a ', '":\\', "%4"]
    texts = {repr(piece): [piece * (HOSTILE_LENGTH // len(piece)) + "@"] for piece in pieces}
    keys = {f"key{number}": 1 for number in range(HOSTILE_LENGTH // 14)}
    hostile = [measure(label, get_order, [json.dumps(value)]) for label, value in (texts | {"keys": keys}).items()]
    return max(hostile) < MOST_HOSTILE_SECONDS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(DJANGO_SETTINGS_MODULE="gateway.settings", PORTARIA_DATA_DIR=scratch)
        sys.exit(None if main(sys.argv[1]) else "A figure is over its target.")

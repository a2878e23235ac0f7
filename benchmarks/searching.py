"""Times `search_tools` over all of VTEX's tools, and measures its answers."""

import argparse
import os
import statistics
import tempfile
import time
from pathlib import Path

import django
from load.processes import Portaria
from load.stores import vtex_stores

from common.json import json_text

QUERIES = [
    "list orders from yesterday",
    "get product by reference code",
    "update sku stock in a warehouse",
    "create a discount coupon",
    "refund a payment",
    "find customer by email",
    "simulate shipping for a postal code",
    "alterar preço do produto",
    "rastreio do pedido",
    "get list create update delete product sku order price seller by id",
]


def measure():
    django.setup()
    from gateway.runtime.scope import snapshot_of  # noqa: PLC0415  (these need the settings)
    from gateway.search.answers import find, summaries  # noqa: PLC0415
    from tenants.models import Tenant  # noqa: PLC0415

    tenant = snapshot_of(Tenant.objects.get())

    def answer(query):
        began = time.perf_counter()
        text = json_text(summaries(find([tenant], query, 5), [tenant]))
        return (time.perf_counter() - began) * 1000, len(text.encode())

    print(f"{len(tenant.tools())} tools; the first search builds the index in {answer('order')[0]:.0f} ms")
    titles = [tool.definition.title for tool in tenant.tools()[::10]]
    times, sizes = zip(*(answer(query) for query in [*QUERIES * 10, *titles]), strict=True)
    slow = statistics.quantiles(times, n=100)[98]
    print(f"search: median {statistics.median(times):.2f} ms, 99th percentile {slow:.2f} ms")
    print(f"five results: {statistics.mean(sizes):.0f} bytes on average")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a copy of the vtex/openapi-schemas archive")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        portaria = Portaria(Path(folder, "data"))
        portaria.apply(vtex_stores(options.source))
        os.environ.update(portaria.environment, DJANGO_SETTINGS_MODULE="gateway.settings")
        measure()


if __name__ == "__main__":
    main()

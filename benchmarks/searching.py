"""Times `search_tools` over all of VTEX's tools, and measures its answers.

Usage: python benchmarks/searching.py VTEX_ARCHIVE
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import django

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


def main(archive):
    django.setup()
    from django_scopes import scopes_disabled  # noqa: PLC0415  (these need the settings)

    from gateway.calls.cutting import as_json  # noqa: PLC0415
    from gateway.search.answers import find, summary  # noqa: PLC0415
    from gateway.serving.bridge import snapshot_of  # noqa: PLC0415
    from gateway.storage import prepare_storage  # noqa: PLC0415
    from tenants.config.apply import apply_file  # noqa: PLC0415
    from tenants.models import Tenant  # noqa: PLC0415

    connection = {"variables": {"accountName": "acme"}, "credentials": {"appKey": "none", "appToken": "none"}}
    config = Path(os.environ["PORTARIA_DATA_DIR"], "config.json")
    apis = {"vtex": {"pack": "vtex", "source": str(Path(archive).resolve())}}
    config.write_text(
        json.dumps({"apis": apis, "tenants": {"acme": {"enable": ["*"], "connections": {"vtex": connection}}}})
    )
    prepare_storage()
    with scopes_disabled():
        apply_file(config, actor="benchmark")
    tenant = snapshot_of(Tenant.objects.get())

    def answer(query):
        began = time.perf_counter()
        text = as_json({"tools": [summary(tool, best=not rank) for rank, tool in enumerate(find(tenant, query, 5))]})
        return (time.perf_counter() - began) * 1000, len(text.encode())

    print(f"{len(tenant.tools())} tools; the first search builds the index in {answer('order')[0]:.0f} ms")
    titles = [tool.operation.title for tool in tenant.tools()[::10]]
    times, sizes = zip(*(answer(query) for query in [*QUERIES * 10, *titles]), strict=True)
    slow = statistics.quantiles(times, n=100)[98]
    print(f"search: median {statistics.median(times):.2f} ms, 99th percentile {slow:.2f} ms")
    print(f"five results: {statistics.mean(sizes):.0f} bytes on average")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="gateway.settings", PORTARIA_DATA_DIR=folder, DATABASE_URL="", REDIS_URL=""
        )
        main(sys.argv[1])

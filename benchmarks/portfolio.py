"""Asks many stores at once through a portfolio's URL. See docs/performance.md."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter

import httpx
from jobs import Timing, medians, report
from load.processes import Portaria, Shops, cpu_seconds
from load.requests import Request
from load.shop import DAY, ZONE, best_sellers, first_cents, orders_of
from load.stores import shop_stores

STORES = [f"store{number:03}" for number in range(500)]
PORTFOLIOS = {"one": STORES[:1], "forty": STORES[:40], "all": STORES}
DELAY, ORDERS = 0.2, 100  # of each store
MOST_RATIO, MOST_BYTES = 2, 2000
LEFT_OUT = {"canceled": "cancelled", "payment-pending": "unpaid"}


@dataclass
class Question:
    """One request to a portfolio. `is_right` gets the text of its answer, and `size` keeps the bytes of that."""

    request: Request
    server_pid: int
    is_right: object
    size: int = 0

    def run(self, client):
        cpu, began = cpu_seconds(self.server_pid), perf_counter()
        is_call = self.request.method == "tools/call"
        text = self.request.finished(client) if is_call else json.dumps(self.request.once(client))
        timing = Timing(perf_counter() - began, cpu_seconds(self.server_pid) - cpu)
        if not self.is_right(text):
            sys.exit(f"The answer to {self.request.params or self.request.method} is wrong: {text[:3000]}")
        self.size = len(text.encode())
        return timing


def sales_of(store):
    """Returns a store's sales report, without its `basis`, worked out from the stand-in's orders."""
    orders = orders_of(store, ORDERS)
    paid = [order for order in orders if order.status not in LEFT_OUT]

    def amount(some):
        return sum(order.cents for order in some) / 100

    def grouped(some, key):
        return {name: [order for order in some if key(order) == name] for name in Counter(map(key, some)) if name}

    return {
        "start": DAY,
        "end": DAY,
        "time_zone": ZONE,
        "currency": "BRL",
        "orders": len(paid),
        "revenue": amount(paid),
        "average_ticket": round(sum(order.cents for order in paid) / len(paid)) / 100,
        "left_out": {
            kind: {"orders": len(some), "value": {"BRL": amount(some)}}
            for kind, some in grouped(orders, lambda order: LEFT_OUT.get(order.status)).items()
        },
        "payment_methods": {
            name: {"orders": len(some), "revenue": amount(some)}
            for name, some in grouped(paid, lambda order: order.payment).items()
        },
        "best_sellers": [
            {"sku": sku, "name": f"Camiseta modelo {sku}", "units": n, "revenue": n * first_cents(int(sku)) / 100}
            for sku, n in best_sellers(paid)
        ],
    }


def has_sales(stores, text):
    answer = json.loads(text)
    for sales in answer["results"].values():
        del sales["basis"]
    return answer == {"results": {store: sales_of(store) for store in stores}, "errors": {}}


def has_totals(stores, text):
    return json.loads(text) == {"results": dict.fromkeys(stores, ORDERS), "errors": {}}


def measure(runs, gateway, keys, client):
    """Prints the figures, and tells whether they meet their targets."""

    def question(portfolio, method, params, is_right):
        request = Request(gateway.url, {f"/p/{portfolio}/mcp": keys[portfolio]}, method, params)
        return Question(request, gateway.pid, is_right)

    def read(portfolio, tool, arguments, check):
        params = {"name": "call_read_tool", "arguments": {"name": tool, "arguments": arguments}}
        return question(portfolio, "tools/call", params, partial(check, PORTFOLIOS[portfolio]))

    counting = {"per_page": 1, "_select": "paging.total"}
    counts = [read(portfolio, "vtex_list_orders", counting, has_totals) for portfolio in PORTFOLIOS]
    one, forty = medians(client, 3 * runs, *counts[:2])
    ratio = forty.seconds / one.seconds
    met = report("A read in 40 stores", f"{forty} against {one} in one: {ratio:.2f} times as long", ratio < MOST_RATIO)

    report("A read in 500 stores", *medians(client, runs, counts[2]))
    search = {"name": "search_tools", "arguments": {"query": "cancel order"}}
    for name, method, params, words in [
        ("A search", "tools/call", search, "vtex_cancel_order"),
        ("tools/list", "tools/list", {}, "find_stores"),
        ("The instructions", "server/discover", {}, "store000"),
    ]:
        pair = [question(each, method, params, lambda text, words=words: words in text) for each in ("one", "all")]
        one, every = (f"{timing.seconds * 1000:.1f} ms" for timing in medians(client, 3 * runs, *pair))
        report(f"{name} with 500 stores", f"{every} against {one} with one; {pair[1].size:,} bytes")

    sales = [read(each, "vtex_sales_report", {"start": DAY, "end": DAY}, has_sales) for each in ("one", "forty")]
    one, forty = medians(client, runs, *sales)
    each = sales[1].size // len(PORTFOLIOS["forty"])
    return met & report(
        "Sales of 40 stores", f"{forty} against {one} for one; {each:,} bytes a store", each < MOST_BYTES
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a zip of the vtex/openapi-schemas repository")
    parser.add_argument("--runs", type=int, default=3, help="of each long question; short ones get three times as many")
    options = parser.parse_args()
    with ExitStack() as stack:
        shops = Shops(stack, options.archive, dict.fromkeys(STORES, ORDERS), DELAY)
        gateway = Portaria(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "data")
        portfolios = {slug: {"tenants": stores} for slug, stores in PORTFOLIOS.items()}
        gateway.apply(shop_stores(options.archive, STORES, shops.url) | {"portfolios": portfolios})
        keys = {
            slug: gateway.run("key", "create", "--portfolio", slug, "--name", "load").strip() for slug in portfolios
        }
        with gateway.serving(), httpx.Client() as client:
            met = measure(options.runs, gateway, keys, client)
    sys.exit(not met)


if __name__ == "__main__":
    main()

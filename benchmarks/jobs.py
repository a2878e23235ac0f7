"""Runs a day's best sellers as a script, in Portaria and in FastMCP's code mode. See docs/performance.md."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import httpx
from load.processes import Portaria, Shops, cpu_seconds, fastmcp, peak_child_megabytes
from load.requests import Request
from load.shop import DAY_FILTER, best_sellers, orders_of
from load.stores import shop_stores

ORDERS = {"usual": 400, "busy": 4000}
LEAST_RATIO = 2
MOST_GROWTH = 13  # for ten times the orders
# Both sides keep every whole order until the end, which is the costly way and the one that agents write.
RANKING = """
units = {}
for order in await asyncio.gather(*[whole(row["orderId"]) for row in rows]):
    for line in order["items"]:
        units[line["id"]] = units.get(line["id"], 0) + line["quantity"]
sorted(units.items(), key=lambda pair: (-pair[1], pair[0]))[:10]
"""
OURS = f"""
import asyncio
def whole(order_id):
    return call("vtex_get_order", {{"orderId": order_id}})
rows = (await call("vtex_list_orders", {{"f_creationDate": "{DAY_FILTER}", "_all": True}}))["list"]
{RANKING}"""
THEIRS = f"""
import asyncio
common = {{"Accept": "application/json", "Content-Type": "application/json"}}
def whole(order_id):
    return call_tool("GetOrder", {{"orderId": order_id, **common}})
rows, page, pages = [], 0, 1
while page < pages:
    page += 1
    reply = await call_tool("ListOrders", {{"f_creationDate": "{DAY_FILTER}", "page": page, "per_page": 100, **common}})
    rows += reply["list"]
    pages = reply["paging"]["pages"]
{RANKING}"""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float

    def __str__(self):
        return f"{self.seconds:.3f} s ({self.cpu_seconds:.2f} s of CPU)"


@dataclass
class Job:
    """One tool call and the answer that it must give."""

    request: Request
    server_pid: int
    answer: Any

    def run(self, client):
        cpu, began = cpu_seconds(self.server_pid), time.perf_counter()
        answer = json.loads(self.request.finished(client))
        timing = Timing(time.perf_counter() - began, cpu_seconds(self.server_pid) - cpu)
        if answer != self.answer:
            sys.exit(f"The answer is {answer}, and should be {self.answer}.")
        return timing


def medians(client, runs, *jobs):
    """Returns each job's median timing. They take turns, after a run that is not counted."""
    rounds = [[job.run(client) for job in jobs] for _ in range(runs + 1)][1:]
    return [Timing(*map(statistics.median, zip(*each, strict=True))) for each in zip(*rounds, strict=True)]


def report(name, figures, met=True):
    print(f"{name}: {figures}{'' if met else '  MISSED'}", flush=True)
    return met


def measure(options, gateway, keys, shops, client):
    """Prints the figures, and tells whether they meet their targets."""
    orders = {account: orders_of(account, count) for account, count in ORDERS.items()}

    def job(account, tool, arguments, answer):
        params = {"name": tool, "arguments": arguments}
        request = Request(gateway.url, {f"/t/{account}/mcp": keys[account]}, "tools/call", params)
        return Job(request, gateway.pid, answer)

    usual, busy = (job(each, "run_script", {"code": OURS}, best_sellers(orders[each])) for each in ORDERS)
    with fastmcp(options.fastmcp, options.archive, "*VTEX - Orders API.json", shops.url, code_mode="usual") as other:
        params = {"name": "execute", "arguments": {"code": THEIRS}}
        same = Job(Request(other.url, {"/mcp": "none"}, "tools/call", params), other.pid, usual.answer)
        ours, theirs = medians(client, options.runs, usual, same)
    ratio = theirs.seconds / ours.seconds
    met = report("400 orders", f"{ours} against {theirs}: {ratio:.1f} times as fast", ratio >= LEAST_RATIO)

    small, large = medians(client, options.runs, usual, busy)
    growth, megabytes = large.seconds / small.seconds, peak_child_megabytes(gateway.pid)
    figures = f"{large}: {growth:.1f} times as long, and {megabytes:.0f} MB in the largest worker"
    met &= report("4,000 orders", figures, growth <= MOST_GROWTH)

    total = {"f_creationDate": DAY_FILTER, "_all": True, "_select": "sum(list[].totalValue)"}
    for account, count in ORDERS.items():
        every_page = job(account, "vtex_list_orders", total, sum(order.cents for order in orders[account]))
        report(f"_all of {count:,} orders", *medians(client, options.runs, every_page))
    [trivial] = medians(client, 50, job("usual", "run_script", {"code": "1 + 1"}, 2))
    report("A trivial script", f"{trivial.seconds * 1000:.1f} ms")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a zip of the vtex/openapi-schemas repository")
    parser.add_argument("--fastmcp", default=sys.executable, help="a Python with fastmcp[code-mode]")
    parser.add_argument("--runs", type=int, default=5, help="of each job")
    options = parser.parse_args()
    with ExitStack() as stack:
        shops = Shops(stack, options.archive, ORDERS)
        gateway = Portaria(Path(stack.enter_context(tempfile.TemporaryDirectory())) / "data")
        keys = gateway.apply(shop_stores(options.archive, ORDERS, shops.url))
        with gateway.serving(), httpx.Client() as client:
            met = measure(options, gateway, keys, shops, client)
        sent = shops.answered()["GET"] - (options.runs + 1) * (ORDERS["usual"] + ORDERS["usual"] // 100)  # FastMCP's
        rows = gateway.evaluate("Call.objects.filter(status=200).count()")
        met &= report("The log", f"{rows:,} rows for {sent:,} requests", rows == sent)
    sys.exit(not met)


if __name__ == "__main__":
    main()

"""Runs Portaria and FastMCP in turn on one VTEX read against a local nginx. docs/performance.md has the method."""

import argparse
import random
import statistics
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
from load.processes import Nginx, Portaria, fastmcp, free_port, started
from load.requests import LEGACY, MODERN, Request
from load.stores import OUT_OF_REACH

ROUTE = "GET /api/catalog/pvt/brand/{brandId}"


class Bench:
    def __init__(self, options, stack):
        self.options, self.stack, self.missed = options, stack, False
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.nginx = Nginx(stack, self.folder)

    def calls(self):
        gateway, keys = self._install()
        with gateway.serving(), self._fastmcp("*VTEX - Catalog API.json") as theirs:
            for version, target in ((MODERN, 2.0), (LEGACY, 1.6)):
                self._compare(
                    f"embedded, {version}",
                    self._our_read(gateway, keys, version),
                    self._their_read(theirs.url, version),
                    target,
                )

    def production(self):
        gateway, keys = self._install(**self._storage())
        with gateway.serving(), self._fastmcp("*VTEX - Catalog API.json") as theirs:
            self._compare(
                "PostgreSQL and Redis", self._our_read(gateway, keys), self._their_read(theirs.url, MODERN), 1.4
            )

    def listing(self):
        gateway, keys = self._install()
        with gateway.serving(), self._fastmcp("*VTEX*.json") as theirs:
            sides = (
                Request(gateway.url, _paths(keys), "tools/list"),
                Request(theirs.url, {"/mcp": "none"}, "tools/list"),
            )
            print("tools listed:", *(len(side.once()["tools"]) for side in sides))
            self._compare("tools/list", *sides, 3.0)

    def tenants(self):
        gateway, keys = self._install()
        names, chance = gateway.evaluate("list(Tool.objects.values_list('name', flat=True))"), random.Random(1)
        selections = {
            f"store{n}": self._tenant(n) | {"disable": chance.sample(names, 30)}
            if n % 2
            else self._tenant(n) | {"enable": chance.sample(names, 150)}
            for n in range(1000)
        }
        read = gateway.evaluate(f"Tool.objects.get(serving__method='GET', serving__path='{ROUTE[4:]}').name")
        for tenant in selections.values():
            tenant["disable"] = [name for name in tenant.get("disable", []) if name != read]
            tenant["enable"] = [*tenant["enable"], read]
        many = gateway.apply({"tenants": selections})
        with gateway.serving():
            one = self._our_read(gateway, keys)
            self._compare(
                "1,000 tenants against one", Request(gateway.url, _paths(many), "tools/call", one.params), one, 0.9
            )
            self._report("1,000 tenants", f"{gateway.megabytes():.0f} MB", gateway.megabytes() <= 400)

    def soak(self):
        gateway, keys = self._install()
        before, failed, sizes = self.nginx.answered(), 0, []
        with gateway.serving():
            read = self._our_read(gateway, keys)
            for _ in range(10):
                failed += read.load(self.options.soak // 10)[1]
                sizes.append(round(gateway.megabytes()))
        sent, rows = self.nginx.answered() - before, gateway.evaluate("Call.objects.count()")
        steady = sizes[-1] <= sizes[1] * 1.05
        self._report(
            "soak",
            f"{sent:,} calls, {failed} failed, {rows:,} log rows, MB {sizes}",
            steady and not failed and rows == sent,
        )

    def race(self):
        gateway, keys = self._install({"quota": OUT_OF_REACH | {"per_day": 500}}, **self._storage())
        fresh = httpx.Limits(max_keepalive_connections=0)  # so that the calls spread over the workers
        with gateway.serving(workers=4), httpx.Client(limits=fresh) as client, ThreadPoolExecutor(64) as pool:
            time.sleep(15)  # /readyz answers when the first worker is up
            read, before = self._our_read(gateway, keys), self.nginx.answered()
            passed = sum(not result["isError"] for result in pool.map(lambda _: read.once(client), range(2000)))
            sent = self.nginx.answered() - before
        self._report(
            "4 workers, 2,000 calls, quota 500", f"{passed} passed, {sent} reached nginx", passed == sent == 500
        )

    def _tenant(self, number):
        credentials = {"appKey": f"vtexappkey-{number}", "appToken": f"token-of-{number}"}
        connection = {"variables": {"accountName": f"account{number}"}, "credentials": credentials}
        connection |= {"send_to": self.nginx.url, "paced": False}
        return {"enable": ["*"], "listing": "direct", "quota": OUT_OF_REACH, "connections": {"vtex": connection}}

    def _install(self, settings=None, **storage):
        gateway = Portaria(self.folder / uuid.uuid4().hex, **storage)
        apis = {"vtex": {"pack": "vtex", "source": str(self.options.archive.resolve())}}
        return gateway, gateway.apply({"apis": apis, "tenants": {"acme": self._tenant("") | (settings or {})}})

    def _storage(self):
        name, port = f"portaria_bench_{uuid.uuid4().hex[:8]}", free_port()
        server = self.stack.enter_context(psycopg.connect(self.options.database, autocommit=True))
        server.execute(f"CREATE DATABASE {name}")
        self.stack.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
        self.stack.enter_context(started(["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""], port))
        return {
            "DATABASE_URL": urlsplit(self.options.database)._replace(path=name).geturl(),
            "REDIS_URL": f"redis://127.0.0.1:{port}",
        }

    def _fastmcp(self, glob):
        return fastmcp(self.options.fastmcp, self.options.archive, glob, self.nginx.url)

    def _our_read(self, gateway, keys, version=MODERN):
        tools = Request(gateway.url, _paths(keys), "tools/list").once()["tools"]
        routes = {
            "{method} {path}".format(**t["_meta"]["portaria/operation"]): t["name"] for t in tools if "_meta" in t
        }
        return Request(
            gateway.url, _paths(keys), "tools/call", {"name": routes[ROUTE], "arguments": {"brandId": "7"}}, version
        )

    def _their_read(self, url, version):
        wanted = {"Content-Type", "Accept", "brandId"}
        tools = Request(url, {"/mcp": "none"}, "tools/list").once()["tools"]
        name = next(
            t["name"] for t in tools if set(t["inputSchema"]["properties"]) == wanted and "context" in t["name"].lower()
        )
        arguments = {"brandId": "7", "Content-Type": "application/json", "Accept": "application/json"}
        return Request(url, {"/mcp": "none"}, "tools/call", {"name": name, "arguments": arguments}, version)

    def _rate(self, request, seconds):
        """A refusal is HTTP 200 too, so a call counts only if nginx answered it."""
        before = self.nginx.answered()
        answered, failed, elapsed = request.load(seconds)
        if request.method == "tools/list":
            request.once()  # waits for those that wrk left unanswered
            return (answered - failed) / elapsed
        return min(answered - failed, self.nginx.answered() - before) / elapsed

    def _compare(self, name, ours, theirs, target):
        seconds = self.options.seconds * (3 if ours.method == "tools/list" else 1)
        for side in (ours, theirs):
            self._rate(side, 2)
        runs = [(self._rate(ours, seconds), self._rate(theirs, seconds)) for _ in range(self.options.runs)]
        first, second = map(statistics.median, zip(*runs, strict=True))
        ratio = first / second if second else float("nan")
        self._report(
            name, f"{first:,.1f} against {second:,.1f} a second: {ratio:.2f} times (target {target})", ratio >= target
        )

    def _report(self, name, figures, met):
        self.missed |= not met
        print(f"{name}: {figures}{'' if met else '  MISSED'}", flush=True)


def _paths(keys):
    return {f"/t/{slug}/mcp": key for slug, key in keys.items()}


def main():
    scenarios = ["calls", "production", "listing", "tenants", "race", "soak"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a zip of the vtex/openapi-schemas repository")
    parser.add_argument("--only", nargs="+", choices=scenarios, default=scenarios)
    parser.add_argument("--fastmcp", default=sys.executable, help="a Python with fastmcp, uvloop and httptools")
    parser.add_argument(
        "--database", default="postgres://postgres@127.0.0.1/postgres", help="where to make a scratch database"
    )
    parser.add_argument("--seconds", type=int, default=4, help="of each run")
    parser.add_argument("--runs", type=int, default=5, help="of each side")
    parser.add_argument("--soak", type=int, default=600, help="seconds")
    options = parser.parse_args()
    with ExitStack() as stack:
        bench = Bench(options, stack)
        for name in options.only:
            getattr(bench, name)()
    sys.exit(bench.missed)


if __name__ == "__main__":
    main()

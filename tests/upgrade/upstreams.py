"""What a release talks to, on one server: the demo's shop, and the sources of its APIs."""

import asyncio

import httpx

from gateway.demo.records import open_records
from gateway.demo.shop import build_shop
from tests.support.upstream import Answer, Upstream
from tests.support.world import secret_of

STORE = "coffee"
TOKENS = {"query": "planted-query-token", "folder": "f0lder7Qx2Lm9Zt4Rb8K", "file": "f1leN4me8Hs3Vw6Yc2Pd"}
SHOP_SOURCE = f"/private/{TOKENS['folder']}/openapi.yaml?token={TOKENS['query']}"
DESK_SOURCE = f"/{TOKENS['file']}.json"
KINDS = ("product", "price", "stock", "order")


class Upstreams(Upstream):
    def __init__(self, folder):
        super().__init__()
        self.database, self.documents, self.handler = folder / "shop.sqlite3", {}, self.respond
        self._shop = httpx.ASGITransport(build_shop(self.database, {STORE: secret_of(STORE)}))

    def respond(self, request):
        target = f"{request.path}?{request.raw_query}".removesuffix("?")
        if target in self.documents:
            return Answer(self.documents[target])
        if request.path.startswith("/tickets"):
            return Answer({"ok": True})
        asked = httpx.Request(request.method, self.url + target, headers=request.headers.items(), content=request.body)
        return asyncio.run(self._ask_shop(asked))

    async def _ask_shop(self, request):
        reply = await self._shop.handle_async_request(request)
        return Answer(await reply.aread(), reply.status_code)

    def records(self):
        return open_records(self.database, STORE)

    def record(self, kind, number):
        with self.records() as records:
            return records.get(kind, number)

    @property
    def writes(self):
        return [f"{each.method} {each.path}" for each in self.received if each.method != "GET"]

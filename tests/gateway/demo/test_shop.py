import asyncio

import httpx
import pytest

from gateway.demo import samples
from gateway.demo.records import open_records
from gateway.demo.shop import build_shop


@pytest.fixture
def shop(tmp_path):
    with open_records(tmp_path / "shop", "coffee") as records:
        samples.fill(records)
    transport = httpx.ASGITransport(build_shop(tmp_path / "shop", {"coffee": "right"}))

    async def send(method, path, body, key):
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            return await client.request(method, path, json=body, headers={"X-Shop-Key": key})

    return lambda method, path, body=None, key="right": asyncio.run(send(method, path, body, key))


def test_put_replaces_the_whole_record(shop):
    shop("PUT", "/products/1", {"name": "Beans"})
    shop("PUT", "/prices/1", {"amount": 100})

    reset = {"description": "", "category": None, "tags": [], "active": False}
    assert shop("GET", "/products/1").json() == {"id": 1, "name": "Beans", **reset}
    assert shop("GET", "/prices/1").json() == {"productId": 1, "amount": 100, "listAmount": None, "costAmount": None}


def test_a_new_product_has_no_stock_and_no_price(shop):
    number = shop("POST", "/products", {"name": "Mug"}).json()["id"]

    assert shop("GET", f"/stock/{number}").json()["quantity"] == 0
    assert shop("GET", f"/prices/{number}").status_code == 404


def test_cancelling_returns_items_to_stock_once(shop):
    item = shop("GET", "/orders/1012").json()["items"][0]
    before = shop("GET", f"/stock/{item['productId']}").json()["quantity"]

    assert [shop("POST", "/orders/1012/cancel").status_code for _ in range(2)] == [200, 409]
    assert shop("GET", f"/stock/{item['productId']}").json()["quantity"] == before + item["quantity"]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (("GET", "/products", None, "wrong"), 401),
        (("GET", "/products?limit=many"), 400),
        (("GET", f"/products/{10**30}"), 404),
        (("PUT", "/prices/99", {"amount": 1}), 404),
        (("PUT", "/prices/1", {"amount": -1}), 400),
        (("POST", "/stock/1/adjustments", {"change": -1000}), 409),
    ],
)
def test_bad_requests_are_refused(shop, sent, status):
    assert shop(*sent).status_code == status

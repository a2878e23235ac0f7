"""The sample shop's HTTP API, as openapi.yaml describes it. A request's key says which store it is for."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pydantic
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.demo.records import Missing, Record, Records, open_records


class Product(pydantic.BaseModel):
    name: str = pydantic.Field(min_length=1)
    description: str = ""
    category: str | None = None
    tags: list[str] = []
    active: bool = False


class Price(pydantic.BaseModel):
    amount: pydantic.NonNegativeInt
    listAmount: pydantic.NonNegativeInt | None = None
    costAmount: pydantic.NonNegativeInt | None = None


class Adjustment(pydantic.BaseModel):
    change: int


class Note(pydantic.BaseModel):
    text: str = pydantic.Field(min_length=1)


class Search(pydantic.BaseModel):
    q: str = ""
    status: str = ""
    limit: pydantic.NonNegativeInt = 20
    offset: pydantic.NonNegativeInt = 0

    def page(self, found: list[Record]) -> Response:
        return JSONResponse(found[self.offset :][: self.limit], headers={"X-Total-Count": str(len(found))})


Model = TypeVar("Model", bound=pydantic.BaseModel)


@dataclass(frozen=True)
class Visit:
    records: Records
    id: int  # from the path
    query: Mapping[str, str]
    content: bytes

    def body(self, model: type[Model]) -> Model:
        return model.model_validate_json(self.content)


Handler = Callable[[Visit], Response]


def reader(kind: str) -> Handler:
    return lambda visit: JSONResponse(visit.records.get(kind, visit.id))


def list_products(visit: Visit) -> Response:
    search = Search.model_validate(visit.query)
    return search.page([each for each in visit.records.all("product") if search.q.lower() in each["name"].lower()])


def create_product(visit: Visit) -> Response:
    number = len(visit.records.all("product")) + 1
    product = visit.records.put("product", number, {"id": number, **visit.body(Product).model_dump()})
    visit.records.put("stock", number, {"productId": number, "quantity": 0})
    return JSONResponse(product, 201)


def replace_product(visit: Visit) -> Response:
    visit.records.get("product", visit.id)
    return JSONResponse(visit.records.put("product", visit.id, {"id": visit.id, **visit.body(Product).model_dump()}))


def replace_price(visit: Visit) -> Response:
    visit.records.get("product", visit.id)
    return JSONResponse(visit.records.put("price", visit.id, {"productId": visit.id, **visit.body(Price).model_dump()}))


def adjust_stock(visit: Visit) -> Response:
    return JSONResponse(_move_stock(visit.records, visit.id, visit.body(Adjustment).change))


def list_orders(visit: Visit) -> Response:
    search = Search.model_validate(visit.query)
    return search.page([each for each in visit.records.all("order")[::-1] if search.status in ("", each["status"])])


def add_note(visit: Visit) -> Response:
    order = visit.records.get("order", visit.id)
    order["notes"].append(visit.body(Note).text)
    return JSONResponse(visit.records.put("order", visit.id, order))


def cancel_order(visit: Visit) -> Response:
    order = visit.records.get("order", visit.id)
    if order["status"] != "paid":
        raise HTTPException(409, f"Only a paid order can be cancelled, and this one is {order['status']}.")
    for item in order["items"]:
        _move_stock(visit.records, item["productId"], item["quantity"])
    return JSONResponse(visit.records.put("order", visit.id, order | {"status": "cancelled"}))


def _move_stock(records: Records, product: int, change: int) -> Record:
    stock = records.get("stock", product)
    if stock["quantity"] + change < 0:
        raise HTTPException(409, f"Only {stock['quantity']} are in stock.")
    return records.put("stock", product, stock | {"quantity": stock["quantity"] + change})


_ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/products", list_products),
    ("POST", "/products", create_product),
    ("GET", "/products/{id:int}", reader("product")),
    ("PUT", "/products/{id:int}", replace_product),
    ("GET", "/prices/{id:int}", reader("price")),
    ("PUT", "/prices/{id:int}", replace_price),
    ("GET", "/stock/{id:int}", reader("stock")),
    ("POST", "/stock/{id:int}/adjustments", adjust_stock),
    ("GET", "/orders", list_orders),
    ("GET", "/orders/{id:int}", reader("order")),
    ("POST", "/orders/{id:int}/notes", add_note),
    ("POST", "/orders/{id:int}/cancel", cancel_order),
]


def build_shop(database: Path, keys: Mapping[str, str]) -> Starlette:
    """`keys` has each store's API key."""

    def store_of(request: Request) -> str:
        given = request.headers.get("x-shop-key", "").encode()
        for store, key in keys.items():
            if secrets.compare_digest(given, key.encode()):
                return store
        raise HTTPException(401, "Send a store's key as X-Shop-Key.")

    def endpoint(handler: Handler) -> Callable[[Request], Any]:
        async def answer(request: Request) -> Response:
            store, content = store_of(request), await request.body()
            try:
                with open_records(database, store) as records:  # no await inside, so requests cannot interleave
                    return handler(Visit(records, request.path_params.get("id", 0), request.query_params, content))
            except Missing as error:
                raise HTTPException(404, str(error)) from None
            except pydantic.ValidationError as error:
                return JSONResponse([{"field": each["loc"], "error": each["msg"]} for each in error.errors()], 400)

        return answer

    return Starlette(routes=[Route(path, endpoint(handler), methods=[method]) for method, path, handler in _ROUTES])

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

from gateway.demo.records import Record, RecordNotFound, Records, open_records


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


class Stock(pydantic.BaseModel):
    quantity: pydantic.NonNegativeInt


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
class ShopRequest:
    records: Records
    id: int  # from the path
    query: Mapping[str, str]
    content: bytes

    def body(self, model: type[Model]) -> Model:
        return model.model_validate_json(self.content)


Handler = Callable[[ShopRequest], Response]


def reader(kind: str) -> Handler:
    return lambda request: JSONResponse(request.records.get(kind, request.id))


def list_products(request: ShopRequest) -> Response:
    search = Search.model_validate(request.query)
    return search.page([each for each in request.records.all("product") if search.q.lower() in each["name"].lower()])


def create_product(request: ShopRequest) -> Response:
    number = len(request.records.all("product")) + 1
    product = request.records.put("product", number, {"id": number, **request.body(Product).model_dump()})
    request.records.put("stock", number, {"productId": number, "quantity": 0})
    return JSONResponse(product, 201)


def replace_product(request: ShopRequest) -> Response:
    request.records.get("product", request.id)
    return JSONResponse(
        request.records.put("product", request.id, {"id": request.id, **request.body(Product).model_dump()})
    )


def replace_price(request: ShopRequest) -> Response:
    request.records.get("product", request.id)
    return JSONResponse(
        request.records.put("price", request.id, {"productId": request.id, **request.body(Price).model_dump()})
    )


def replace_stock(request: ShopRequest) -> Response:
    stock = request.records.get("stock", request.id) | request.body(Stock).model_dump()
    return JSONResponse(request.records.put("stock", request.id, stock))


def adjust_stock(request: ShopRequest) -> Response:
    return JSONResponse(_move_stock(request.records, request.id, request.body(Adjustment).change))


def list_orders(request: ShopRequest) -> Response:
    search = Search.model_validate(request.query)
    return search.page([each for each in request.records.all("order")[::-1] if search.status in ("", each["status"])])


def add_note(request: ShopRequest) -> Response:
    order = request.records.get("order", request.id)
    order["notes"].append(request.body(Note).text)
    return JSONResponse(request.records.put("order", request.id, order))


def cancel_order(request: ShopRequest) -> Response:
    order = request.records.get("order", request.id)
    if order["status"] != "paid":
        raise HTTPException(409, f"Only a paid order can be cancelled, and this one is {order['status']}.")
    for item in order["items"]:
        _move_stock(request.records, item["productId"], item["quantity"])
    return JSONResponse(request.records.put("order", request.id, order | {"status": "cancelled"}))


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
    ("PUT", "/stock/{id:int}", replace_stock),
    ("POST", "/stock/{id:int}/adjustments", adjust_stock),
    ("GET", "/orders", list_orders),
    ("GET", "/orders/{id:int}", reader("order")),
    ("POST", "/orders/{id:int}/notes", add_note),
    ("POST", "/orders/{id:int}/cancel", cancel_order),
]


def build_shop(database: Path, keys: Mapping[str, str]) -> Starlette:
    """Returns the shop's ASGI application. `keys` has each store's API key."""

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
                    return handler(
                        ShopRequest(records, request.path_params.get("id", 0), request.query_params, content)
                    )
            except RecordNotFound as error:
                raise HTTPException(404, str(error)) from None
            except pydantic.ValidationError as error:
                return JSONResponse([{"field": each["loc"], "error": each["msg"]} for each in error.errors()], 400)

        return answer

    return Starlette(routes=[Route(path, endpoint(handler), methods=[method]) for method, path, handler in _ROUTES])

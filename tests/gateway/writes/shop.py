"""A stateful upstream whose PUT erases omitted fields, and whose price takes exactly two of its three values."""

import copy
import json
import re

from gateway.approvals.undoing import undo_calls
from gateway.models import Approval, Call
from tests.support.documents import TEXT, body, document, fields, overlay, parameter, traits
from tests.support.serving import eventually
from tests.support.upstream import Answer

NUMBER = {"type": "number"}
PASSWORD, EMAIL = "planted-password", "planted@example.test"
ITEM = {
    "name": "Kettle",
    "description": "One litre",
    "active": True,
    "tags": ["steel"],
    "size": {"width": 20, "height": 30},
    "password": PASSWORD,
    "buyer": {"email": EMAIL, "city": "Recife"},
}
PRICE = {"cost": 30, "base": 100, "markup": 233.33, "list": 120}
TIERS = [{"from": 1, "value": 90, "note": "retail"}, {"from": 10, "value": 80}]
_ERASED = {
    "name": None,
    "description": None,
    "active": False,
    "tags": [],
    "size": None,
    "password": None,
    "buyer": None,
}


def description():
    item = fields(
        ["name"],
        name=TEXT,
        description=TEXT,
        active={"type": "boolean"},
        tags={"type": "array", "items": TEXT},
        size=fields(["width"], width=NUMBER, height=NUMBER),
        password=TEXT,
        buyer=fields(email=TEXT, city=TEXT),
    )
    price = fields(["base"], cost=NUMBER, base=NUMBER, markup=NUMBER, list=NUMBER)
    tiers = {"type": "array", "items": fields(["from"], **{"from": NUMBER}, value=NUMBER, note=TEXT)}
    paths = {
        f"/{name}s/{{id}}": {
            "parameters": [parameter("id", "path")],
            "get": {"summary": f"Get {name}"},
            "put": {"summary": f"Update {name}", "requestBody": body(schema)},
        }
        for name, schema in (("item", item), ("price", price), ("tier", tiers))
    }
    paths["/refunds"] = {
        "post": {
            "summary": "Create refund",
            "parameters": [parameter("rate", schema=NUMBER), parameter("email"), parameter("pin")],
            "requestBody": body(fields(amount=NUMBER, pin=TEXT)),
        }
    }
    paths["/labels/{id}"] = {
        "parameters": [parameter("id", "path")],
        "put": {"summary": "Set label", "requestBody": body(fields(text=TEXT))},
        "patch": {"summary": "Edit label", "requestBody": body(fields(text=TEXT, colour=TEXT))},
    }
    paths["/labels/{id}/translation"] = {
        "parameters": [parameter("id", "path")],
        "put": {"summary": "Translate label", "requestBody": body(fields(locale=TEXT, text=TEXT))},
    }
    paths["/payments/{id}/refund"] = {
        "parameters": [parameter("id", "path")],
        "post": {"summary": "Refund payment", "requestBody": body(fields(amount=NUMBER, note=TEXT))},
    }
    paths["/reviews"] = {
        "post": {
            "summary": "Add reviews",
            "requestBody": body({"type": "array", "items": fields(text=TEXT, approved={"type": "boolean"})}),
        }
    }
    key = {"type": "apiKey", "in": "header", "name": "X-Shop-Key"}
    return document(paths, security=[{"key": []}], components={"securitySchemes": {"key": key}})


def pairs():
    dependent = {"choose": 2, "among": ["cost", "base", "markup"]}
    return overlay(
        traits("/items/{id}", "get", secret_fields=["password"], personal_fields=["buyer.email"]),
        traits("/items/{id}", "put", risk="write", merge={}),
        traits("/prices/{id}", "put", merge={"creates": True, **dependent}),
        traits("/tiers/{id}", "put", merge={"creates": True, "entry_key": ["from"]}),
        traits("/refunds", "post", secret_fields=["pin"], personal_fields=["email"]),
        traits("/payments/{id}/refund", "post", money={"amount": "units"}),
        traits("/reviews", "post", risk="write", destructive_fields=[{"field": "approved", "harmless": [False]}]),
    )


def held(answer):
    """The request that a call was held as, with the call's text as `told`."""
    assert answer.is_error
    assert "Approval is pending" in answer.text, answer.text
    approval = Approval.objects.get(uid=re.search(r"Request (\S+) waits", answer.text)[1])
    approval.told = answer.text
    return approval


def call_of(approval):
    """The call that carried out a request's only row."""
    return Call.objects.get(uid=approval.rows.get().call_uid)


def ended(approval, *besides):
    """A set's status, once no runner has anything to do for it."""

    def status():
        approval.refresh_from_db()
        return approval.runner is None and approval.status not in ("preparing", "running", *besides) and approval.status

    return eventually(status)


def undo(person, *calls):
    """The outcomes of undoing calls, newest first. A call that cannot be undone has none."""
    sets = [each for each in undo_calls(calls, actor=person) if ended(each)]
    return [row.outcome for each in sets for row in each.rows.all()]


class Shop:
    def __init__(self, upstream):
        self.upstream, upstream.handler = upstream, self.answer
        self.records = copy.deepcopy({"/items/1": ITEM, "/prices/1": PRICE, "/tiers/1": TIERS})
        self.echoes = False  # whether a write answers with the record
        self.before_write = lambda: None  # may return an answer to give instead

    @property
    def item(self):
        return self.records["/items/1"]

    @property
    def price(self):
        return self.records["/prices/1"]

    @property
    def writes(self):
        return [request for request in self.upstream.received if request.method != "GET"]

    def answer(self, request):
        if request.method == "GET":
            return Answer(self.records[request.path]) if request.path in self.records else Answer({}, 404)
        if instead := self.before_write():
            return instead
        record = json.loads(request.body)
        if request.path.startswith("/items"):
            record = _ERASED | record
        elif request.path.startswith("/prices") and (record := _priced(record)) is None:
            return Answer({"error": "Give exactly two of cost, base and markup."}, 400)
        self.records[request.path] = record
        return Answer(record if self.echoes else {"status": "ok"})


def _priced(given):
    cost, base, markup = values = [given.get(name) for name in ("cost", "base", "markup")]
    if values.count(None) != 1:
        return None
    if markup is None:
        markup = round((base / cost - 1) * 100, 2)
    elif base is None:
        base = round(cost * (1 + markup / 100), 4)
    else:
        cost = round(base / (1 + markup / 100), 4)
    return {"cost": cost, "base": base, "markup": markup, "list": given.get("list")}

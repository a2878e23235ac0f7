import json
from urllib.parse import quote, unquote

import pytest
from cryptography.fernet import Fernet
from hypothesis import given
from hypothesis import strategies as st

from common.errors import ArgumentError
from gateway.masking import MASK, Masker, SecretMask, holds_mask, real_arguments
from gateway.masking.tokens import id_from_token, token_for
from specs.compiler.operation import Body, Parameter, Style
from tests.gateway.masking.support import CPF, EMAIL, masked, nested, operation
from tests.support.documents import overlay, traits
from tests.support.upstream import Answer

ACCOUNT = f"{CPF}_CPF"


def taking(route, name, schema=None, **fields):
    """An operation, `METHOD PATH`, whose one argument is in the path, a read's query or a write's body."""
    method, path = route.split()
    if f"{{{name}}}" in path or method == "GET":
        location = "path" if f"{{{name}}}" in path else "query"
        fields["parameters"] = [Parameter(name=name, location=location, style=Style(), argument=name)]
    else:
        fields["body"] = Body(media_type="application/json", kind="json", fields={name: name})
    risk = "read" if method == "GET" else "write"
    return operation(path, risk=risk, schema={"properties": {name: schema or {}}}, **fields)


@pytest.mark.parametrize(
    ("path", "real_id"),
    [
        ("id", ACCOUNT),
        ("id", EMAIL),
        ("orderId", f"{EMAIL}:7"),
        ("customer.id", CPF),
        ("accountId", "12345678900_CNPJ"),
    ],
)
def test_an_id_that_holds_personal_data_becomes_a_token(path, real_id):
    assert masked(nested(path, real_id)) == nested(path, token_for(real_id, 1))


def test_a_marked_id_becomes_a_token_whatever_it_holds():
    shown = masked({"shopperId": "ani77", "number": "12"}, personal_fields=["shopperId", "number"])
    assert shown == {"shopperId": token_for("ani77", 1), "number": MASK}


@given(st.text(min_size=1), st.integers(1, 10**6))
def test_a_token_gives_its_id_back_in_its_own_store_only(real_id, store):
    token = token_for(real_id, store)
    assert (id_from_token(token, store), id_from_token(token, store + 1)) == (real_id, None)
    assert holds_mask({"a": 1, "b": [token]}) == "b"


def test_a_token_lasts_while_its_key_is_listed(settings):
    old, new = settings.ENCRYPTION_KEYS[0], Fernet.generate_key().decode()
    token = token_for(EMAIL, 1)
    settings.ENCRYPTION_KEYS = [new, f" {old}"]
    assert real_arguments({"id": token}, 1) == real_arguments({"id": token_for(EMAIL, 1)}, 1) == {"id": EMAIL}
    settings.ENCRYPTION_KEYS = [new]
    with pytest.raises(ArgumentError, match="Read the record again"):
        real_arguments({"id": token}, 1)


@pytest.mark.parametrize(
    "damage", [lambda t: t[:20] + t[21:], lambda t: t[:-1], lambda t: "[MASKED:]", lambda t: t * 2]
)
def test_a_damaged_token_is_refused(damage):
    with pytest.raises(ArgumentError, match=r"^id: "):
        real_arguments({"id": damage(token_for(EMAIL, 1))}, 1)


@pytest.mark.parametrize(
    ("route", "path", "real_id"),
    [
        ("GET /things/{id}", "id", EMAIL),
        ("PUT /customers/{id}/notes", "id", CPF),
        ("GET /customers/{customer}", "customer", CPF),
        ("GET /subscriptions/{email}", "email", EMAIL),
        ("GET /invoices", "creditAccountId", ACCOUNT),
        ("GET /invoices", "starting_after", EMAIL),
        ("POST /orders", "customer_id", CPF),
        ("POST /orders", "buyer.id", CPF),
        ("PATCH /documents", "id", EMAIL),
    ],
)
def test_a_token_is_taken_as_an_id(route, path, real_id):
    call = taking(route, path.partition(".")[0])
    assert real_arguments(nested(path, token_for(real_id, 1)), 1, call) == nested(path, real_id)
    assert real_arguments(nested(path, [token_for(real_id, 1)]), 1, call) == nested(path, [real_id])


@pytest.mark.parametrize(
    ("route", "name", "real_id", "options"),
    [
        ("POST /products", "description", EMAIL, {}),
        ("POST /products", "id", EMAIL, {}),
        ("POST /products", "LinkId", EMAIL, {}),
        ("POST /coupons", "code", EMAIL, {}),
        ("POST /messages", "email", EMAIL, {}),
        ("GET /search", "q", EMAIL, {}),
        ("GET /search/{words}", "words", EMAIL, {}),
        ("GET /things", "_select", EMAIL, {}),
        ("PUT /things/{id}", "id", CPF, {}),
        ("POST /orders", "customerId", "ani77", {}),
        ("POST /orders", "customerId", CPF, {"schema": {"anyOf": [{"type": "integer"}, {"type": "null"}]}}),
        ("POST /orders", "customerId", EMAIL, {"public_fields": ["customerId"]}),
    ],
)
def test_a_token_is_refused_where_its_id_could_be_read_back(route, name, real_id, options):
    with pytest.raises(ArgumentError, match=f"^{name}: holds a hidden id") as error:
        real_arguments({name: token_for(real_id, 1)}, 1, taking(route, name, **options))
    assert real_id not in str(error.value)


def test_a_token_is_refused_as_a_key_or_inside_a_text():
    token = token_for(EMAIL, 1)
    for value in ({token: 1}, f"a{token}", json.dumps([token])):
        with pytest.raises(ArgumentError, match="holds a hidden id"):
            real_arguments({"customerId": value}, 1)


def test_a_reply_that_repeats_a_calls_hidden_id_shows_its_token():
    real_id, call = "ani/77", taking("GET /cards/{ownerId}", "ownerId", personal_fields=["ownerId"])
    token = token_for(real_id, 1)
    arguments = real_arguments({"ownerId": token}, 1, call)
    masker = Masker(1, SecretMask([]), (call,), True, arguments)
    reply = {"ownerId": real_id, "error": "No ANI/77 here", real_id: "ani/778"}
    assert masker.value(reply, []) == {"ownerId": token, "error": f"No {token} here", token: "ani/778"}
    assert masker.text(f"/cards/{quote(real_id, safe='')}", []) == f"/cards/{token}"


@pytest.mark.parametrize("real_id", [ACCOUNT, EMAIL])
def test_an_agent_uses_a_hidden_id_without_seeing_it(world, upstream, agent, real_id):
    world.add_store("bolt")
    upstream.answer(Answer([{"id": real_id, "limit": 4200}]), Answer({"error": f"No item {real_id}"}, 404))
    listed = agent.call("shop_list_items")
    token = listed.json[0]["id"]
    world.stop()
    agent = world.agent()

    results = [
        listed,
        agent.call("shop_get_item", id=token),
        agent.call("shop_update_item", id=token, name="Mug", _preview=True),
        agent.call("shop_update_item", id=token, name="Mug", price=token),
        agent.call("shop_update_item", id=1, name=token),
        agent.call("shop_list_items", q=token),
        world.agent("bolt").call("shop_get_item", id=token),
    ]

    assert [unquote(request.path) for request in upstream.received] == ["/items", f"/items/{real_id}"]
    assert [result.text for result in results if real_id[:8] in result.text] == []
    assert "as an id argument" in listed.text and "not one of this store's" in results[-1].text


def test_an_api_with_no_pack_is_masked_and_its_overlay_exempts_a_field(world, upstream):
    world.add_api(overlay=overlay(traits("/items", "get", public_fields=["helpDesk"])))
    world.add_store()
    reply = {"produto": {"nome": "Caneca"}, "cliente": {"id": 7, "nome": "Ana"}, "obs": EMAIL, "helpDesk": EMAIL}
    upstream.answer(Answer(reply))
    agent = world.agent()
    assert agent.call("shop_list_items").json == reply | {"cliente": {"id": 7, "nome": MASK}, "obs": MASK}
    world.change_store(personal_data="show")
    assert agent.call("shop_list_items").json == reply


def test_a_marked_id_is_not_shown_by_an_error_or_a_preview(world, upstream):
    marked = [("/items", "get"), ("/items/{id}", "get"), ("/items/{id}", "put")]
    world.add_api(overlay=overlay(*(traits(*route, personal_fields=["id"]) for route in marked)))
    world.add_store()
    agent = world.agent()
    upstream.answer(Answer([{"id": "ani77"}]), Answer({"error": "No item ani77"}, 404))
    token = agent.call("shop_list_items").json[0]["id"]

    assert f"No item {token}" in agent.call("shop_get_item", id=token).text
    assert upstream.received[-1].path == "/items/ani77"
    preview = agent.call("shop_update_item", id=token, name="Mug", _preview=True)
    assert preview.json["request"]["url"].endswith("/items/MASKED")

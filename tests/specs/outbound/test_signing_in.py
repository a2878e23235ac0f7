import base64
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.documents import document
from tests.support.upstream import Answer


def oauth(token_url):
    return {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": token_url, "scopes": {}}}}


SCHEMES = {
    "header": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "query": {"type": "apiKey", "in": "query", "name": "api_key"},
    "cookie": {"type": "apiKey", "in": "cookie", "name": "sid"},
    "basic": {"type": "http", "scheme": "basic"},
    "bearer": {"type": "http", "scheme": "bearer"},
    "oauth": oauth("https://id.example.test/token"),
}
CLIENT = {"client_id": "client", "client_secret": "a+b/c=secret"}


def basic(text):
    return f"Basic {base64.b64encode(text.encode()).decode()}"


@pytest.fixture
def connect(world):
    def connect(security, credentials, **api):
        paths = {"/items": {"get": {"summary": "List items"}, "post": {"summary": "Add item"}}}
        world.add_api(document=document(paths, security=security, components={"securitySchemes": SCHEMES}), **api)
        world.add_store(connection={"credentials": credentials})
        return world.agent()

    return connect


class Issuer:
    """Hands out numbered tokens, and echoes the one that a call presents."""

    def __init__(self, upstream, seconds=3600):
        self.numbers, self.refused, self.seconds, self.asked = itertools.count(1), set(), seconds, []
        upstream.handler = self

    def __call__(self, request):
        if request.path == "/token":
            self.asked.append(request)
            return Answer({"access_token": f"token-{next(self.numbers)}", "expires_in": self.seconds})
        token = request.headers["authorization"].removeprefix("Bearer ")
        return Answer({"token": token, "number": int(token[6:])}, 401 if token in self.refused else 200)


@pytest.mark.parametrize(
    ("scheme", "value", "place", "sent"),
    [
        ("header", " k-123456\n", "x-key", "k-123456"),
        ("query", "a&b=c/d e", "?", "api_key=a%26b%3Dc%2Fd%20e"),
        ("cookie", "abc=; x=1", "cookie", "sid=abc=%3B%20x=1"),
        ("basic", {"username": "ana", "password": "sé:nha"}, "authorization", basic("ana:sé:nha")),
        ("basic", "the-key:", "authorization", basic("the-key:")),
        ("bearer", "Bearer pasted-1", "authorization", "Bearer pasted-1"),
        ("oauth", "pasted-2", "authorization", "Bearer pasted-2"),
    ],
)
def test_each_kind_of_credential_is_sent_and_its_echo_masked(connect, upstream, scheme, value, place, sent):
    upstream.handler = lambda request: Answer([request.raw_query if place == "?" else request.headers[place]])
    (echo,) = connect([{scheme: []}], {scheme: value}).call("shop_list_items").json
    (request,) = upstream.received
    assert (request.raw_query if place == "?" else request.headers[place]) == sent
    assert echo.endswith("[MASKED]")


def test_the_first_complete_alternative_is_sent_alone(connect, upstream):
    security = [{}, {"basic": [], "query": []}, {"header": [], "cookie": []}, {"bearer": []}]
    connect(security, dict.fromkeys(["query", "header", "cookie", "bearer"], "value")).call("shop_list_items")
    (request,) = upstream.received
    assert (request.headers["x-key"], request.headers["cookie"]) == ("value", "sid=value")
    assert (request.raw_query, request.headers["authorization"]) == ("", None)


def test_half_of_a_combination_offers_nothing(connect):
    assert connect([{"header": [], "query": []}], {"header": "value"}).tools() == {}


def test_an_unapproved_issuer_gives_way_to_the_next_alternative(world, connect, upstream):
    agent = connect([{"oauth": []}, {"header": []}], {"oauth": CLIENT}, hosts=["shop.example.test"])
    assert "host not approved: id.example.test" in world.apply({"tenants": {"acme": {}}})[-1]
    world.add_store(connection={"credentials": {"header": "value"}})
    agent.call("shop_list_items")
    assert [request.headers["x-key"] for request in upstream.received] == ["value"]


def test_a_custom_header_is_sent_where_the_document_asks_for_nothing(connect, upstream):
    connect([], {"header:Authorization": "Token abcdef"}).call("shop_list_items")
    assert upstream.received[0].headers["authorization"] == "Token abcdef"


def test_calls_share_one_token_and_stores_do_not(world, connect, upstream):
    issuer, agent = Issuer(upstream), connect([{"oauth": ["read"]}], {"oauth": CLIENT})
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: agent.call("shop_list_items").json, range(4)))
    assert replies == [{"token": "[MASKED]", "number": 1}] * 4
    (asked,) = issuer.asked
    assert asked.body == b"grant_type=client_credentials&scope=read"
    assert asked.headers["authorization"] == basic("client:a%2Bb%2Fc%3Dsecret")
    assert asked.headers["x-forwarded-host"] == "id.example.test"
    world.add_store("beta", connection={"credentials": {"oauth": CLIENT}})
    assert world.agent("beta").call("shop_list_items").json["number"] == 2
    world.change_store(name="Renamed")
    assert agent.call("shop_list_items").json["number"] == 1
    world.add_store(connection={"credentials": {"oauth": CLIENT | {"client_secret": "another"}}})
    assert agent.call("shop_list_items").json["number"] == 3


def test_a_refused_token_is_renewed_once(connect, upstream):
    issuer, agent = Issuer(upstream), connect([{"oauth": []}], {"oauth": CLIENT})
    issuer.refused = {"token-1"}
    assert agent.call("shop_add_item").json["number"] == 2
    issuer.refused = {"token-2", "token-3", "token-4"}
    assert "not accepted" in agent.call("shop_add_item").text
    assert len(issuer.asked) == 3


def test_an_expired_token_is_not_used(connect, upstream):
    Issuer(upstream, seconds=0)
    agent = connect([{"oauth": []}], {"oauth": CLIENT})
    assert [agent.call("shop_list_items").json["number"] for _ in range(2)] == [1, 2]


def test_a_rejected_client_stops_the_call(connect, upstream):
    upstream.answer(Answer({"error": CLIENT["client_secret"]}, 401))
    result = connect([{"oauth": []}], {"oauth": CLIENT}).call("shop_add_item")
    assert result.text.startswith("Nothing was sent") and CLIENT["client_secret"] not in result.text
    assert [request.path for request in upstream.received] == ["/token", "/token"]
    assert b"client_id=client" in upstream.received[1].body


def test_a_pack_trades_the_key_pair_for_a_token(world, upstream):
    paths = {
        "/api/a": {"get": {"summary": "By token", "security": [{"VtexIdclientAutCookie": []}]}},
        "/api/b": {"get": {"summary": "By pair", "security": [{"appKey": [], "appToken": []}]}},
    }
    servers = [{"url": "https://{accountName}.vtexcommercestable.com.br"}]
    source = world.write("VTEX - Sample API.json", document(paths, servers=servers))
    world.apply({"apis": {"vtex": {"pack": "vtex", "source": str(source)}}})
    credentials = {"appKey": "the-key", "appToken": "the-token"}
    world.add_store(api="vtex", connection={"variables": {"accountName": "acme"}, "credentials": credentials})
    agent = world.agent()

    upstream.answer(Answer({"authStatus": "WrongCredentials", "token": "no"}))
    assert "rejected" in agent.call("vtex_by_token").text
    upstream.received.clear()
    upstream.answer(Answer({"authStatus": "Success", "token": "issued", "expires": time.time() + 999}), Answer())
    for tool in ("vtex_by_token", "vtex_by_token", "vtex_by_pair"):
        assert not agent.call(tool).is_error

    login, first, second, pair = upstream.received
    assert (login.path, login.raw_query) == ("/api/vtexid/apptoken/login", "an=acme")
    assert login.json == {"appkey": "the-key", "apptoken": "the-token"}
    assert first.headers["VtexIdclientAutCookie"] == second.headers["VtexIdclientAutCookie"] == "issued"
    assert (first.headers["X-VTEX-API-AppToken"], pair.headers["X-VTEX-API-AppToken"]) == (None, "the-token")
    assert {each.headers["x-forwarded-host"] for each in upstream.received} == {"acme.vtexcommercestable.com.br"}


def test_a_token_in_use_stays_masked_however_many_others_are_issued(world, upstream):
    Issuer(upstream)
    paths = {f"/{n}": {"get": {"summary": f"Read {n}", "security": [{"oauth": [f"scope{n}"]}]}} for n in range(23)}
    world.add_api(document=document(paths, components={"securitySchemes": SCHEMES}))
    world.add_store(connection={"credentials": {"oauth": CLIENT}})
    agent = world.agent()
    for n in range(23):
        agent.call(f"shop_read_{n}")
    assert agent.call("shop_read_0").json == {"token": "[MASKED]", "number": 1}

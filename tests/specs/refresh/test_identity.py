import pytest

from common.audit import COMMAND_LINE
from specs.catalog.overrides import override_tool
from specs.models import Tool
from tests.specs.refresh.support import archive, held, serving
from tests.support import documents
from tests.support.documents import document, parameter
from tests.support.upstream import Answer


def test_a_tool_keeps_its_name_and_overrides_when_its_words_change(shop):
    override_tool(Tool.objects.get(name="shop_list_items"), {"title": "Our catalogue"}, actor=COMMAND_LINE)
    names = serving().keys()
    shop.paths["/items"]["get"] |= {"summary": "Browse", "operationId": "browse", "description": "Browses goods."}

    shop.refresh()

    assert (serving().keys(), held()) == (names, {})
    assert serving()["shop_list_items"].title == "Our catalogue"
    assert "Browses goods." in serving()["shop_list_items"].description


def test_names_stay_with_their_routes_when_summaries_are_swapped(shop):
    item = shop.paths["/items/{id}"]
    item["get"]["summary"], item["delete"]["summary"] = "Delete item", "Get item"

    shop.refresh()

    assert serving()["shop_get_item"].route.method == "GET"


def test_a_renamed_file_and_a_move_between_files_go_live(source):
    whole = source.document
    source.document = archive({"old.json": whole})
    source.add()
    names = serving().keys()
    money = whole | {"paths": {"/refunds": whole["paths"].pop("/refunds")}}
    source.document = archive({"items.json": whole, "money.json": money})

    source.refresh()

    assert (serving().keys(), held()) == (names, {})
    assert serving()["shop_create_refund"].route.document == "money.json"


def service(name, summary, description=""):
    get = {"summary": summary, "description": description, "parameters": [parameter(name)]}
    return document({"/search": {"get": get}}, servers=[{"url": f"https://shop.example.test/{name}"}])


def test_operations_that_share_a_route_keep_their_own_names_when_both_files_are_renamed(source):
    books, films = service("books", "Find books"), service("films", "Find films")
    source.document = archive({"a.json": books, "b.json": films})
    source.add()
    source.document = archive({"z.json": books, "y.json": films})

    source.refresh()

    assert {name: op.route.document for name, op in serving().items()} == {
        "shop_find_books": "z.json",
        "shop_find_films": "y.json",
    }


def test_another_service_with_the_same_route_does_not_inherit_a_name(source):
    books = service("books", "Find books", "By author.")
    books["paths"]["/authors"] = {"get": {"summary": "List authors"}}
    source.document = archive({"books.json": books})
    source.add()
    del books["paths"]["/search"]
    source.document = archive({"books.json": books, "staff.json": service("staff", "Look up salaries", "Payroll.")})

    source.refresh()

    assert held() == {"shop_find_books": {"removed"}, "shop_look_up_salaries": {"added"}}


def test_a_renamed_path_parameter_waits_as_a_renamed_argument(shop, world, upstream):
    world.add_store()
    agent = world.agent()
    shop.move("/items/{id}", "/items/{sku}")
    shop.paths["/items/{sku}"]["parameters"] = [parameter("sku", "path")]

    shop.refresh()
    assert held() == {f"shop_{verb}_item": {"renamed"} for verb in ("get", "update", "delete")}
    assert not agent.call("shop_get_item", id="1").is_error
    shop.decide()

    assert not agent.call("shop_get_item", sku="2").is_error
    assert [request.path for request in upstream.received] == ["/items/1", "/items/2"]


def test_a_move_is_one_change_and_selectors_follow_it(shop, world):
    world.add_store(disable=["shop:POST /refunds"])
    world.add_store("bolt", enable=["shop:POST /refunds"])
    acme, bolt = world.agent(), world.agent("bolt")
    shop.move("/refunds", "/v2/payments/refunds")

    shop.refresh()
    assert held() == {"shop_create_refund": {"path"}}
    shop.decide()

    assert "shop_create_refund" not in acme.tools()
    assert bolt.tools()["shop_create_refund"]["_meta"]["portaria/operation"]["path"] == "/v2/payments/refunds"


def test_a_path_that_only_gains_a_version_is_a_move_even_in_new_words(shop):
    shop.move("/refunds", "/v2/refunds")
    shop.paths["/v2/refunds"]["post"]["summary"] = "Give money back"

    shop.refresh()

    assert held() == {"shop_create_refund": {"path", "wording"}}


def test_an_overlays_restriction_and_masks_follow_a_move(source, world, upstream):
    action = documents.traits("/refunds", "post", restricted=True, secret_fields=["pin"])
    source.add(overlay=str(world.write("overlay.json", documents.overlay(action))))
    world.add_store()
    world.add_store("bolt", enable=["shop_create_refund"])
    upstream.answer(Answer({"pin": "planted-pin"}))
    source.move("/refunds", "/v2/refunds")
    source.refresh()
    source.decide()
    source.paths["/v2/refunds"]["post"]["summary"] = "Refund"

    source.refresh()

    assert serving()["shop_create_refund"].title == "Refund"
    assert "shop_create_refund" not in world.agent().tools()
    outcome = world.agent("bolt").call("shop_create_refund")
    assert "pin" in outcome.json and "planted-pin" not in outcome.text


def test_an_overlays_destructive_fields_follow_a_move(source, world):
    action = documents.traits("/refunds", "post", risk="write", destructive_fields=["amount"])
    source.add(overlay=str(world.write("overlay.json", documents.overlay(action))))
    source.move("/refunds", "/v2/refunds")
    source.refresh()
    source.decide()
    source.paths["/v2/refunds"]["post"]["summary"] = "Refund"

    source.refresh()

    assert [each.field for each in serving()["shop_create_refund"].destructive_fields] == ["amount"]


def test_a_packs_rules_follow_a_move(source, use_pack):
    use_pack(rules=[{"match": "POST /refunds", "restricted": True, "personal_fields": ["email"]}])
    source.add(pack="sample")
    source.move("/refunds", "/v2/refunds")

    source.refresh()
    assert held() == {"shop_create_refund": {"path"}}
    source.decide()

    refund = serving()["shop_create_refund"]
    assert (refund.path, refund.restricted, refund.personal_fields) == ("/v2/refunds", True, ("email",))


def test_a_retired_name_goes_to_no_other_operation_but_comes_back_with_its_own(shop):
    refunds = shop.paths.pop("/refunds")
    shop.refresh()
    shop.decide()
    shop.paths["/gift-cards/credits"] = {"put": {"summary": "Create refund"}}
    shop.refresh()
    shop.decide()
    assert len(serving()) == 5 and "shop_create_refund" not in serving()

    shop.paths["/refunds"] = refunds
    shop.refresh()

    assert held() == {"shop_create_refund": {"added"}}


@pytest.mark.parametrize("rejected", [False, True])
def test_a_tool_stays_at_its_route_when_that_returns_beside_a_proposed_move(shop, rejected):
    shop.move("/refunds", "/v2/refunds")
    shop.refresh()
    if rejected:
        shop.decide(accept=False)
    shop.paths["/refunds"] = shop.paths["/v2/refunds"]

    shop.refresh()

    assert list(held().values()) == [{"added"}]
    shop.decide()
    assert serving()["shop_create_refund"].path == "/refunds"


def test_a_tool_keeps_its_name_when_it_is_copied_to_another_file_and_later_leaves_the_first(source):
    whole = source.document
    money = whole | {"paths": {"/refunds": whole["paths"]["/refunds"]}}
    source.document = archive({"items.json": whole})
    source.add()
    source.document = archive({"items.json": whole, "money.json": money})
    source.refresh()
    del whole["paths"]["/refunds"]
    source.document = archive({"items.json": whole, "money.json": money})

    source.refresh()

    assert held() == {}
    assert serving()["shop_create_refund"].route.document == "money.json"


def test_files_of_one_name_in_two_folders_do_not_trade_tools(source):
    def versions(first, second):
        old, new = service("v1", first), service("v2", second)
        for each in (old, new):
            del each["paths"]["/search"]["get"]["parameters"]
        return archive({"v1/openapi.json": old, "v2/openapi.json": new})

    source.document = versions("Search", "Search beta")
    source.add()
    source.document = versions("Legacy search", "Search")

    source.refresh()

    assert held() == {}
    assert serving()["shop_search"].server.url.endswith("/v1")


@pytest.mark.parametrize(
    ("method", "summary", "kinds"),
    [("delete", "Delete cart by its id", {"removed"}), ("post", "Get cart by id", {"method", "risk", "wording"})],
)
def test_another_method_is_a_move_only_for_the_same_action(source, method, summary, kinds):
    cart = source.paths["/carts/{id}"] = {"get": {"summary": "Get cart by its id"}}
    source.add()
    cart[method] = cart.pop("get") | {"summary": summary}

    source.refresh()

    assert held()["shop_get_cart_by_its_id"] == kinds


def test_another_method_keeps_a_packs_restrictions_but_not_its_trust(source, use_pack):
    rule = {"match": "POST /refunds", "risk": "read", "personal_fields": ["email"]}
    use_pack(rules=[rule], toolsets={"reads": {"title": "Reads", "tools": ["POST /refunds"]}})
    source.add(pack="sample")
    source.paths["/refunds"] = {"delete": source.paths["/refunds"]["post"]}

    source.refresh()
    assert held() == {"shop_create_refund": {"method", "risk", "sets"}}
    source.decide()

    refund = serving()["shop_create_refund"]
    assert (refund.risk, refund.sets, refund.personal_fields) == ("destructive", (), ("email",))


def test_a_moved_tool_that_was_retired_comes_back_with_its_overlays_restriction_and_masks(source, world):
    action = documents.traits("/refunds", "post", restricted=True, secret_fields=["pin"])
    source.add(overlay=str(world.write("overlay.json", documents.overlay(action))))
    refunds = source.paths.pop("/refunds")
    others = source.paths

    for moved in ({"/v2/refunds": refunds}, {}, {"/v2/refunds": refunds}):
        source.document["paths"] = others | moved
        source.refresh()
        source.decide()

    refund = serving()["shop_create_refund"]
    assert (refund.restricted, refund.secret_fields) == (True, ("pin",))

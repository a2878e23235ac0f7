"""The VTEX pack's recipes, through the real sandbox, against a small stand-in for a store."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from gateway.models import Call, Outcome
from specs.compiler.packs import load_pack
from specs.compiler.routes import PLACEHOLDER
from tenants.models import ToolSet
from tests.support.documents import TEXT, document, parameter
from tests.support.upstream import Answer

ZONE = ZoneInfo("America/Santiago")  # its clocks change at midnight
DAY = datetime.now(ZONE).date() - timedelta(days=3)
NOON = datetime.combine(DAY, time(12), ZONE)
ORDERS, IDS = "/api/oms/pvt/orders", "/api/catalog_system/pvt/products/GetProductAndSkuIds"
PRODUCT, SKU = "/api/catalog/pvt/product/{productId}", "/api/catalog/pvt/stockkeepingunit/{skuId}"
DETAILS, IMAGES = "/api/catalog_system/pvt/sku/stockkeepingunitbyid/{skuId}", f"{SKU}/file"
LINKS, CHANNELS = f"{PRODUCT}/salespolicy", "/api/catalog_system/pvt/saleschannel/list"
PRICE, STOCK = "/pricing/prices/{itemId}", "/api/logistics/pvt/inventory/skus/{skuId}"
WAREHOUSES, DOCKS = (f"/api/logistics/pvt/configuration/{name}" for name in ("warehouses", "docks"))
RECIPES = {"sales_report", "stuck_orders", "diagnose_sku", "catalog_gaps"}


def description():
    queries = {ORDERS: ["f_creationDate", "f_status", "page", "per_page"], IDS: ["_from", "_to"]}
    others = [f"{ORDERS}/{{orderId}}", PRODUCT, SKU, DETAILS, IMAGES, LINKS, CHANNELS, PRICE, STOCK, WAREHOUSES, DOCKS]
    paths = {}
    for path in [*queries, *others]:
        parameters = [parameter(name, "path") for name in PLACEHOLDER.findall(path)]
        for name in queries.get(path, ()):
            parameters.append({"name": name, "in": "query", "schema": TEXT if "f_" in name else {"type": "integer"}})
        paths[path] = {"get": {"summary": path, "parameters": parameters}}
    return document(paths, servers=[{"url": "https://api.vtex.com"}])


def at(route, number):
    return PLACEHOLDER.sub(str(number), route)


def written(moment):
    return moment and moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%f0+00:00")


def balance(warehouse="main", total=5, reserved=0, unlimited=False):
    counts = {"totalQuantity": total, "reservedQuantity": reserved, "hasUnlimitedQuantity": unlimited}
    return {"balance": [{"warehouseId": warehouse, **counts}]}


class Vtex:
    def __init__(self, upstream):
        self.orders, self.products, self.failing, upstream.handler = [], {}, set(), self.answer
        self.records = {
            CHANNELS: [{"Id": 1, "IsActive": True}, {"Id": 2, "IsActive": True}, {"Id": 3, "IsActive": False}],
            WAREHOUSES: [
                {"id": name, "isActive": True, "warehouseDocks": [{"dockId": name}]} for name in ("main", "b2b")
            ],
            DOCKS: [
                {"id": name, "isActive": True, "salesChannels": [policy], "freightTableIds": ["post"]}
                for name, policy in (("main", "1"), ("b2b", "2"))
            ],
        }

    def order(self, status="invoiced", cents=1000, placed=NOON, paid=None, items=(("1", 1),), price=500, **fields):
        order = f"{len(self.orders) + 1}-01"
        row = {"orderId": order, "status": status, "totalValue": cents, "currencyCode": "BRL", "paymentNames": "Pix"}
        self.orders.append(row | {"creationDate": written(placed), "authorizedDate": written(paid)} | fields)
        line = {"name": "Camisa de algodão " * 9, "sellingPrice": price}
        lines = [line | {"id": sku, "quantity": quantity} for sku, quantity in items]
        self.records[f"{ORDERS}/{order}"] = {"items": lines}
        return order

    def product(self, number, text="Cotton.", images=(True,)):
        """Adds a product with a SKU for each of `images`. Those of product 7 are 70, 71 and so on."""
        self.products[number] = [number * 10 + n for n in range(len(images))]
        self.records[at(PRODUCT, number)] = {"Name": "Shirt", "Description": text, "IsActive": True, "IsVisible": True}
        self.records[at(LINKS, number)] = [{"StoreId": 1}]
        for sku, has_image in zip(self.products[number], images, strict=True):
            files = [{"Id": 1}] if has_image else None
            self.records |= {
                at(SKU, sku): {"ProductId": number, "Name": "M", "IsActive": has_image},
                at(DETAILS, sku): {"ProductDescription": text, "Images": files or [], "IsBrandActive": True},
                at(IMAGES, sku): files,
                at(PRICE, sku): {"basePrice": 99.9, "fixedPrices": []},
                at(STOCK, sku): balance(),
            }

    def answer(self, request):
        query = dict(request.query)
        if {request.path, f"page={query.get('page')}"} & self.failing:
            return Answer({}, 400)
        if request.path == ORDERS:
            return self.listing(query)
        if request.path == IDS:
            page = list(self.products.items())[int(query["_from"]) - 1 : int(query["_to"])]
            return Answer({"data": dict(page), "range": {"total": len(self.products)}})
        found = self.records.get(request.path)
        return Answer({}, 404) if found is None else Answer(found)

    def listing(self, query):
        ends = re.fullmatch(r"creationDate:\[(\S+) TO (\S+)]", query["f_creationDate"]).groups()
        since, until = (written(datetime.fromisoformat(end)) for end in ends)
        rows = [row for row in self.orders if since <= row["creationDate"] <= until]
        if "f_status" in query:
            rows = [row for row in rows if row["status"] in query["f_status"].split(",")]
        page, size = int(query.get("page", 1)), int(query.get("per_page", 15))
        listed = {"list": rows[(page - 1) * size : page * size], "paging": {"total": len(rows)}}
        return Answer({}, 400) if page > 30 else Answer(listed)


def open_store(world, api="vtex", **settings):
    world.add_api(api, description(), pack="vtex")
    settings = {"time_zone": ZONE.key, "currency": "BRL", "quota": {"per_minute": 100_000}} | settings
    world.add_store(api=api, connection={"variables": {"accountName": "acme"}}, **settings)
    return Vtex(world.upstream)


@pytest.fixture
def shop(world, unscoped):
    return open_store(world)


@pytest.fixture
def agent(world, shop):
    return world.agent()


def sales(agent, day=DAY, **arguments):
    return agent.call("vtex_sales_report", **{"start": str(day), "end": str(day)} | arguments)


def test_sales_count_paid_orders_and_say_what_is_left_out(agent, shop):
    shop.order("invoiced", 12990, items=[("1", 1), ("2", 3)])
    shop.order("window-to-cancel", 1001, paymentNames="Visa, Vale")
    shop.order("handling", 2002, paymentNames="Vale,Visa")
    shop.order("invoiced", 500, currencyCode="USD", items=[("3", 1)])
    for status in ("canceled", "cancel", "cancellation-requested", "payment-pending", "replaced", "brand-new"):
        shop.order(status, 700, items=[("9", 50)])

    result = sales(agent)

    report = result.json
    assert (report["orders"], report["revenue"], report["average_ticket"]) == (3, 159.93, 53.31)
    assert report["other_currencies"] == {"USD": {"orders": 1, "revenue": 5}}
    assert report["payment_methods"] == {
        "Pix": {"orders": 1, "revenue": 129.9},
        "Vale + Visa": {"orders": 2, "revenue": 30.03},
    }
    assert [(each["sku"], each["units"]) for each in report["best_sellers"]] == [("1", 3), ("2", 3), ("3", 1)]
    assert {kind: each["value"]["BRL"] for kind, each in report["left_out"].items()} == {
        "cancelled": 7, "being_cancelled": 14, "unpaid": 7, "replaced": 7, "unknown_status": 7
    }  # fmt: skip
    assert "brand-new" in result.text
    assert len(result.blocks) == 1


def test_best_sellers_are_ranked_by_units_or_by_revenue_in_one_currency(agent, shop):
    shop.order(items=[("socks", 5)], price=990)
    shop.order(items=[("coat", 1)], price=30_000)
    shop.order(items=[("coat", 2)], price=25_050)
    shop.order(items=[("socks", 1)], price=900_000, currencyCode="CLP")

    def ranked(**arguments):
        best = sales(agent, **arguments).json["best_sellers"]
        return [(each["sku"], each["units"], each["revenue"]) for each in best]

    assert ranked() == [("socks", 6, 49.5), ("coat", 3, 801)]
    assert ranked(rank_by="revenue", best_sellers=1) == [("coat", 3, 801)]
    shop.order(price=None)
    assert "without its items or their prices" in sales(agent).json["caveats"][-1]


def test_a_search_result_gives_the_defaults_of_a_recipe(agent, world):
    world.change_store(listing="search")

    [found] = agent.call("search_tools", query="stuck orders", limit=1).json["tools"]

    assert found["arguments"]["hours"].startswith("number, default 24: ")


def test_a_report_with_many_methods_and_long_names_is_under_2_kb(agent, shop):
    for n in range(30):
        shop.order(cents=123_456_789, paymentNames=f"Cartão da loja {n}", items=[(f"31011845{n}", 1000)])
    for status in ("canceled", "cancel", "payment-pending"):
        shop.order(status, 123_456_789)

    result = sales(agent)

    assert len(result.text.encode()) < 2000
    assert sum(each["orders"] for each in result.json["payment_methods"].values()) == 30


def test_a_day_is_the_stores_own_when_its_clocks_change(agent, shop):
    def offset(day):
        return datetime.combine(day, time(12), ZONE).utcoffset()

    days = [DAY - timedelta(days=n) for n in range(366)]
    changes = [day for day in days if offset(day) != offset(day - timedelta(days=1))][:2]
    assert len(changes) == 2
    for change in changes:
        start = datetime.combine(change - timedelta(days=2), time(), UTC)
        moments = [start + timedelta(hours=n, milliseconds=ms) for n in range(96) for ms in (-1, 0)]
        for moment in moments:
            shop.order(placed=moment)
        for day in (change - timedelta(days=1), change):
            expected = sum(moment.astimezone(ZONE).date() == day for moment in moments)
            assert sales(agent, day, best_sellers=0).json["orders"] == expected


def test_totals_are_whole_past_the_lists_cap_and_cost_no_call_for_each_order(agent, shop, upstream):
    for n in range(10_050):
        shop.order(placed=NOON + timedelta(seconds=10 * n))

    report = sales(agent, end=str(DAY + timedelta(days=1)), best_sellers=0).json

    assert (report["orders"], report["revenue"], "best_sellers" in report) == (10_050, 100_500, False)
    assert len(upstream.received) < 125


@pytest.mark.parametrize(("calls", "per_minute"), [(20, 100_000), (20_000, 4)])
def test_a_period_too_long_to_rank_still_has_its_totals(world, settings, unscoped, calls, per_minute):
    settings.LIMITS = replace(settings.LIMITS, script_calls=calls)
    shop = open_store(world, quota={"per_minute": per_minute})
    for _ in range(90):
        shop.order()

    report = sales(world.agent()).json

    assert (report["orders"], "best_sellers" in report, len(world.upstream.received)) == (90, False, 2)
    assert "90 orders are too many" in report["caveats"][0]


def test_a_failed_call_gives_no_figure_that_passes_for_whole(agent, shop):
    orders = [shop.order() for _ in range(110)]

    shop.failing = {f"{ORDERS}/{orders[0]}"}
    assert sales(agent).json["caveats"] == ["best_sellers is not whole: 1 of 110 orders could not be read."]
    shop.failing = {f"{ORDERS}/{order}" for order in orders[:20]}
    report = sales(agent).json
    assert (report["orders"], "best_sellers" in report) == (110, False)
    shop.failing = {"page=2"}
    result = sales(agent)
    assert (result.is_error, "not whole" in result.text, "await" in result.text) == (True, True, False)


def test_a_period_that_vtex_cannot_list_whole_says_so(agent):
    report = sales(agent, start="0001-01-01", end="9999-12-31").json

    assert (report["orders"], [each.split(":")[0] for each in report["caveats"]]) == (0, ["Not whole", "Not final"])


def test_a_bad_argument_gets_a_plain_message(agent, world, upstream):
    for tool, arguments, words in [
        ("sales_report", {"start": str(DAY), "end": str(DAY - timedelta(days=1))}, "is before the start"),
        ("sales_report", {"start": "2026-02-30", "end": str(DAY)}, "start: 2026-02-30 is not a day"),
        ("sales_report", {"start": str(date.max), "end": str(date.max)}, "has not come yet"),
        ("sales_report", {"start": "2001-01-01", "end": "2001-01-01"}, "last two years"),
        ("sales_report", {"start": str(DAY), "end": str(DAY), "rank_by": "margin"}, "give units or revenue"),
        ("stuck_orders", {"hours": -1}, "hours: give a number from 0"),
        ("diagnose_sku", {"skuId": 0}, "skuId: "),
        ("catalog_gaps", {"most": -1}, "most: "),
    ]:
        lead, message = agent.call(f"vtex_{tool}", **arguments).text.splitlines()
        assert (lead, words in message) == ("Invalid arguments.", True)
    world.settle()
    assert (set(Call.objects.values_list("outcome", flat=True)), upstream.received) == ({Outcome.INVALID}, [])


def test_a_paid_order_is_stuck_from_its_payment(agent, shop):
    def ago(hours):
        return datetime.now(UTC) - timedelta(hours=hours)

    shop.order("ready-for-handling", placed=ago(90), paid=ago(30))
    oldest = shop.order("ready-for-handling", placed=ago(60), paid=ago(50), workflowInErrorState=True)
    shop.order("ready-for-handling", placed=ago(90), paid=ago(2))
    shop.order("payment-pending", placed=ago(2))
    for status in ("payment-pending", "cancellation-requested", "invoiced", "canceled"):
        shop.order(status, placed=ago(40))

    report = agent.call("vtex_stuck_orders", hours=24, most=1).json

    assert [report[key] for key in ("orders", "paid", "unpaid", "being_cancelled")] == [4, 2, 1, 1]
    assert report["by_status"]["ready-for-handling"] == {
        "orders": 2,
        "value": {"BRL": 20},
        "oldest": [{"orderId": oldest, "hours": 50}],
        "not_named": 1,
        "with_workflow_error": 1,
    }


def test_a_diagnosis_names_what_keeps_a_sku_off_sale(agent, shop):
    def fixed(until):
        dates = {"from": "2020-01-01T00:00:00Z", "to": f"{until}-01-01T00:00:00.0000000-03:00"}
        return {"fixedPrices": [{"tradePolicyId": "1", "value": 9, "minQuantity": 1, "dateRange": dates}]}

    sold_by_another = {"SkuSellers": [{"SellerId": "other", "IsActive": True}]}
    for changes, on_sale, words in [
        ({}, True, '"reasons":[]'),
        ({at(STOCK, 70): balance(total=0, unlimited=True)}, True, "unlimited"),
        ({at(PRICE, 70): fixed(2999)}, True, '"reasons":[]'),
        ({at(STOCK, 70): balance("b2b"), at(LINKS, 7): []}, True, '"on_sale_in_trade_policies":["2"]'),
        ({at(SKU, 70): None}, False, "There is no SKU 70"),
        ({at(IMAGES, 70): None}, False, "no image"),
        ({at(PRODUCT, 7): {"IsActive": False}}, False, "product is inactive"),
        ({at(DETAILS, 70): {"IsBrandActive": False}}, False, "brand is inactive"),
        ({at(LINKS, 7): [{"StoreId": 3}]}, False, "trade policy is inactive"),
        ({at(PRICE, 70): None}, False, "no price"),
        ({at(PRICE, 70): fixed(2021)}, False, "no price in force"),
        ({at(STOCK, 70): balance(reserved=5)}, False, "reserved"),
        ({at(STOCK, 70): balance("b2b")}, False, "dock b2b serves trade policy 2, not 1"),
        ({at(STOCK, 70): balance(total=0), at(DETAILS, 70): sold_by_another}, None, "Other sellers"),
    ]:
        shop.product(7)
        shop.records |= changes
        result = agent.call("vtex_diagnose_sku", skuId="70")
        assert (result.json["on_sale"], words in result.text) == (on_sale, True), result.text


def test_a_diagnosis_is_for_one_trade_policy_if_asked(agent, shop):
    shop.product(7)

    assert "not in trade policy 2" in agent.call("vtex_diagnose_sku", skuId=70, tradePolicy=2).json["reasons"][0]
    assert "The store has 1, 2, 3" in agent.call("vtex_diagnose_sku", skuId=70, tradePolicy=9).text


def test_a_part_that_cannot_be_read_is_neither_a_fault_nor_fine(agent, shop):
    shop.product(7)
    for route in (at(PRODUCT, 7), at(LINKS, 7), CHANNELS, DOCKS, *(at(each, 70) for each in (IMAGES, PRICE, STOCK))):
        shop.failing = {route}
        report = agent.call("vtex_diagnose_sku", skuId=70).json
        assert (report["on_sale"], report["reasons"], report["caveats"][0][:11]) == (None, [], "Not checked")


def test_gaps_come_from_every_product(agent, shop):
    for number in range(1, 261):
        shop.product(number)
    shop.product(2, text="<p>&nbsp;</p>")
    shop.product(3, images=(False, True))
    shop.product(4, text=None, images=())
    shop.product(260, images=(False, False))
    shop.records[at(DETAILS, 50)], shop.failing = None, {at(DETAILS, 60)}

    report = agent.call("vtex_catalog_gaps").json

    found = [report[gap]["productIds"] for gap in ("no_description", "no_image", "no_sku", "not_read")]
    assert (report["products"], report["checked"], found) == (260, 259, [[2, 4], [4, 260], [4], [6]])
    assert report["caveats"][0].startswith("Not whole")


def test_a_catalog_too_large_for_one_call_says_where_to_go_on(world, settings, unscoped):
    settings.LIMITS = replace(settings.LIMITS, script_calls=20)
    shop, agent = open_store(world), world.agent()
    for number in range(1, 11):
        shop.product(number, text="")

    first = agent.call("vtex_catalog_gaps")
    rest = agent.call("vtex_catalog_gaps", after=re.search(r"after=(\d+)", first.text)[1]).json

    assert first.json["no_description"]["productIds"] + rest["no_description"]["productIds"] == list(range(1, 11))
    assert "caveats" not in rest


def test_recipes_follow_the_apis_short_name(world, unscoped):
    open_store(world, api="loja").order()
    agent = world.agent()

    assert {f"loja_{name}" for name in RECIPES} <= agent.tools().keys()
    assert agent.call("loja_sales_report", start=str(DAY), end=str(DAY)).json["best_sellers"][0]["units"] == 1


def test_a_key_that_lacks_a_used_tool_is_not_offered_the_recipe(world, shop, upstream):
    world.apply({"toolsets": {"few": {"include": ["vtex_list_orders", "vtex_sales_report", "vtex_stuck_orders"]}}})
    world.change_store(toolsets=["few"])
    agent = world.agent(toolsets=[ToolSet.objects.get(name="few")])

    assert {name for name in RECIPES if f"vtex_{name}" in agent.tools()} == {"stuck_orders"}
    assert (sales(agent).is_error, upstream.received) == (True, [])


def test_each_starter_set_holds_what_its_recipes_use(world, shop):
    pack, agent = load_pack("vtex"), world.agent()
    for name in pack.toolsets:
        world.change_store(enable=[], toolsets=[f"vtex/{name}"])
        expected = {recipe.name for recipe in pack.recipes if name in recipe.sets}
        assert {each for each in RECIPES if f"vtex_{each}" in agent.tools()} == expected, name
    assert all(recipe.sets and set(recipe.sets) <= pack.toolsets.keys() for recipe in pack.recipes)


def test_everyday_questions_find_the_recipes(agent, world):
    world.change_store(listing="search")
    for name, questions in {
        "sales_report": ["what did we sell yesterday", "quanto vendemos ontem", "produtos mais vendidos"],
        "stuck_orders": ["orders waiting too long", "pedidos parados"],
        "diagnose_sku": ["why is this item unavailable", "por que o produto não aparece no site"],
        "catalog_gaps": ["products without description", "produtos sem foto"],
    }.items():
        for question in questions:
            assert agent.call("search_tools", query=question).json["tools"][0]["name"] == f"vtex_{name}", question

"""The upload's pages, with the VTEX pack and a stand-in for a store."""

from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import reverse

from common.json import load_json
from gateway import demo
from gateway.approvals.sheets import drafts
from gateway.approvals.status import write_of
from gateway.models import Approval
from specs.compiler.routes import PLACEHOLDER
from tenants.models import Membership, Role, Tenant
from tests.support.documents import TEXT, body, document, fields, overlay, parameter, traits
from tests.support.upstream import Answer
from tests.support.workbooks import xlsx

NUMBER = {"type": "number"}
PRICES, STOCK = "vtex_set_price", "vtex_set_sku_stock"
ONE_CODE = "GET /api/catalog_system/pvt/sku/stockkeepingunitidbyrefid/{refId}"
MANY_CODES = "POST /api/catalog_system/pub/sku/stockkeepingunitidsbyrefids"
WAREHOUSES = "GET /api/logistics/pvt/configuration/warehouses"
CODES = {"007": "1", "REF-2": "2", "ALIAS-2": "2", "AB": "3", "ab": "4", "password": "5"}
START = reverse("admin:changes_upload")


def description():
    routes = {
        "GET /pricing/prices/{itemId}": None,
        "PUT /pricing/prices/{itemId}": fields(
            basePrice=NUMBER | {"maximum": 9999}, costPrice=NUMBER, listPrice=NUMBER, markup=NUMBER
        ),
        "GET /api/logistics/pvt/inventory/skus/{skuId}": None,
        "PATCH /api/logistics/pvt/inventory/skus/{skuId}/warehouses/{warehouseId}/quantity": fields(quantity=NUMBER),
        WAREHOUSES: None,
        ONE_CODE: None,
        MANY_CODES: {"type": "array", "items": TEXT},
    }
    paths = {}
    for route, schema in routes.items():
        method, path = route.split()
        operation = {"summary": route, "parameters": [parameter(name, "path") for name in PLACEHOLDER.findall(path)]}
        paths.setdefault(path, {})[method.lower()] = operation | ({"requestBody": body(schema)} if schema else {})
    return document(paths, servers=[{"url": "https://api.vtex.com"}])


def answer(request):
    if request.path.endswith("byrefids"):
        return Answer({code: CODES.get(code) for code in request.json})
    if "byrefid/" in request.path:
        return Answer(found) if (found := CODES.get(request.path.rpartition("/")[2])) else Answer({}, 404)
    if request.path.endswith("warehouses"):
        return Answer([{"id": "1_1", "name": "São Paulo"}, {"id": "south", "name": "Curitiba"}])
    return Answer({"basePrice": 100, "costPrice": 50, "balance": [{"warehouseId": "south", "totalQuantity": 3}]})


@pytest.fixture
def staff(world, upstream, unscoped):
    """An operator's browser."""
    upstream.handler = answer
    world.add_api("vtex", description(), pack="vtex")
    store = world.add_store(api="vtex", connection={"variables": {"accountName": "acme"}}, currency="BRL")
    user, client = User.objects.create_user("ana", is_staff=True), Client()
    Membership.objects.create(tenant=store, user=user, role=Role.OPERATOR)
    client.force_login(user)
    world.gateway.settle()
    return client


def upload(client, data, tool=PRICES):
    file = SimpleUploadedFile("march.csv", data.encode() if isinstance(data, str) else data)
    return client.post(START, {"store": "acme", "tool": tool, "file": file}, follow=True)


def confirm(client, page, **changes):
    """Sends the columns as the page has them, but for `changes`."""
    given = {field.name: field.value() for field in page.context["form"] if field.value() is not None}
    return client.post(page.wsgi_request.get_full_path(), given | page.context["answers"] | changes)


def proposed(response):
    approval = Approval.objects.get()
    assert response.url == approval.get_absolute_url()
    assert approval.must_wait
    return {row.number: load_json(write_of(row).arguments) for row in approval.rows.all()}


def test_a_sheet_of_prices_becomes_a_set_that_waits(staff, upstream):
    page = upload(staff, "Março\nSKU;Preço;Custo\n1;R$ 1.299,90;\n\n2;45;20,5\nTotal;1.344,90;")

    assert "R$ 1.299,90" in page.text
    assert proposed(confirm(staff, page)) == {
        3: {"itemId": "1", "basePrice": 1299.9},
        5: {"itemId": "2", "basePrice": 45, "costPrice": 20.5},
    }
    assert "left out as totals: 6" in staff.get(START).text
    assert Approval.objects.get().title == "Prices: march.csv"
    assert all(request.method == "GET" for request in upstream.received)


def test_each_doubt_is_asked_about_before_anything_is_stored(staff):
    asked = confirm(staff, upload(staff, "SKU;Price\n1;1.299"))
    assert "what does “1.299” in row 2 mean" in asked.text

    asked = confirm(staff, asked, **{"mark-B": "."})
    assert "more than two decimals" in asked.text
    assert not Approval.objects.exists()

    assert proposed(confirm(staff, asked, **{"round-B": "yes"}))[2]["basePrice"] == 1.3


@pytest.mark.parametrize("lookup", [ONE_CODE, MANY_CODES])
def test_reference_codes_are_looked_up_through_the_read_that_is_offered(staff, world, lookup):
    world.change_store(enable=[PRICES, f"vtex:{lookup}"])

    refused = confirm(staff, upload(staff, "Ref;Price\n7;5\nAb;5\n<b>/x;5"))
    assert "Row 2: The store has no reference code “7”. Check whether it has lost" in refused.text
    assert "Row 3: The reference code “Ab” could be any of these: 3, 4" in refused.text
    assert "Row 4: The store has no reference code “&lt;b&gt;/x”" in refused.text
    assert "Row 3: It gives 2 other" in confirm(staff, upload(staff, "Ref;Price\nREF-2;5\nALIAS-2;6")).text

    rows = proposed(confirm(staff, upload(staff, "Código;Preço\n007;5\nref-2;6")))
    assert [row["itemId"] for row in rows.values()] == ["1", "2"]


def test_a_masked_reply_is_never_taken_for_an_id(staff):
    assert proposed(confirm(staff, upload(staff, "Ref;Price\npassword;5")))[2]["itemId"] == "5"


def test_an_upload_is_deleted_after_its_hour(staff, monkeypatch):
    kept = upload(staff, "SKU;Price\n1;5")
    monkeypatch.setattr(drafts, "_SECONDS", -5)
    expired = drafts.keep_draft(User.objects.get(), kept.context["draft"])

    drafts.tidy_drafts()

    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM portaria_cache")
        keys = str(cursor.fetchall())
    assert str(expired) not in keys
    assert staff.get(kept.wsgi_request.path).status_code == 200


def test_a_store_that_offers_no_lookup_is_not_asked(staff, world, upstream):
    world.change_store(enable=[PRICES])

    assert "Use ids, or enable" in confirm(staff, upload(staff, "Ref;Price\n007;5")).text
    assert "does not offer vtex_set_sku_stock" in upload(staff, "SKU;Qty\n1;5", STOCK).text
    assert not upstream.received


def test_a_failed_lookup_is_not_taken_for_an_unknown_code(staff, upstream):
    upstream.answer(Answer({}, 403))

    assert "could not be looked up" in confirm(staff, upload(staff, "Ref;Price\n007;5")).text


def test_lookups_wait_for_quota_without_holding_the_page(staff, world):
    world.change_store(enable=[PRICES, f"vtex:{ONE_CODE}"], quota={"per_minute": 2})

    assert "It is waiting for quota" in confirm(staff, upload(staff, "Ref;Price\n007;5\nREF-2;6\nAB;7")).text
    many = "Ref;Price\n" + "".join(f"R{number};5\n" for number in range(31))
    assert "allows 30 reference codes" in confirm(staff, upload(staff, many)).text


def test_stock_takes_its_warehouse_from_a_column_or_from_one_choice(staff):
    page = upload(staff, "SKU;Estoque\n1;7", STOCK)
    assert "Curitiba (south)" in page.text
    assert "Choose either a column or one value" in confirm(staff, page).text
    assert "“Natal” is not one of" in confirm(staff, upload(staff, "SKU;Qtd;CD\n1;7;Natal", STOCK)).text

    rows = proposed(confirm(staff, upload(staff, "SKU;Qtd;Depósito\n1;7;SAO PAULO\n1;0;South", STOCK)))
    assert [(row["warehouseId"], row["quantity"]) for row in rows.values()] == [("1_1", 7), ("south", 0)]

    confirm(staff, page, **{"same-warehouseId": "south"})
    assert load_json(write_of(Approval.objects.first().rows.get()).arguments)["warehouseId"] == "south"


def test_a_row_that_the_tool_refuses_is_named_and_stores_nothing(staff):
    assert "Row 4: " in confirm(staff, upload(staff, "SKU;Price\n1;5\n\n2;10000")).text
    assert not Approval.objects.exists()


def test_an_upload_is_its_senders_own_and_needs_an_operator(staff):
    page = upload(staff, "SKU;Price\n1;5")
    other = Client()
    other.force_login(User.objects.create_superuser("boss"))
    assert other.get(page.wsgi_request.path).url == START

    Membership.objects.update(role=Role.VIEWER)
    assert confirm(staff, page).status_code == 403
    assert "You operate no store" in upload(staff, "SKU;Price\n1;5").text


def test_the_demo_takes_prices_in_cents(staff, world):
    folder = Path(demo.__file__).parent
    world.apply({"apis": {"shop": {"source": str(folder / "openapi.yaml"), "overlay": str(folder / "overlay.yaml")}}})
    world.add_store(connection={"base_url": world.upstream.url, "credentials": {"apiKey": "key"}})

    rows = proposed(confirm(staff, upload(staff, "Produto;Preço\n1;19,99", "shop_set_price")))

    assert rows == {2: {"productId": 1, "amount": 1999}}


def test_an_overlay_gives_any_write_a_sheet_with_fixed_values(staff, world):
    columns = {"id": {"type": "id", "label": "Item"}, "price": {"type": "money", "label": "Price"}}
    sheet = {"title": "Items", "columns": columns, "fixed": {"name": "Kettle"}}
    world.add_api(overlay=str(world.write("sheet.json", overlay(traits("/items/{id}", "put", sheet=sheet)))))
    world.add_store()

    rows = proposed(confirm(staff, upload(staff, "Item;Price\n1;20", "shop_update_item")))

    assert rows == {2: {"id": "1", "name": "Kettle", "price": 20}}


def test_a_workbook_goes_from_upload_to_review_in_a_browser(staff, world, settings, page):
    settings.JOB_AFTER_SECONDS = 0.001
    file = world.folder / "prices.xlsx"
    file.write_bytes(xlsx(Old=[["SKU", "Price"], [1, 5]], New=[["Referência", "Quanto"], ["REF-2", "1.299"]]))
    page.context.add_cookies(
        [{"name": "sessionid", "value": staff.cookies["sessionid"].value, "url": world.gateway.url}]
    )
    page.set_viewport_size({"width": 375, "height": 700})

    page.goto(world.gateway.url + START)
    page.get_by_label("Prices").check()
    page.get_by_label("CSV file or workbook").set_input_files(file)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="New", exact=True).click()
    page.wait_for_url("**sheet=New")
    page.get_by_label("Base price").select_option(label="B: Quanto")
    page.get_by_role("button", name="Review the changes").click()
    page.get_by_label("1299: the mark separates thousands").check()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url("**/admin/approvals/*/")

    assert load_json(write_of(Tenant.objects.get().approvals.get().rows.get()).arguments) == {
        "itemId": "2",
        "basePrice": 1299,
    }

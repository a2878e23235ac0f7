from decimal import Decimal

import pytest
from django.contrib.humanize.templatetags.humanize import intcomma
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.translation import override
from hypothesis import given
from hypothesis import strategies as st

from common.errors import ConfigError
from common.numbers import read_decimal, read_whole_number
from tenants.models import Key, Tenant
from tenants.stores.csv_import import read_sheet
from tests.gateway.api.support import Script
from tests.support.browser import sign_in
from tests.support.documents import body, document, fields

languages = st.sampled_from(["en", "pt-br"])
PORTUGUESE = {"accept-language": "pt-BR"}


@given(st.integers(-(10**18), 10**18), languages)
def test_a_whole_number_is_read_as_the_page_prints_it(number, language):
    with override(language):
        assert read_whole_number(intcomma(number)) == read_whole_number(str(number)) == number


@given(st.integers(-(10**20), 10**20), st.integers(1, 6), st.booleans(), languages)
def test_a_fraction_is_read_as_the_page_prints_it(digits, places, grouped, language):
    number = Decimal(digits).scaleb(-places)
    with override(language):
        assert read_decimal(number_format(number, force_grouping=grouped)) == number


@given(st.integers(0, 10**12), st.sampled_from([("en", "pt-br"), ("pt-br", "en")]))
def test_the_other_languages_spelling_is_read_rightly_or_refused(number, pair):
    with override(pair[0]):
        text = intcomma(number)
    with override(pair[1]):
        if 1_000 <= number < 1_000_000:
            with pytest.raises(ConfigError, match=str(number)):
                read_whole_number(text)
        else:
            assert read_whole_number(text) == number


@pytest.mark.parametrize("language", ["en", "pt-br"])
@pytest.mark.parametrize(
    ("text", "number"),
    [("19,90", "19.90"), ("19.90", "19.90"), ("1.234,5", "1234.5"), ("0.500", "0.5"), ("\u200b1\u00a0000 ", "1000")],
)
def test_a_spelling_with_one_meaning_is_read_in_both_languages(language, text, number):
    with override(language):
        assert read_decimal(text) == Decimal(number)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_whole_number, "200.000", "could mean 200000 or 200."),
        (read_decimal, "1,250", "could mean 1250 or 1.25."),
        (read_whole_number, "1.5", "not a whole number"),
        *[(read_decimal, text, "not a number") for text in ("-", "1,23,4", "1.", "1e3", "20k", "NaN", "9" * 5000)],
    ],
    ids=lambda value: str(value)[:12],
)
def test_anything_else_is_refused_with_its_cause(read, text, message):
    with override("en"), pytest.raises(ConfigError, match=message):
        read(text)


def test_a_quota_typed_in_a_portuguese_page_is_saved_as_that_page_prints_it(scene, page):
    url = sign_in(page, scene, "owner")
    page.context.add_cookies([{"name": "django_language", "value": "pt-br", "url": url}])
    page.goto(url + reverse("admin:tenants_tenant_change", args=[scene.store.pk]))
    page.fill("#id_per_day", "200.000")
    page.fill("#id_result_characters", "1.500.000")
    with page.expect_navigation():
        page.press("#id_per_day", "Enter")

    assert Tenant.objects.values_list("per_day", "result_characters").get(slug="acme") == (200_000, 1_500_000)


def test_a_keys_quota_and_a_bulk_change_take_printed_numbers(scene):
    client, add = scene.client("owner"), reverse("admin:store_key_add", args=[scene.store.pk])
    bulk = f"{reverse('admin:store_bulk')}?stores={scene.store.pk}"

    assert "could mean 20000 or 20." in client.post(add, {"name": "a", "per_day": "20.000"}).text
    assert "could mean 20000 or 20." in client.post(bulk, {"per_day": "20.000", "action": "apply"}).text
    client.post(add, {"name": "a", "per_day": "20.000", "per_minute": "1.000"}, headers=PORTUGUESE)
    client.post(bulk, {"per_day": "300.000", "action": "apply"}, headers=PORTUGUESE)

    assert Key.objects.values_list("per_day", "per_minute").get(name="a") == (20_000, 1_000)
    assert Tenant.objects.get(slug="acme").per_day == 300_000


def test_the_playground_reads_numbers_in_the_pages_language(scene, upstream):
    stock = body(fields(count={"type": "integer"}, price={"type": "number"}))
    scene.world.add_api("till", document({"/stock": {"post": {"summary": "Set stock", "requestBody": stock}}}))
    scene.world.add_store(api="till", connection={})
    url = f"{reverse('admin:playground', args=[scene.store.pk])}?tool=till_set_stock"

    for price in ("1.299", "1.299,90"):  # the first could be either, and is not sent
        typed = {"argument-count": "2.000", "argument-price": price, "run": "destructive"}
        scene.client("operator").post(url, typed, headers=PORTUGUESE)

    assert [request.json for request in upstream.received] == [{"count": 2000, "price": 1299.9}]


def test_the_management_api_refuses_separators(scene):
    script, quota = Script.of(scene.people["owner"]), {"name": "a", "per_day": "200.000"}

    for method, route in (("PATCH", "tenants/acme/"), ("POST", "tenants/acme/keys/")):
        assert "no separators" in script.refused(400, method, route, quota)["fields"]["per_day"]


def test_a_spreadsheets_quota_is_read_as_typed_and_a_rounded_secret_is_refused(scene):
    data = b"Nome;key;Chamadas por dia\nUm;k1;200.000\nDois;1,23457E+15;5\n"

    with override("pt-br"):
        assert read_sheet(data, scene.api, {}).lines[0].store.values["per_day"] == 200_000
    one, two = read_sheet(data, scene.api, {}).lines
    assert one.problem.startswith("Calls a day: “200.000” could mean")
    assert two.problem.startswith("key: The spreadsheet rounded")

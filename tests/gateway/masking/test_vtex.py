"""The VTEX pack's masks, on made-up replies in the shapes that VTEX documents."""

import json

import pytest

from common.limits import Limits
from gateway.masking import MASK, Masker, SecretMask
from specs.compiler.build import compile_bundle
from specs.compiler.packs import load_pack
from specs.compiler.sources import open_source
from tests.gateway.masking.support import EMAIL, nested
from tests.support.documents import document

ORDER, PAYMENT = "/api/oms/pvt/orders/{orderId}", "/api/pvt/transactions/{transactionId}/payments/{paymentId}"
RECORDS, SAVED_CARD = "/api/dataentities/{acronym}/search", "/api/pvt/accounts/{accountId}"
BUDGET, PICKUP = "/api/budgets/{type}/{id}", "/api/logistics/pvt/configuration/pickuppoints"


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    source = tmp_path_factory.mktemp("vtex") / "VTEX - Tracking.json"
    routes = [ORDER, PAYMENT, RECORDS, SAVED_CARD, BUDGET, PICKUP, "/services"]
    source.write_text(json.dumps(document({route: {"get": {"summary": "Read"}} for route in routes})))
    pack = load_pack("vtex")
    drafts = compile_bundle(open_source(str(source), Limits(), None), pack).drafts
    operations = {draft.operation.route.path: draft.finish(pack) for draft in drafts}
    return lambda route, value, hides=True: Masker(1, SecretMask([]), (operations[route],), hides).value(value, [])


@pytest.mark.parametrize(
    ("route", "paths"),
    [
        (ORDER, "payments.firstDigits payments.lastDigits payments.expireMonth payments.expireYear"),
        (ORDER, "shippingData.address.number shippingData.selectedAddresses.street invoiceData.address.postalCode"),
        (ORDER, "clientProfileData.document clientName shippingData.address.receiverName payments.cardHolder"),
        (RECORDS, "telefone logradouro numero nome firstName postalCode"),
        (BUDGET, "requestedBy"),
        ("/services", "shipperCustomer.firstName shipperCustomer.cnpj data.addressStreet carrier.phone"),
    ],
)
def test_shoppers_data_is_masked(shown, route, paths):
    for path in paths.split():
        assert shown(route, nested(path, "12")) == nested(path, MASK)


@pytest.mark.parametrize(
    ("route", "path", "value"),
    [
        (ORDER, "slas.pickupStoreInfo.address.street", "Praia de Botafogo"),
        (ORDER, "shippingData.selectedAddresses.city", "Recife"),
        (RECORDS, "isEmailVerified", True),
        (PICKUP, "items.address.postalCode", "22250040"),
    ],
)
def test_what_is_not_a_shoppers_stays_readable(shown, route, path, value):
    assert shown(route, nested(path, value)) == nested(path, value)


def test_a_saved_cards_token_is_secret_however_vtex_spells_it(shown):
    names = ["providerCardTokenId", "providerCardTokentId"]
    assert shown(SAVED_CARD, dict.fromkeys(names, "A9FC"), hides=False) == dict.fromkeys(names, MASK)


def test_a_payments_fields_are_masked_by_their_names(shown):
    def fields(hides):
        pairs = [{"name": name, "value": value} for name, value in given.items()]
        return {pair["name"]: pair["value"] for pair in shown(PAYMENT, {"fields": pairs}, hides)["fields"]}

    given = {
        "currencyCode": "BRL",
        "cardHolder": "Ana Lima",
        "expiryYear": "2038",
        "clientProfileData": f'{{"email":"{EMAIL}","isCorporate":false}}',
        "callbackUrl": "https://shop.test/signed",
        "refund": '[{"Token":"05136362B4","ValueAsInt":100}]',
    }
    secrets = {"callbackUrl": MASK, "refund": f'[{{"Token":"{MASK}","ValueAsInt":100}}]'}
    profile = f'{{"email":"{MASK}","isCorporate":false}}'
    assert fields(False) == given | secrets
    assert fields(True) == given | secrets | {"cardHolder": MASK, "expiryYear": MASK, "clientProfileData": profile}

"""The VTEX pack's words and warnings, as a review shows them."""

import pytest
from django.utils.translation import override

from gateway.approvals.status import shown_of
from gateway.approvals.wording import word_write
from specs.catalog.tools import definitions
from specs.compiler.packs import load_pack
from tests.gateway.writes.shop import held
from tests.gateway.writes.test_vtex_records import Vtex, description
from tests.support.documents import parameter

NAME = "/api/catalog_system/pvt/sku/stockkeepingunitbyid"
BELOW_COST, OVERRIDDEN = "below_cost", "fixed_price_overrides"


@pytest.fixture
def shop(world, upstream, unscoped):
    source = description()
    source["paths"][f"{NAME}/{{skuId}}"] = {"get": {"summary": "Get SKU", "parameters": [parameter("skuId", "path")]}}
    world.add_api("vtex", source, pack="vtex")
    world.add_store(api="vtex", connection={"variables": {"accountName": "acme"}}, writes="approve", currency="BRL")
    shop = Vtex(upstream)
    shop.records[f"{NAME}/7"] = {"NameComplete": "Camiseta M"}
    return shop


def test_a_price_is_named_and_warns_of_its_cost_and_of_a_fixed_price(agent, shop):
    def shown(**arguments):
        approval = held(agent.call("vtex_set_price", itemId=7, **arguments))
        return shown_of(approval.rows.get(), approval.tenant), approval.tenant

    assert shown(basePrice=49.9)[0].warnings == [BELOW_COST, OVERRIDDEN]
    assert shown(basePrice=108, fixedPrices=[{"tradePolicyId": "1", "value": 40}])[0].warnings == ["fixed_below_cost"]
    shop.records["/pricing/prices/7"]["fixedPrices"] = []
    with override("pt-br"):
        write = word_write("vtex_set_price", definitions()["vtex_set_price"], *shown(basePrice=108))

    assert (write.what, write.name, write.record_id, write.cautions) == ("Preço", "Camiseta M", "7", [])
    assert str(write.lines[0]) == "Preço: R$\xa0100,00 → R$\xa0108,00"


def test_every_word_of_the_pack_is_in_both_languages():
    texts = [
        text
        for rule in load_pack("vtex").rules
        if (words := rule.wording)
        for text in (words.one, words.many, *words.fields.values(), *(each.text for each in words.warnings.values()))
        if text
    ]

    assert {tuple(text) for text in texts} == {("en", "pt-br")}

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from common.audit import COMMAND_LINE
from gateway.models import ToolUsage
from specs.models import Change
from specs.refresh.runs import refresh_api
from tests.specs.refresh.support import held, serving
from tests.support import documents
from tests.support.browser import sign_in

REVIEW = reverse("admin:review")


def publish(scene, document):
    scene.world.write("shop.json", document)
    return refresh_api(scene.api, actor=COMMAND_LINE)


@pytest.fixture
def newer(scene):
    """Three changes wait, and one has gone live."""
    document = documents.shop()
    paths = document["paths"]
    paths["/items"]["get"]["parameters"][0]["required"] = True
    paths["/refunds"]["servers"] = [{"url": "https://pay.example.test"}]
    paths["/carts"] = {"get": {"summary": "List carts", "description": "Costs &lt;b&gt;1 & more"}}
    paths["/items/{id}"]["get"]["summary"] = "Read item"
    publish(scene, document)
    return document


@pytest.fixture
def boss(scene):
    return scene.client("superuser")


def cards(response):
    return {card["change"].tool.name: card for card in response.context["cards"]}


def test_changes_are_told_in_plain_words_and_counted_by_kind(boss, newer):
    response = boss.get(REVIEW)

    assert [(kind, count) for kind, _, count in response.context["kinds"]] == [
        ("added", 1),
        ("host", 1),
        ("required", 1),
    ]
    assert "“q” is now required" in response.text and "Wording (1)" in response.text
    assert "<dd>https://shop.example.test</dd>" in response.text and "<code>pay.example.test</code>" in response.text
    assert "<b>1 &" not in response.text
    assert list(cards(boss.get(REVIEW, {"kind": "host"}))) == ["shop_create_refund"]


def test_it_names_the_stores_that_offer_a_tool_or_would_and_their_recent_calls(scene, boss, newer):
    scene.world.change_store("bolt", disable=["shop:GET /carts"])
    scene.world.add_store("keyless", connection={})
    for store, age, calls in ((scene.other, 0, 7), (scene.other, 3, 2), (scene.store, 1, 4), (scene.store, 40, 99)):
        day = timezone.localdate() - timedelta(days=age)
        ToolUsage.objects.create(tenant=store, tool="shop_list_items", day=day, calls=calls)

    found = {
        name: [(each.store.slug, each.offers, each.would_offer, each.calls) for each in card["stores"]]
        for name, card in cards(boss.get(REVIEW)).items()
    }

    assert found == {
        "shop_list_items": [("bolt", True, True, 9), ("acme", True, True, 4)],
        "shop_create_refund": [("acme", True, True, 0), ("bolt", True, True, 0)],
        "shop_list_carts": [("acme", False, True, 0)],
    }


def test_queries_do_not_grow_with_stores_or_changes(scene, boss, newer):
    def queries():
        boss.get(REVIEW)
        with CaptureQueriesContext(connection) as captured:
            boss.get(REVIEW)
        return len(captured)

    few = queries()
    for number in range(4):
        scene.world.add_store(f"store{number}")
        newer["paths"][f"/lists/{number}"] = {"get": {"summary": f"Read list {number}"}}
    newer["paths"]["/items/{id}"]["get"]["summary"] = "Fetch item"
    publish(scene, newer)

    assert queries() == few


def test_one_change_is_rejected_and_the_ticked_ones_accepted(scene, newer, page):
    page.goto(sign_in(page, scene, "superuser") + REVIEW)

    page.get_by_role("article", name="List carts").get_by_role("button", name="Reject").click()
    page.get_by_text("1 change was rejected.").wait_for()
    page.get_by_label("Tick this page").check()
    page.get_by_role("button", name="Accept ticked").click()
    page.get_by_text("Nothing waits for review.").wait_for()

    assert "shop_list_carts" not in serving()
    assert serving()["shop_list_items"].schema["required"] == ["q"]


def test_accepting_all_keeps_to_the_filter_and_to_what_was_shown(scene, boss, newer):
    newest = boss.get(REVIEW, {"kind": "added"}).context["newest"]
    newer["paths"]["/salaries"] = {"get": {"summary": "List salaries"}}
    publish(scene, newer)

    boss.post(f"{REVIEW}?kind=added", {"accept": f"all:{newest}"})

    assert held().keys() == {"shop_list_items", "shop_create_refund", "shop_list_salaries"}


def test_a_suspect_sources_removals_need_a_tick(scene, boss):
    document = documents.shop()
    del document["paths"]["/items/{id}"]
    publish(scene, document)
    response = boss.get(REVIEW)
    everything = {"accept": f"all:{response.context['newest']}"}

    assert "The source of shop is suspect" in response.text
    assert "removals still wait" in boss.post(REVIEW, everything, follow=True).text
    assert len(serving()) == 5
    boss.post(REVIEW, everything | {"trust": "on"})
    assert len(serving()) == 2


def test_a_rejected_change_is_reconsidered_from_its_refresh(scene, boss, newer):
    change = Change.objects.get(tool__name="shop_list_carts")
    boss.post(REVIEW, {"reject": change.pk})
    rejected = f"{REVIEW}?run={change.run_id}&status=rejected"
    assert list(cards(boss.get(rejected))) == ["shop_list_carts"]

    boss.post(rejected, {"reconsider": change.pk})
    publish(scene, newer)

    assert "shop_list_carts" in held()

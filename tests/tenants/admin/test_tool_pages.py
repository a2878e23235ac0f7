import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from specs.catalog.tools import catalog_of
from specs.models import Api, Tool
from tenants.admin.arguments import arguments_of
from tenants.models import ToolSet
from tenants.tools.selection import in_toolset
from tests.support import documents


def tool_url(name="shop_update_item"):
    return reverse("admin:specs_tool_change", args=[Tool.objects.get(name=name).pk])


def test_a_tools_page_shows_its_arguments_and_only_the_viewers_stores(scene):
    text = scene.client("viewer").get(tool_url()).text

    assert "whole number" in text
    assert "Acme Store" in text
    assert "Bolt Store" not in text
    assert 'name="description"' not in text


def test_a_store_that_disabled_a_tool_does_not_have_it(scene):
    scene.world.change_store("acme", enable=[])
    scene.world.change_store("bolt", disable=["shop:GET *"])

    assert scene.client("superuser").get(tool_url("shop_get_item")).context["stores"] == [(scene.store, "")]


def test_arguments_are_told_in_plain_words_with_the_required_first():
    line = documents.fields(["sku"], count={"type": "integer", "minimum": 1}, sku=documents.TEXT)
    schema = documents.fields(
        ["lines"], state={"type": "string", "enum": ["a", "b"]}, lines={"type": "array", "items": line}
    )

    lines, state = arguments_of(schema)

    assert (lines.kind, state.limits) == ("list (each item: group of fields)", "One of: a, b.")
    assert [(part.name, part.required, part.limits) for part in lines.parts] == [
        ("sku", True, ""),
        ("count", False, "At least 1."),
    ]


def test_an_override_reaches_agents_and_shows_beside_the_sources_value(scene):
    client = scene.client("superuser")
    assert "does not say when to use" in client.get(tool_url()).text

    values = {
        "title": "<i>Edit</i>",
        "description": "Edits. Use when a price changes.",
        "risk": "write",
        "_continue": "",
    }
    text = client.post(tool_url(), values, follow=True).text

    assert "In the source: Update item" in text
    assert "In the source: Destructive" in text
    assert "does not say when to use" not in text
    assert "<i>Edit" not in text
    assert scene.world.agent().tools()["shop_update_item"]["description"].startswith(values["description"])
    listed = client.get(reverse("admin:specs_tool_changelist"), {"risk_is": "write"}).context["cl"].result_list
    assert [tool.name for tool in listed] == ["shop_update_item"]


@pytest.mark.parametrize(("person", "stores"), [("viewer", 1), ("superuser", 2)])
def test_the_list_of_tool_sets_counts_only_the_viewers_stores(scene, person, stores):
    scene.world.change_store("bolt", toolsets=["reading"])

    (row,) = scene.client(person).get(reverse("admin:tenants_toolset_changelist")).context["cl"].result_list

    assert (row.size, row.stores) == (2, stores)


def test_a_packs_set_cannot_be_changed_but_its_copy_can(scene):
    orders = documents.document({"/api/oms/pvt/orders": {"get": {"summary": "List orders"}}})
    scene.world.add_api("vtex", orders, pack="vtex")
    client, catalog = scene.client("superuser"), catalog_of(Api.objects.get(slug="vtex"))
    starter = ToolSet.objects.get(name="vtex/analyst_read_only")
    names = sorted(in_toolset(starter, catalog))
    assert names == ["vtex_list_orders", "vtex_stuck_orders"]  # an operation, and the recipe that uses it

    def switch_off(toolset):
        delta = {"action": "switch", "names": names, "on": False}
        return client.post(reverse("admin:toolset_tools", args=[toolset.pk]), delta, content_type="application/json")

    assert switch_off(starter).status_code == 400
    url = reverse("admin:toolset_copy", args=[starter.pk])
    assert "already exists" in client.post(url, {"name": "reading"}).text
    client.post(url, {"name": "mine"})
    assert ToolSet.objects.get(name="mine").include == names
    assert switch_off(ToolSet.objects.get(name="mine")).json()["state"]["meter"]["count"] == 0


def test_deleting_a_tool_set_names_the_stores_that_lose_it(scene):
    client, url = scene.client("superuser"), reverse("admin:tenants_toolset_delete", args=[ToolSet.objects.get().pk])

    assert "Acme Store loses" in client.get(url).text
    client.post(url, {"post": "yes"})

    assert not ToolSet.objects.exists()


def test_query_counts_do_not_grow_with_stores_or_tool_sets(scene):
    client = scene.client("superuser")
    urls = [
        tool_url("shop_get_item"),
        reverse("admin:specs_tool_changelist"),
        reverse("admin:tenants_toolset_changelist"),
        reverse("admin:toolset_tools", args=[ToolSet.objects.get().pk]),
        reverse("admin:store_tools", args=[scene.store.pk]),
    ]

    def queries(url):
        client.get(url)
        with CaptureQueriesContext(connection) as captured:
            assert client.get(url).status_code == 200
        return len(captured)

    before = list(map(queries, urls))
    for slug in ("one", "two", "three"):
        scene.world.apply({"toolsets": {slug: {"include": ["*"]}}})
        scene.world.add_store(slug, toolsets=["reading", slug])
    scene.world.change_store(toolsets=["one", "two", "three"])

    assert list(map(queries, urls)) == before

from django.urls import reverse

from common.audit import COMMAND_LINE
from tenants.models import ToolSet
from tenants.staff.keys import create_key
from tests.support import documents
from tests.support.upstream import Answer


def url_of(store):
    return reverse("admin:store_curation", args=[store.pk])


def test_a_trial_search_finds_what_the_agent_does(scene):
    scene.world.change_store(listing="search", disable=["shop_delete_item"])
    answer = scene.world.agent().call("search_tools", query="delete item").json["tools"]
    reader, _ = create_key(scene.store, "reader", read_only=True, actor=COMMAND_LINE)
    client = scene.client("viewer")

    def found(**query):
        return [tool["name"] for tool in client.get(url_of(scene.store), query).context["results"]]

    assert found(q="delete item") == [tool["name"] for tool in answer]
    assert "shop_delete_item" not in found(q="delete item")
    assert set(found(q="item", key=reader.pk)) == {"shop_get_item", "shop_list_items"}
    assert "An agent would find nothing" in client.get(url_of(scene.store), {"q": "zebra"}).text
    assert "at most 300 characters" in client.get(url_of(scene.store), {"q": "x" * 301}).text


def test_the_tab_lists_fruitless_searches_and_tools_never_called(scene):
    for slug in ("acme", "bolt"):
        scene.world.change_store(slug, listing="search")
    agent, other = scene.world.agent(), scene.world.agent("bolt")
    for query in ("<i>zebra", "<i>Zebra ", "quokka", "list items", ""):
        agent.call("search_tools", query=query)
    agent.call("call_read_tool", name="shop_list_items")
    other.call("search_tools", query="giraffe")
    other.call("call_read_tool", name="shop_get_item", arguments={"id": "1"})
    scene.world.settle()
    response = scene.client("viewer").get(url_of(scene.store))
    assert [(each["query"], each["times"]) for each in response.context["fruitless"]] == [
        ("<i>zebra", 2),
        ("quokka", 1),
    ]
    assert "<i>zebra" not in response.text
    never = ["shop_create_refund", "shop_delete_item", "shop_update_item", "shop_get_item"]
    assert [tool.name for tool, _ in response.context["pages"]] == never


def test_a_tool_set_is_made_of_the_used_tools_that_are_not_restricted(scene):
    client = scene.client("superuser")
    assert "has called no tool" in client.post(url_of(scene.store), {"name": "used"}).text
    overlay = scene.world.write("guard.json", documents.overlay(documents.traits("/items", "get", restricted=True)))
    scene.world.add_api("depot", overlay=str(overlay))
    scene.world.add_store(api="depot", enable=["*", "depot_list_items"])
    scene.world.upstream.handler = lambda request: Answer({})
    agent = scene.world.agent()
    assert not agent.call("depot_list_items").is_error
    agent.call("shop_get_item", id="1")
    agent.call("shop_no_such_tool")
    scene.world.settle()

    refused = client.post(url_of(scene.store), {"name": "reading"}).text
    assert "already exists" in refused
    assert 'value="reading"' in refused
    assert client.post(url_of(scene.store), {"name": "used"}, follow=True).status_code == 200
    assert ToolSet.objects.get(name="used").include == ["shop_get_item"]

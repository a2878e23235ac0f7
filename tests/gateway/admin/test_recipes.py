"""Recipes in the admin and the management API."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from common.audit import COMMAND_LINE, AuditEntry
from gateway.models import Call
from specs.compiler.packs import load_pack
from specs.compiler.recipes import RecipeSource
from specs.models import Api, SavedRecipe
from tenants.models import ToolSet
from tenants.staff.tokens import create_token
from tenants.tools.recipes import save_recipe
from tenants.tools.selection import explain_gaps
from tests.support.browser import sign_in
from tests.support.upstream import Answer

CODE = "(await call('shop_get_item', {'id': 1}))['name']"
RECIPE = {"title": "Item <b>name</b>", "description": "Names an item.", "code": CODE}
ADD = "/admin/recipes/new/"


@pytest.fixture
def recipe(scene, upstream):
    upstream.answer(Answer({"name": "Kettle"}))
    return save_recipe(scene.api, "item_name", RECIPE, actor=COMMAND_LINE)


def submit(scene, url=ADD, rows=(), **changes):
    data = RECIPE | {"api": scene.api.pk, "name": "report", "store": scene.store.pk}
    data |= {"argument-TOTAL_FORMS": len(rows), "argument-INITIAL_FORMS": 0}
    data |= {f"argument-{number}-{key}": value for number, row in enumerate(rows) for key, value in row.items()}
    return scene.client("superuser").post(url, data | changes)


def test_a_recipe_is_written_tried_saved_and_called_in_the_browser(scene, upstream, page):
    upstream.handler = lambda sent: Answer({"name": f"Kettle at {sent.path}"})
    url = sign_in(page, scene, "superuser")
    page.goto(url + reverse("admin:recipes"))
    page.get_by_role("link", name="Write a recipe").click()
    page.get_by_label("Title").fill("Item name")
    page.get_by_label("Name").fill("item_name")
    page.get_by_label("Description").fill("Names an item. Use when you have its number.")
    page.get_by_label("Script", exact=True).fill("item = await call('shop_get_item', {'id': number})\nitem['name']")
    for name in ("unwanted", "number"):
        page.get_by_role("button", name="Add an argument").click()
        page.keyboard.type(name)
    page.get_by_role("button", name="Remove").first.click()
    page.get_by_label("Kind").select_option("whole number")
    page.get_by_label("Value to try").fill("7")
    page.get_by_role("button", name="Try it").click()
    expect(page.locator("#result")).to_contain_text("Kettle at /items/7", timeout=30_000)
    expect(page.locator("#inner")).to_contain_text("It made 1 call")
    assert not SavedRecipe.objects.exists()

    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Acme Store").click()
    page.get_by_role("link", name="shop_item_name").click()
    page.wait_for_url("**/recipes/shop_item_name/")
    page.goto(url + reverse("admin:playground", args=[scene.store.pk]))
    page.get_by_role("link", name="Item name").click()
    page.get_by_label("number (whole number, required)").fill("8")
    page.get_by_role("button", name="Run").click()

    expect(page.locator("#result")).to_contain_text("Kettle at /items/8", timeout=30_000)
    assert scene.world.agent().call("shop_item_name", number=9).json == "Kettle at /items/9"
    assert AuditEntry.objects.get(action="recipe.added").details == {"tools": ["shop_get_item"]}


def test_rows_become_typed_arguments_and_survive_being_saved_again(scene):
    typed = {"integer": "1,000", "number": "2.5", "boolean": "no", "date": "2026-12-31", "list": "a, b", "string": "7"}
    rows = [{"name": f"a_{kind}", "type": kind, "default": text} for kind, text in typed.items()]
    submit(scene, rows=[{}, *rows], save="")
    stored = SavedRecipe.objects.get().arguments
    assert [stored[row["name"]]["default"] for row in rows] == [1000, 2.5, False, "2026-12-31", ["a", "b"], "7"]

    stored["a_list"]["default"] = ["a, b"]
    save_recipe(scene.api, "report", RECIPE | {"arguments": stored}, actor=COMMAND_LINE)
    url = reverse("admin:recipe_change", args=["shop_report"])
    shown = [row.initial for row in scene.client("superuser").get(url).context["form"].rows]
    submit(scene, url, shown, name="renamed", title="New", save="")

    assert SavedRecipe.objects.values_list("name", "title", "arguments").get() == ("report", "New", stored)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "item_name", "save": ""}, "already named shop_item_name"),
        ({"code": "await call('shop_delete_item')"}, "a recipe can only read"),
        ({"store": ""}, "Choose a store"),
        ({"rows": [{"name": "a"}, {"name": "a"}]}, "Two arguments are named a"),
        ({"rows": [{"default": "1"}]}, "Give the argument a name"),
        ({"rows": [{"name": "a", "type": "integer", "trial": "x"}]}, "is not a number"),
        ({"rows": [{"name": "a b"}], "save": ""}, "cannot be a variable"),
        ({"rows": [{"name": "needed"}]}, "nothing was sent.\nneeded: required"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_sent_or_saved(scene, recipe, upstream, changes, message):
    assert message in submit(scene, title="Other", **changes).text
    assert (upstream.received, SavedRecipe.objects.get().title) == ([], recipe.title)


def test_a_trial_needs_the_store_s_tools_but_not_its_scripts(scene, recipe):
    scene.world.change_store(scripts=False)
    assert "Kettle" in submit(scene).text

    scene.world.change_store(disable=["shop_get_item"])
    assert "offers no tool named shop_get_item" in submit(scene).text


def test_a_logged_script_starts_a_recipe(scene):
    scene.world.agent("bolt").call("run_script", code=CODE)
    scene.world.settle()
    client, link = scene.client("superuser"), f"{ADD}?call={Call.objects.get(tool='run_script').pk}"

    assert link in client.get(f"/admin/gateway/call/{link.rpartition('=')[2]}/change/").text
    assert client.get(link).context["form"].initial == {"code": CODE, "store": scene.other.pk, "api": scene.api}
    assert client.get(f"{ADD}?call=x").status_code == 404


def test_a_pack_s_recipe_is_read_and_not_changed(scene, monkeypatch):
    source = RecipeSource(name="count", title="Count", description="Counts.", code="20 + 22")
    monkeypatch.setattr(Api, "pack", load_pack("").model_copy(update={"recipes": (source,)}))
    Api.touch()
    client = scene.client("superuser")

    text = client.get(reverse("admin:recipe", args=["shop_count"])).text

    assert "20 + 22" in text
    assert "cannot be changed" in text
    for name in ("admin:recipe_change", "admin:recipe_delete"):
        assert client.post(reverse(name, args=["shop_count"])).status_code == 404
    assert "already named shop_count" in submit(scene, name="count", save="").text


def test_every_page_that_lists_tools_opens_with_a_recipe(scene, recipe):
    scene.world.agent().call("shop_item_name")
    scene.world.settle()
    client, store = scene.client("superuser"), [scene.store.pk]
    pages = [("recipes", []), ("recipe", ["shop_item_name"]), ("toolset_tools", [ToolSet.objects.get().pk])]
    for name, arguments in [*pages, *((name, store) for name in ("store_tools", "playground", "store_curation"))]:
        text = client.get(reverse(f"admin:{name}", args=arguments), {"q": "item name"}).text
        assert "shop_item_name" in text, name
        assert "<b>name" not in text
    for path in ("tenants/matrix/", f"tenants/tenant/{store[0]}/overview/", "tenants/toolset/", "specs/tool/"):
        assert client.get(f"/admin/{path}").status_code == 200


def test_a_recipe_that_lacks_a_tool_is_not_offered_and_says_why(scene, recipe):
    scene.world.add_api("depot")
    save_recipe(scene.api, "both", RECIPE | {"code": f"await call('depot_get_item')\n{CODE}"}, actor=COMMAND_LINE)
    client = scene.client("operator")

    def obstacles():
        tools = client.get(reverse("admin:store_tools", args=[scene.store.pk])).context["picker"]["state"]["tools"]
        offered = {name for name, each in tools.items() if each.get("on") and "unavailable" not in each}
        assert offered == {name for name in scene.world.agent().tools() if name in tools}
        return [tools[name].get("unavailable") for name in ("shop_item_name", "shop_both")]

    assert obstacles() == [None, "needs depot_get_item"]
    scene.world.add_store(api="depot")
    assert obstacles() == [None, None]
    store = scene.world.change_store(disable=["shop_get_item"])
    assert obstacles() == ["needs shop_get_item"] * 2
    assert "needs shop_get_item" in explain_gaps(store)
    assert "needs shop_get_item" in client.get(reverse("admin:recipe", args=["shop_both"])).text


def test_the_management_api_lists_pages_and_switches_recipes(scene, recipe, client):
    root = scene.people["superuser"]
    headers = {"authorization": f"Bearer {create_token(root, 'test', actor=root)[1]}"}

    def ask(path, body=None, method="post"):
        if body is None:
            return client.get(f"/api/v1/{path}", headers=headers).json()
        return getattr(client, method)(f"/api/v1/{path}", body, "application/json", headers=headers)

    first = ask("tools/?risk=read&limit=2")
    rest = ask(f"tools/?risk=read&cursor={first['next_cursor']}")
    names = [each["name"] for each in first["results"] + rest["results"]]
    assert (names, rest["next"]) == (["shop_get_item", "shop_item_name", "shop_list_items"], None)
    assert ask("tools/shop_item_name/")["uses"] == ["shop_get_item"]
    assert ask("tools/shop_item_name/", {"title": "New"}, "patch").status_code == 409
    ask("tenants/acme/tools/switch/", {"tools": ["shop_get_item"], "on": False})
    (listed,) = ask("tenants/acme/tools/?area=Recipes")["results"]
    assert (listed["offered"], listed["obstacle"]) == (False, "needs shop_get_item")
    switched = ask("tenants/acme/tools/switch/", {"tools": ["shop_item_name"], "on": False})
    assert switched.json()["changed"] == ["shop_item_name"]

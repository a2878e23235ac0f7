import json

from playwright.sync_api import expect

from tests.support.command import Portaria
from tests.support.documents import shop
from tests.support.official import with_official_client
from tests.support.scene import PASSWORD
from tests.support.serving import eventually


async def tool_names(client):
    return [tool.name for tool in (await client.list_tools()).tools if tool.name.startswith("shop_")]


def test_the_admin_alone_leads_to_a_store_that_answers_and_a_switch_takes_a_tool_away(tmp_path, upstream, page):
    portaria = Portaria(tmp_path)
    (tmp_path / "shop.json").write_text(json.dumps(shop()))
    portaria.run("createsuperuser", "--noinput", "--username=boss", "--email=", DJANGO_SUPERUSER_PASSWORD=PASSWORD)

    with portaria.serving() as (_, server):
        page.goto(server, timeout=120_000)
        page.get_by_label("Username or email").fill("boss")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.locator("#content a[href$='/api/add/']").click()
        page.locator("#id_slug").fill("shop")
        page.locator("#id_upload").set_input_files(tmp_path / "shop.json")
        page.get_by_role("button", name="Import").click()
        page.locator("#content a[href*='/tenant/add/']").click(timeout=120_000)

        page.get_by_label("Store name").fill("Corner")
        page.get_by_role("button", name="Continue").click()
        page.locator("[name='credentials.key']").fill("the-store-key")
        page.get_by_text("Advanced").click()
        page.get_by_label("Send to").fill(upstream.url)
        page.get_by_role("button", name="Continue").click()
        page.locator("[name=reads]").check()
        page.get_by_role("button", name="Add the store").click()
        url, key = page.inner_text("#mcp-url pre"), page.inner_text("#key-secret pre")
        eventually(lambda: page.request.get(url.replace("/mcp", "/tools.json"), headers={"x-api-key": key}).ok)

        assert with_official_client(url, key, tool_names) == ["shop_get_item", "shop_list_items"]
        assert not with_official_client(url, key, lambda client: client.call_tool("shop_get_item", {"id": 1})).is_error
        assert upstream.received[-1].headers["x-shop-key"] == "the-store-key"

        page.locator("#nav-sidebar").get_by_role("link", name="Stores", exact=True).click()
        page.get_by_role("link", name="Corner", exact=True).click()
        page.locator(".tabs").get_by_role("link", name="Tools").click()
        page.get_by_label("Get item").uncheck()
        expect(page.locator("[data-meter=count]")).to_have_text("1", timeout=30_000)
        eventually(lambda: with_official_client(url, key, tool_names) == ["shop_list_items"])

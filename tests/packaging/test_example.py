import json
from pathlib import Path

import yaml

from tenants.models import Tenant

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "vtex.yaml"


def stand_in(server, path, parameter):
    operation = {
        "summary": "Stand-in",
        "parameters": [{"name": parameter, "in": "path", "required": True, "schema": {"type": "string"}}],
        "security": [{"appKey": [], "appToken": []}],
        "responses": {"200": {"description": "OK"}},
    }
    return json.dumps(
        {"openapi": "3.0.0", "info": {"title": path}, "servers": [{"url": server}], "paths": {path: {"get": operation}}}
    )


def test_the_readme_shows_the_example():
    assert EXAMPLE.read_text() in (ROOT / "README.md").read_text()


def test_the_example_gives_each_store_its_own_tools_keys_and_quota(world, upstream, monkeypatch):
    source = world.folder / "source"
    source.mkdir()
    orders = stand_in("https://{accountName}.vtexcommercestable.com.br", "/api/oms/pvt/orders/{orderId}", "orderId")
    (source / "VTEX - Orders API.json").write_text(orders)
    prices = stand_in("https://api.vtex.com/{accountName}", "/pricing/pipeline/catalog/{priceTableId}", "priceTableId")
    (source / "VTEX - Stand-in.json").write_text(prices)
    for name in ("ACME_KEY", "ACME_TOKEN", "BRAVO_KEY", "BRAVO_TOKEN"):
        monkeypatch.setenv(name, f"value-of-{name}")
    config = yaml.safe_load(EXAMPLE.read_text())
    config["apis"]["vtex"]["source"] = str(source)
    for store in config["tenants"].values():
        store["connections"]["vtex"]["send_to"] = upstream.url

    world.apply(config)
    acme, bravo = world.agent("acme"), world.agent("bravo")
    (own_tool,) = bravo.tools().keys() - acme.tools().keys()
    acme.call("vtex_get_order", orderId="1-01")
    bravo.call(own_tool, priceTableId="1")

    assert "vtex_get_order" not in bravo.tools()
    assert [
        (each.headers["X-Forwarded-Host"], each.path, each.headers["X-VTEX-API-AppToken"]) for each in upstream.received
    ] == [
        ("acme.vtexcommercestable.com.br", "/api/oms/pvt/orders/1-01", "value-of-ACME_TOKEN"),
        ("api.vtex.com", "/bravo/pricing/pipeline/catalog/1", "value-of-BRAVO_TOKEN"),
    ]
    assert list(Tenant.objects.values_list("slug", "per_minute")) == [("acme", 600), ("bravo", 60)]

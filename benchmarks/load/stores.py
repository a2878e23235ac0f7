"""The configuration that the VTEX benchmarks apply."""

from load.shop import ZONE

OUT_OF_REACH = {"per_minute": 10**8, "per_day": 10**9, "concurrent": 1000}


def vtex_stores(source, count=1, send_to="", **settings):
    """Stores named `store0` and up, each with every tool of an archive of vtex/openapi-schemas."""
    credentials = {"appKey": "sample-key", "appToken": "sample-token"}
    connection = {"variables": {"accountName": "sample"}, "credentials": credentials, "send_to": send_to}
    store = {"enable": ["*"], "connections": {"vtex": connection}, **settings}
    return {
        "apis": {"vtex": {"pack": "vtex", "source": str(source.resolve())}},
        "tenants": {f"store{number}": store for number in range(count)},
    }


def shop_stores(source, accounts, send_to, **settings):
    """Returns a store for each of these accounts of shop_server.py, which neither quota nor pacing slows."""
    config = vtex_stores(source, send_to=send_to, time_zone=ZONE, currency="BRL", quota=OUT_OF_REACH)
    [store] = config["tenants"].values()
    connection = store["connections"]["vtex"] | {"paced": False}
    connections = {account: {"vtex": connection | {"variables": {"accountName": account}}} for account in accounts}
    return config | {
        "tenants": {account: store | {"connections": connections[account]} | settings for account in accounts}
    }

"""The configuration that the VTEX benchmarks apply."""


def vtex_stores(source, count=1, send_to="", **settings):
    """Stores named `store0` and up, each with every tool of an archive of vtex/openapi-schemas."""
    credentials = {"appKey": "sample-key", "appToken": "sample-token"}
    connection = {"variables": {"accountName": "sample"}, "credentials": credentials, "send_to": send_to}
    store = {"enable": ["*"], "connections": {"vtex": connection}, **settings}
    return {
        "apis": {"vtex": {"pack": "vtex", "source": str(source.resolve())}},
        "tenants": {f"store{number}": store for number in range(count)},
    }

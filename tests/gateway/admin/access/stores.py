from tests.gateway.admin.access import Rule, model_rules, of_store


def of_connection(scene):
    return [scene.store.pk, scene.api.slug]


RULES = {
    **model_rules("tenants_tenant", see="viewer", change="operator", add="superuser", obj=lambda scene: scene.store),
    "admin:store": Rule("viewer", "owner", of_store),
    "admin:store_suspend": Rule("viewer", "owner", of_store),
    "admin:store_close": Rule("owner", arguments=of_store),
    "admin:store_copy": Rule("owner", arguments=of_store),
    "admin:store_connection": Rule("owner", arguments=of_connection),
    "admin:store_connection_test": Rule("viewer", "operator", of_connection),
    "admin:store_connection_remove": Rule("owner", arguments=of_connection),
    "admin:store_bulk": Rule("stranger"),
    "admin:store_matrix": Rule("stranger"),
    "admin:store_csv": Rule("superuser"),
    "admin:store_csv_template": Rule("superuser", arguments=lambda scene: [scene.api.slug]),
}

from specs.models import Tool
from tenants.models import ToolSet
from tests.gateway.admin.access import Rule, model_rules, of_store


def toolset(scene):
    return ToolSet.objects.get(name="reading")


def of_toolset(scene):
    return [toolset(scene).pk]


RULES = {
    "admin:store_tools": Rule("viewer", "operator", of_store),
    "admin:playground": Rule("operator", arguments=of_store),
    "admin:toolset_tools": Rule("stranger", "superuser", of_toolset),
    "admin:toolset_copy": Rule("superuser", arguments=of_toolset),
    **model_rules(
        "tenants_toolset", see="stranger", change="superuser", add="superuser", delete="superuser", obj=toolset
    ),
    **model_rules(
        "specs_tool", see="stranger", change="superuser", obj=lambda _: Tool.objects.get(name="shop_get_item")
    ),
}

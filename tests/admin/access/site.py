from tests.admin.access import Rule

RULES = {
    "home": Rule("anonymous"),
    "set_language": Rule("anonymous"),
    "admin:index": Rule("stranger"),
    "admin:jsi18n": Rule("stranger"),
    "admin:app_list": Rule("superuser", arguments=lambda scene: ["tenants"]),
    "admin:autocomplete": Rule("nobody"),  # no field uses it
    "admin:view_on_site": Rule("nobody", arguments=lambda scene: [1, scene.store.pk]),
}

"""Explains to staff why each tool is on or off."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from specs.catalog.tools import Catalog
from specs.outbound.access import Unavailable
from tenants.models import Tenant, ToolSet
from tenants.tools.selection import in_toolset, sole_tool, tool_obstacle


@dataclass(frozen=True)
class ToolState:
    """Whether a tool is on, and the reason to show."""

    on: bool
    why: str
    fixed: bool = False  # a wildcard keeps it off, so its own switch can do nothing


def store_states(tenant: Tenant, catalog: Catalog) -> dict[str, ToolState]:
    """Returns the state of each tool that a store's settings mention. Other tools are off."""
    sources = defaultdict(list)
    for toolset in tenant.toolsets.select_related("api"):
        source = _("From the tool set “%(name)s”.") % {"name": toolset.title}
        for name in in_toolset(toolset, catalog):
            sources[name].append(source)
    return _states(catalog, sources, tenant.enable, tenant.disable)


def toolset_states(toolset: ToolSet, catalog: Catalog) -> dict[str, ToolState]:
    if toolset.api_id:
        return dict.fromkeys(in_toolset(toolset, catalog), ToolState(True, _("Chosen by the pack.")))
    return _states(catalog, defaultdict(list), toolset.include, toolset.exclude)


def stores_with(stores: QuerySet[Tenant], catalog: Catalog, name: str) -> list[tuple[Tenant, Unavailable | None]]:
    """Returns the stores that have a tool switched on, each with the reason it is unavailable, if any."""
    holding = [toolset for toolset in ToolSet.objects.all() if name in in_toolset(toolset, catalog)]
    through_sets = set(stores.filter(toolsets__in=holding).values_list("pk", flat=True))
    related = ("connections", "toolsets") if name in catalog.recipes else ("connections",)
    return [
        (store, tool_obstacle(store, catalog, name))
        for store in stores.exclude(status=Tenant.Status.CLOSED).prefetch_related(*related)
        if (store.pk in through_sets or _matches(store.enable, catalog, name, granting=True))
        and not _matches(store.disable, catalog, name, granting=False)
    ]


def _matches(selectors: list[str], catalog: Catalog, name: str, *, granting: bool) -> bool:
    patterns = (text for text in selectors if text == "*" or ":" in text)
    return name in selectors or name in catalog.select(patterns, granting=granting)


def _states(
    catalog: Catalog, sources: defaultdict[str, list[str]], grants: Iterable[str], blocks: Iterable[str]
) -> dict[str, ToolState]:
    switched_on, switched_off = _("Switched on here."), _("Switched off here.")
    for text in grants:
        source = switched_on if sole_tool(text, catalog) else _("From the rule “%(rule)s”.") % {"rule": text}
        for name in catalog.select([text], granting=True):
            sources[name].append(source)
    found = {name: ToolState(True, " ".join(dict.fromkeys(texts))) for name, texts in sources.items()}
    by_rule: dict[str, ToolState] = {}
    for text in blocks:
        if sole := sole_tool(text, catalog):
            found[sole] = ToolState(False, switched_off)
        else:
            why = _("Kept off by the rule “%(rule)s”, which always wins. Remove the rule in the settings.")
            by_rule |= dict.fromkeys(
                catalog.select([text], granting=False), ToolState(False, why % {"rule": text}, True)
            )
    return found | by_rule

"""Switches tools on and off. Each change is a difference, made under the row's lock, so two editors lose nothing."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from common.audit import Actor, record, require_superuser
from common.errors import ConfigError
from specs.catalog.tools import Catalog, catalogs
from tenants.access.locking import open_tenant
from tenants.models import Role, Tenant, ToolSet
from tenants.stores.lifecycle import revise_tenant, save_tenant
from tenants.tools.selection import in_toolsets, sole_tool
from tenants.tools.toolsets import revise_toolset


@dataclass
class SwitchResult:
    """The tools that a switch changed, and those that it left alone."""

    changed: list[str] = field(default_factory=list)
    restricted: list[str] = field(default_factory=list)  # left off, because they were part of a group
    overruled: list[str] = field(default_factory=list)  # left as they were, because a wildcard decides


@transaction.atomic
def switch_tools(
    tenant: Tenant, names: Collection[str], *, on: bool, actor: Actor, group: bool = False
) -> SwitchResult:
    """Switches a store's tools on or off. With `group`, restricted tools are not switched on."""
    tenant = open_tenant(tenant, actor, Role.OPERATOR)
    toolsets = list(tenant.toolsets.all())
    lists = _Lists(tenant.enable, tenant.disable, lambda catalog: in_toolsets(toolsets, catalog))
    result = lists.switch(names, on=on, group=group)
    if result.changed:
        revise_tenant(tenant, {"enable": lists.grants, "disable": lists.blocks}, actor)
        record(
            actor,
            "store.changed",
            tenant,
            tenant=tenant.slug,
            **_details(result, "switched_on" if on else "switched_off"),
        )
    return result


@transaction.atomic
def switch_in_toolset(
    toolset: ToolSet, names: Collection[str], *, on: bool, actor: Actor, group: bool = False
) -> SwitchResult:
    require_superuser(actor)
    toolset = ToolSet.objects.select_for_update().get(pk=toolset.pk)
    lists = _Lists(toolset.include, toolset.exclude, lambda catalog: set())
    result = lists.switch(names, on=on, group=group)
    revise_toolset(toolset, {"include": lists.grants, "exclude": lists.blocks})
    if result.changed:
        record(actor, "toolset.changed", toolset, **_details(result, "switched_on" if on else "switched_off"))
    return result


@transaction.atomic
def pin_tools(tenant: Tenant, names: Collection[str], *, on: bool, actor: Actor) -> SwitchResult:
    """Pins or unpins a store's tools. A pinned tool stays listed when agents must search for the others."""
    tenant = open_tenant(tenant, actor, Role.OPERATOR)
    result, pinned = SwitchResult(), list(tenant.pinned)
    for catalog, wanted in _by_catalog(names):
        before = catalog.select(pinned, granting=False)
        if on:
            changed = wanted - before
            pinned += sorted(changed)
        else:
            overruled = wanted & catalog.select(_without(pinned, wanted, catalog), granting=False)
            changed = (wanted & before) - overruled
            pinned = _without(pinned, changed, catalog)
            result.overruled += sorted(overruled)
        result.changed += sorted(changed)
    if result.changed:
        revise_tenant(tenant, {"pinned": pinned}, actor)
        record(actor, "store.changed", tenant, tenant=tenant.slug, **_details(result, "pinned" if on else "unpinned"))
    return result


@transaction.atomic
def use_toolset(tenant: Tenant, toolset: ToolSet, *, on: bool, actor: Actor) -> None:
    tenant = open_tenant(tenant, actor, Role.OPERATOR)
    others = list(tenant.toolsets.exclude(pk=toolset.pk))
    save_tenant(tenant, {"toolsets": [*others, toolset] if on else others}, actor=actor)


@dataclass
class _Lists:
    """A store's or tool set's selectors: `grants` add to the `given` tools, and `blocks` override both."""

    grants: list[str]
    blocks: list[str]
    given: Callable[[Catalog], set[str]]

    def switch(self, names: Collection[str], *, on: bool, group: bool) -> SwitchResult:
        result = SwitchResult()
        for catalog, wanted in _by_catalog(names):
            current = self._granted(catalog) - catalog.select(self.blocks, granting=False)
            if on:
                restricted = {name for name in wanted - current if group and catalog.tools[name].definition.restricted}
                asked = wanted - current - restricted
                overruled = asked & catalog.select(_without(self.blocks, asked, catalog), granting=False)
                changed = asked - overruled
                self.blocks = _without(self.blocks, changed, catalog)
                self.grants = self.grants + sorted(changed - self._granted(catalog))
                result.restricted += sorted(restricted)
                result.overruled += sorted(overruled)
            else:
                changed = wanted & current
                self.grants = _without(self.grants, changed, catalog)
                self.blocks = self.blocks + sorted(changed & self._granted(catalog))
            result.changed += sorted(changed)
        return result

    def _granted(self, catalog: Catalog) -> set[str]:
        return self.given(catalog) | catalog.select(self.grants, granting=True)


def _without(selectors: list[str], names: set[str], catalog: Catalog) -> list[str]:
    return [text for text in selectors if sole_tool(text, catalog) not in names]


def _by_catalog(names: Collection[str]) -> list[tuple[Catalog, set[str]]]:
    found = [(catalog, wanted) for catalog in catalogs().values() if (wanted := catalog.tools.keys() & set(names))]
    if unknown := set(names).difference(*(wanted for _catalog, wanted in found)):
        message = _("There is no tool named %(name)s. It may have been retired: reload the page.")
        raise ConfigError(message % {"name": min(unknown)[:100]})
    return found


def _details(result: SwitchResult, label: str) -> dict[str, str]:
    """Returns audit details that name only the changed tools, as the whole lists can hold a thousand."""
    return {label: ", ".join(result.changed)}

"""Which tools a tenant has chosen, and which of those its connections can offer."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from specs.catalog import Catalog, catalogs
from specs.errors import ConfigError
from specs.models import Tool
from specs.outbound.access import Access, Target, Unavailable
from specs.selectors import parse_selector
from specs.wire.arguments import nearest
from tenants.models import Connection, Tenant, ToolSet


def in_toolset(toolset: ToolSet, catalog: Catalog) -> set[str]:
    if toolset.api_id:
        return set(catalog.starter_set(toolset.starter_name)) if toolset.api_id == catalog.id else set()
    return catalog.select(toolset.include, granting=True) - catalog.select(toolset.exclude, granting=False)


def in_toolsets(toolsets: Iterable[ToolSet], catalog: Catalog) -> set[str]:
    return set().union(*(in_toolset(toolset, catalog) for toolset in toolsets))


def disabled(tenant: Tenant, catalog: Catalog) -> set[str]:
    return catalog.select(tenant.disable, granting=False)


def selected(tenant: Tenant, catalog: Catalog) -> set[str]:
    chosen = in_toolsets(tenant.toolsets.all(), catalog) | catalog.select(tenant.enable, granting=True)
    return chosen - disabled(tenant, catalog)


def access_of(connection: Connection, catalog: Catalog) -> Access:
    defaults = {name: each.default for name, each in catalog.pack.variables.items() if each.default}
    return Access(
        pack=catalog.pack,
        hosts=catalog.hosts,
        variables=defaults | connection.variables,
        credentials=connection.read_credentials(),
        send_to=connection.send_to,
        base_url=connection.base_url,
    )


def targets(access: Access, catalog: Catalog) -> dict[str, Target | Unavailable]:
    """For each tool, where the connection would send it or why it cannot."""
    found: dict[str, Target | Unavailable] = {}
    for group in catalog.by_needs:
        found |= dict.fromkeys((tool.name for tool in group), access.target(group[0].operation))
    return found


def clean_selectors(values: Mapping[str, Any], *fields: str) -> dict[str, Any]:
    """`values` with its lists of selectors checked. A misspelt `disable` must not pass for one that works."""
    cleaned = dict(values)
    for field in values.keys() & set(fields):
        if not isinstance(values[field], list) or not all(isinstance(text, str) for text in values[field]):
            raise ConfigError(_("Give a list of selectors."), field=field)
        cleaned[field] = list(dict.fromkeys(text.strip() for text in values[field]))
        try:
            _check_exist(cleaned[field])
        except ConfigError as error:
            raise ConfigError(error, field=field) from None
    return cleaned


def _check_exist(texts: list[str]) -> None:
    selectors, known = [parse_selector(text) for text in texts], catalogs()
    if wanted := {selector.name for selector in selectors if selector.name}:
        names = set(Tool.objects.values_list("name", flat=True))
        for name in sorted(wanted - names):
            message = _("There is no tool named %(name)s.") % {"name": name}
            if close := nearest(name, names):
                message += " " + _("The nearest are: %(names)s.") % {"names": ", ".join(close)}
            raise ConfigError(message)
    for selector in selectors:
        if selector.api and selector.api not in known:
            raise ConfigError(_("There is no API named %(name)s.") % {"name": selector.api})


def availability(tenant: Tenant, catalog: Catalog) -> dict[str, Unavailable]:
    """The tools that the tenant could not offer even if it selected them."""
    connection = next((each for each in tenant.connections.all() if each.api_id == catalog.id), None)
    if connection is None:
        return dict.fromkeys(catalog.tools, Unavailable("connection", catalog.title))
    found = targets(access_of(connection, catalog), catalog)
    return {name: target for name, target in found.items() if isinstance(target, Unavailable)}


def why_unavailable(reason: Unavailable) -> str:
    messages = {
        "connection": _("no connection to %(detail)s"),
        "credential": _("missing credential: %(detail)s"),
        "variable": _("missing or wrong variable: %(detail)s"),
        "host": _("host not approved: %(detail)s"),
        "server": _("the document names no server, so the connection needs a base URL"),
    }
    return messages[reason.cause] % {"detail": reason.detail}


def explain_gaps(tenant: Tenant) -> str:
    """How many tools the tenant offers, and why other selected ones are not offered."""
    offered, gaps = 0, Counter[str]()
    for catalog in catalogs().values():
        if names := selected(tenant, catalog):
            unavailable = availability(tenant, catalog)
            offered += len(names - unavailable.keys())
            gaps.update(why_unavailable(unavailable[name]) for name in sorted(names & unavailable.keys()))
    text = ngettext("offers %(count)s tool.", "offers %(count)s tools.", offered) % {"count": offered}
    if gaps:
        reasons = "; ".join(reason for reason, _count in gaps.most_common(3))
        text += " " + _("Selected but unavailable: %(count)s (%(reasons)s).") % {
            "count": gaps.total(),
            "reasons": reasons,
        }
    return text

"""Reports the tools that a store's agents use and fail to find, over the log's retention period."""

from typing import Any

from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import Lower, Trim
from django.utils.translation import gettext as _

from common.audit import Actor, require_superuser
from common.errors import ConfigError
from gateway.models import Outcome
from specs.catalog.tools import ServedTool, catalogs
from specs.compiler.naming import BuiltIn
from tenants.models import Tenant, ToolSet
from tenants.tools.toolsets import save_toolset


def searches_without_results(store: Tenant) -> QuerySet[Any, Any]:
    """Returns the searches that found nothing, the most frequent first: each `query`, `times` and `last` try."""
    searches = store.calls.filter(tool=BuiltIn.SEARCH_TOOLS.value, outcome=Outcome.OK).exclude(detail="")
    counted = searches.values(query=Lower(Trim("detail"))).annotate(times=Count("pk"), last=Max("at"))
    return counted.order_by("-times", "-last")


def used_tools(store: Tenant) -> list[tuple[ServedTool, int]]:
    """Returns the tools that a store has called and that still exist, with their counts, the most called first."""
    serving = {name: tool for catalog in catalogs().values() for name, tool in catalog.tools.items()}
    counts = store.tool_usage.values_list("tool").annotate(total=Sum("calls")).order_by("-total", "tool")
    return [(serving[name], int(total)) for name, total in counts if name in serving]


def toolset_from_use(store: Tenant, name: str, *, actor: Actor) -> ToolSet:
    """Creates a tool set of the tools that a store has called.

    Restricted tools are left out: other stores may take the set, and each must choose those for itself.
    """
    require_superuser(actor)
    include = sorted(tool.name for tool, _calls in used_tools(store) if not tool.definition.restricted)
    if not include:
        raise ConfigError(_("This store has called no tool that could go in a tool set."))
    return save_toolset(ToolSet(), {"name": name, "include": include}, actor=actor)

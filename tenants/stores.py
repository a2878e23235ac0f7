"""Changes to a tenant's own settings."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from specs.audit import Actor, assign, record
from specs.errors import ConfigError
from tenants.models import Tenant
from tenants.selection import clean_selectors


@transaction.atomic
def save_tenant(tenant: Tenant, values: Mapping[str, Any], *, actor: Actor) -> Tenant:
    """Creates or changes a tenant. `values` holds only what is to change; `toolsets` is a list of ToolSet."""
    is_new = tenant.pk is None
    if not is_new:
        tenant = open_tenant(tenant)
    values = clean_selectors(values, "enable", "disable", "pinned")
    toolsets = values.pop("toolsets", None)
    changes = assign(tenant, values)
    if "slug" in changes and not is_new:
        raise ConfigError(_("A store's short name cannot be changed."), field="slug")
    if is_new:
        tenant.save()
    if toolsets is not None:
        before, after = sorted(map(str, tenant.toolsets.all())), sorted(set(map(str, toolsets)))
        if before != after:
            tenant.toolsets.set(toolsets)
            changes["toolsets"] = [before, after]
    if is_new or changes:
        tenant.save()
        record(actor, "store.added" if is_new else "store.changed", tenant, tenant=tenant.slug, **changes)
    return tenant


def open_tenant(tenant: Tenant) -> Tenant:
    """The tenant, locked for a change. A closed one takes none."""
    tenant = tenant.locked()
    if tenant.status == Tenant.Status.CLOSED:
        raise ConfigError(_("The store %(name)s is closed, and cannot be changed.") % {"name": tenant})
    return tenant

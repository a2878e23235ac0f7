"""Locks a store for a change, once the actor's role and the store's status allow it."""

from django.utils.translation import gettext as _

from common.audit import Actor
from common.errors import ConfigError
from tenants.access.roles import require_role
from tenants.models import Role, Tenant


def open_tenant(tenant: Tenant, actor: Actor, role: Role) -> Tenant:
    """Returns the store locked for a change, or raises if the actor lacks `role` or the store is closed."""
    require_role(actor, tenant, role)
    tenant = tenant.locked()
    refuse_if_closed(tenant)
    return tenant


def refuse_if_closed(tenant: Tenant) -> None:
    if tenant.status == Tenant.Status.CLOSED:
        raise ConfigError(_("The store %(name)s is closed, and cannot be changed.") % {"name": tenant})

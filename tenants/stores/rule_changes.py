"""Adds, replaces and removes one of a store's rules, leaving a colleague's changes to the others."""

import hashlib
import json

from django.db import transaction
from django.utils.translation import gettext as _

from common.audit import Actor
from common.errors import ConfigError
from tenants.access.locking import open_tenant
from tenants.models import Role, Tenant
from tenants.stores.lifecycle import save_tenant
from tenants.tools.rules import StoredRule


def rule_id(rule: StoredRule) -> str:
    """Returns a name for a rule that, unlike its place in the list, never comes to mean another."""
    return hashlib.sha256(json.dumps(rule, sort_keys=True).encode()).hexdigest()[:16]


@transaction.atomic
def change_rule(tenant: Tenant, old: StoredRule | None, new: StoredRule | None, *, actor: Actor) -> None:
    """Puts `new` in the place of `old`. With no `old` it adds a rule, and with no `new` it removes one."""
    rules = list(open_tenant(tenant, actor, Role.OWNER).rules)
    if old is not None and old not in rules:
        raise ConfigError(_("That rule has been changed or removed meanwhile. Check the list."))
    place = len(rules) if old is None else rules.index(old)
    rules[place : place + 1] = [new] if new else []
    save_tenant(tenant, {"rules": rules}, actor=actor)

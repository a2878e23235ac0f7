"""What every function that makes a change uses: who acts, validation, and the audit trail."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models

from common.errors import ConfigError
from specs.models import AuditEntry

# A person, or the name of what acted without one.
Actor = User | str
COMMAND_LINE = "command line"
PORTARIA = "Portaria"  # for what follows by itself from another change


def require_superuser(actor: Actor) -> None:
    """What stores share is changed by superusers and commands only."""
    if not isinstance(actor, str) and not actor.is_superuser:
        raise PermissionDenied


def record(actor: Actor, action: str, target: object, *, tenant: str = "", **details: Any) -> None:
    """Call it in the transaction that makes the change. `details` must hold no secret."""
    AuditEntry.objects.create(
        user=None if isinstance(actor, str) else actor,
        actor=str(actor),
        action=action,
        tenant_slug=tenant,
        target=str(target)[:300],
        details=details,
    )


def assign(instance: models.Model, values: Mapping[str, Any], skip: tuple[str, ...] = ()) -> dict[str, Any]:
    """Sets fields and validates the result. Returns the old and new value of those that changed."""
    changes = {name: [getattr(instance, name), new] for name, new in values.items() if getattr(instance, name) != new}
    for name, (_, new) in changes.items():
        setattr(instance, name, new)
    try:
        instance.full_clean(exclude=[*skip, *(field.name for field in instance._meta.fields if not field.editable)])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise ConfigError(" ".join(messages), field="" if field == "__all__" else field) from None
    return changes

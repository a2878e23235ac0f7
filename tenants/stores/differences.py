"""Says in words what a change would do to a store."""

from collections.abc import Mapping
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from tenants.models import Tenant


def describe(tenant: Tenant, values: Mapping[str, Any]) -> list[str]:
    """Returns a line for each difference that saving `values` with `save_tenant` would make."""
    lines = []
    for name, new in values.items():
        field: Any = Tenant._meta.get_field(name)
        label = capfirst(field.verbose_name)
        old = list(tenant.toolsets.all()) if name == "toolsets" else getattr(tenant, name)
        if isinstance(new, list):
            for message, ours, theirs in (
                (_("%(setting)s: add %(names)s"), new, old),
                (_("%(setting)s: remove %(names)s"), old, new),
            ):
                if names := [each if isinstance(each, str) else each.title for each in ours if each not in theirs]:
                    lines.append(message % {"setting": label, "names": ", ".join(names)})
        elif old != new:
            shown = dict(field.flatchoices) | {"": "-"}
            lines.append(f"{label}: {shown.get(old, old)} → {shown.get(new, new)}")
    return lines

from django.contrib import admin

from specs.admin.base import ReadOnly
from specs.models import AuditEntry


@admin.register(AuditEntry)
class AuditEntryAdmin(ReadOnly):
    list_display = ["at", "actor", "action", "tenant_slug", "target"]
    exclude = ["user"]

from django.contrib import admin

from gateway.models import Call
from specs.admin.base import ReadOnly


@admin.register(Call)
class CallAdmin(ReadOnly):
    list_display = ["at", "tenant", "caller", "tool", "outcome", "status", "milliseconds"]
    list_filter = ["outcome", "risk", "tenant"]
    exclude = ["key_id"]
    show_full_result_count = False

"""The view behind the header's language button."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.views.i18n import set_language

from tenants.staff.languages import remember_language


def choose_language(request: HttpRequest) -> HttpResponse:
    """Sets the browser's language, and that of a signed-in person's emails."""
    if isinstance(request.user, User):
        remember_language(request.user, request.POST.get("language", ""), chosen=True)
    return set_language(request)

"""The changes that wait for a person."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from specs.pages import page, require_superuser


@page("review/", "review")
def review(request: HttpRequest) -> HttpResponse:
    require_superuser(request)
    return redirect("admin:index")

"""The page on which a signed-in person lets an app use a store, or their stores of a portfolio."""

import re
from typing import Any
from urllib.parse import urlsplit

import httpx
from django import forms
from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext_lazy as _
from oauth2_provider.exceptions import OAuthToolkitError
from oauth2_provider.models import Application
from oauth2_provider.oauth2_backends import get_oauthlib_core

from common.admin.pages import show, user_of
from common.errors import ConfigError
from gateway.oauth import clients
from gateway.oauth.grants import connect_app
from gateway.oauth.resources import Resource
from gateway.oauth.tokens import SCOPE
from tenants.admin.fields import ToolSetsField
from tenants.models import Tenant, ToolSet

_UNUSED = dict.fromkeys(["response_mode", "nonce", "claims"])  # OpenID's, which the library would obey or store


class ConsentForm(forms.Form):
    read_only = forms.BooleanField(
        label=_("Reads only"), required=False, help_text=_("The app can look things up, and change nothing.")
    )
    toolsets = ToolSetsField(
        ToolSet.objects.none(),
        label=_("Only these tool sets"),
        required=False,
        help_text=_("With none ticked, the app reaches all of the store's tools."),
    )

    def __init__(self, data: QueryDict | None, resource: Resource, stores: dict[Tenant, bool]) -> None:
        """`stores` are those that the person can connect now, and whether they may write in each."""
        self.resource, self.stores, may_write = resource, stores, any(stores.values())
        super().__init__(data, initial={"read_only": not may_write})
        fields: dict[str, Any] = self.fields
        fields["toolsets"].queryset = ToolSet.objects.filter(tenants__in=stores).distinct().select_related("api")
        if resource.is_portfolio:
            fields["toolsets"].help_text = _("With none ticked, the app reaches all of each store's tools.")
        if not may_write:
            fields["read_only"].disabled = True
            fields["read_only"].help_text = (
                _("You are a viewer in these stores, so the app can change nothing.")
                if resource.is_portfolio
                else _("You are a viewer in this store, so the app can change nothing.")
            )

    @property
    def listing(self) -> str:
        """Returns the stores as the page lists them. It sends them back, as they can change before it is answered."""
        return " ".join(_entry(store, may_write) for store, may_write in self.stores.items())

    def clean(self) -> None:
        """Sets `listed` to the stores that the page listed, if the person can still grant them as they were listed."""
        possible = {
            _entry(store, writes): (store, writes)
            for store, may_write in self.stores.items()
            for writes in (False, may_write)
        }
        entries = self.data.get("listed", "" if self.resource.is_portfolio else self.listing).split()
        if not entries or not possible.keys() >= set(entries):
            raise forms.ValidationError(_("Your access has changed since this page was shown. Check it again."))
        self.listed = dict(possible[entry] for entry in entries)


def _entry(store: Tenant, may_write: bool) -> str:
    return f"{store.slug}:{'write' if may_write else 'read'}"


def authorize(request: HttpRequest) -> HttpResponse:
    """Shows the consent page, or explains a faulty request.

    An error is never sent by redirect, as anyone can register a redirect address.
    """
    try:
        resource = _resource(request)
        stores = _stores(request, resource)
        _check_query(request)
        return _ask(request, resource, stores, _client(request))
    except Http404 as error:
        problem, status = str(error), 404
    except ConfigError as error:
        problem, status = str(error), 400
    except OAuthToolkitError as error:
        problem, status = f"{error.oauthlib_error.error}: {error.oauthlib_error.description}", 400
    response = show(request, "gateway/oauth/refused.html", _("This app cannot be connected"), problem=problem)
    response.status_code = status
    return response


def _ask(request: HttpRequest, resource: Resource, stores: dict[Tenant, bool], client: Application) -> HttpResponse:
    core, user, portfolio = get_oauthlib_core(), user_of(request), resource.portfolio()
    request.META["QUERY_STRING"] = request.GET.urlencode()  # the library fails on a stray % sign
    _scopes, asked = core.validate_authorization_request(request)
    uri, destination = asked["redirect_uri"], clients.destination_of(asked["redirect_uri"])
    form = ConsentForm(request.POST or None, resource, stores)
    if form.is_bound and "allow" not in request.POST:
        state = {"state": asked["state"]} if asked["state"] else {}
        return _back_to(uri, error="access_denied", **state)
    if form.is_valid():
        with transaction.atomic():
            grants = connect_app(form.listed, portfolio, client, destination, actor=user, **form.cleaned_data)
            agreed = {"redirect_uri": uri, "grants": grants, "resource": [resource.url], **_UNUSED}
            return _back_to(core.create_authorization_response(request, [SCOPE], agreed, allow=True)[0])
    return show(
        request,
        "gateway/oauth/consent.html",
        _("Connect an app"),
        form=form,
        portfolio=portfolio,
        client_name=client.name,
        publisher=urlsplit(client.client_id).netloc,
        destination=destination,
        is_local=clients.is_on_this_computer(uri),
    )


def _check_query(request: HttpRequest) -> None:
    """Refuses the faulty queries that django-oauth-toolkit would accept or crash on."""
    if len(request.GET.urlencode()) > 8000 or "%00" in request.GET.urlencode():
        raise ConfigError(_("The request is too long, or holds a null character."))
    if "redirect_uri" in request.GET and not clients.is_redirect_address(request.GET["redirect_uri"]):
        raise ConfigError(_("redirect_uri is not an address that an app can be reached at."))
    challenge, method = request.GET.get("code_challenge", ""), request.GET.get("code_challenge_method")
    if method != "S256" or not re.fullmatch(r"[\w-]{43}", challenge, re.A):
        raise ConfigError(_("The app must send a code_challenge, with S256 as its code_challenge_method."))
    if repeated := [name for name, values in request.GET.lists() if len(values) > 1]:
        raise ConfigError(_("The request repeats %(name)s.") % {"name": repeated[0]})
    if request.GET.get("response_type") != "code":
        raise ConfigError(_("response_type must be code."))


def _resource(request: HttpRequest) -> Resource:
    urls = request.GET.getlist("resource")
    if len(urls) != 1 or (resource := Resource.at(urls[0])) is None:
        message = _("The app must send one resource: the store's or portfolio's MCP URL, exactly as Portaria shows it.")
        raise ConfigError(f"invalid_target: {message}")
    return resource


def _stores(request: HttpRequest, resource: Resource) -> dict[Tenant, bool]:
    if stores := resource.stores_of(user_of(request)):
        return stores
    if resource.is_portfolio:
        raise Http404(_("None of your stores is in this portfolio with its sign-in for chat apps switched on."))
    raise Http404(_("You are not on this store's staff, or its sign-in for chat apps is switched off."))


def _client(request: HttpRequest) -> Application:
    client_id = request.GET.get("client_id", "")
    if clients.has_document(client_id) and request.method != "POST":  # a POST approves the client as shown
        return clients.load_client_document(client_id)
    client: Application | None = Application.objects.filter(client_id=client_id).first()
    if client:
        return client
    raise ConfigError(_("This client_id is not known here. Remove the connection in the app, and add it again."))


def _back_to(uri: str, **parameters: str) -> HttpResponse:
    location = httpx.URL(uri).copy_merge_params(parameters | {"iss": settings.PUBLIC_URL})
    return HttpResponse(status=303, headers={"Location": str(location)})  # Django's redirect refuses cursor://

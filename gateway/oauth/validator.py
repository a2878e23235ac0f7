"""Ties the library's codes and tokens to our grants. Each method runs inside its view's transaction.

Base classes are called by name, as mypy's `untyped_calls_exclude` does not see through `super()`.
"""

from typing import Any, Protocol
from uuid import UUID

from django.http import HttpRequest
from django.utils import timezone
from oauth2_provider.models import Application, RefreshToken
from oauth2_provider.models import Grant as Code
from oauth2_provider.oauth2_backends import OAuthLibCore
from oauth2_provider.oauth2_validators import OAuth2Validator

from common.audit import PORTARIA
from gateway.models import Grant
from gateway.models.grants import valid_grants
from gateway.oauth.grants import disconnect_app, locked_grants, update_grants
from gateway.oauth.tokens import REFRESH_GRACE, next_refresh_token, paired_access_token
from tenants.staff.keys import digest_of

# Any other would become an attribute of the library's request, where it could stand in for one of its own.
_FIELDS = ("grant_type", "client_id", "code", "code_verifier", "redirect_uri", "refresh_token", "resource")


class OAuthRequest(Protocol):
    """The parts of oauthlib's request that the validator uses. It adds `grants` and `repeated` itself."""

    grant_type: str
    refresh_token: str
    client: Application
    grants: list[Grant]  # one for each store that the code or token opens
    repeated: str | None  # the refresh token to answer with again, if this refresh repeats a recent one


class Backend(OAuthLibCore):
    def extract_body(self, request: HttpRequest) -> list[tuple[str, str]]:
        """Returns the form's known fields, with the code as its digest. The library digests only tokens."""
        fields = OAuthLibCore.extract_body(self, request)
        return [(name, digest_of(value) if name == "code" else value) for name, value in fields if name in _FIELDS]


class Validator(OAuth2Validator):
    def validate_scopes(self, *_: object, **__: object) -> bool:
        return True  # clients ask for scopes of their own invention, and all get ours

    def save_authorization_code(
        self, client_id: str, code: dict[str, str], request: OAuthRequest, *_: object, **__: object
    ) -> None:
        digest = digest_of(code["code"])
        OAuth2Validator.save_authorization_code(self, client_id, {"code": digest}, request)
        update_grants(request.grants, code=Code.objects.get(code=digest))

    def validate_code(
        self, client_id: str, code: str, client: Application, request: OAuthRequest, *_: object, **__: object
    ) -> bool:
        request.grants = locked_grants(valid_grants().filter(code__code=code))
        return bool(request.grants and OAuth2Validator.validate_code(self, client_id, code, client, request))

    def validate_refresh_token(
        self, refresh_token: str, client: Application, request: OAuthRequest, *_: object, **__: object
    ) -> bool:
        presented = RefreshToken.objects.filter(token_checksum=digest_of(refresh_token), application=client).first()
        if presented is None:
            return False
        request.grants = locked_grants(valid_grants().filter(refresh_token__token_family=presented.token_family))
        grant = next(iter(request.grants), None)
        if grant is None or grant.refresh_token is None or presented.resource != [grant.mcp_url]:
            return False
        request.repeated = _just_issued(grant.refresh_token, refresh_token)
        if grant.refresh_token != presented and not request.repeated:
            # Two parties hold it, and there is no telling which is the thief.
            disconnect_app(grant, actor=PORTARIA, token_reused=True)
            return False
        return bool(OAuth2Validator.validate_refresh_token(self, request.repeated or refresh_token, client, request))

    def save_bearer_token(self, token: dict[str, Any], request: OAuthRequest, *_: object, **__: object) -> None:
        """Stores new tokens on their grants. It changes `token` in place, which the library then answers with."""
        if request.grant_type == "refresh_token":
            current = request.grants[0].refresh_token
            assert current  # validate_refresh_token found the grants by it
            secret = request.repeated or next_refresh_token(request.refresh_token, _family(current))
            token.update(refresh_token=secret, access_token=paired_access_token(secret, _family(current)))
            if request.repeated:
                OAuth2Validator._check_and_set_request_resource(self, request)
                assert current.access_token  # _just_issued has checked it
                token["expires_in"] = int((current.access_token.expires - timezone.now()).total_seconds())
                return
        OAuth2Validator.save_bearer_token(self, token, request)
        issued = RefreshToken.objects.get(token_checksum=digest_of(token["refresh_token"]))
        update_grants(request.grants, refresh_token=issued, renewed_at=timezone.now())
        request.client.save(update_fields=["updated"])


def _family(token: RefreshToken) -> UUID:
    """Returns the id shared by a grant's refresh tokens. The column is nullable only for the library's old rows."""
    assert token.token_family
    return token.token_family


def _just_issued(current: RefreshToken, presented: str) -> str | None:
    """Returns the grant's refresh token, if a refresh has just issued it and `presented` is it or the one before.

    Everyone in a burst then gets the same pair, even one who already holds it. Replacing it again would end the access
    token that the others are about to use, and the app might keep whichever answer came last.
    """
    access, now = current.access_token, timezone.now()
    if access is None or access.expires <= now or current.created <= now - REFRESH_GRACE:
        return None
    for secret in (presented, next_refresh_token(presented, _family(current))):
        if digest_of(paired_access_token(secret, _family(current))) == access.token_checksum:
            return secret
    return None

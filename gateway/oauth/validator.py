"""Ties the library's codes and tokens to our grants. Each method runs inside its view's transaction."""

from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from oauth2_provider.models import Grant as Code
from oauth2_provider.models import RefreshToken
from oauth2_provider.oauth2_backends import OAuthLibCore
from oauth2_provider.oauth2_validators import OAuth2Validator

from common.audit import PORTARIA
from gateway.models.grants import valid_grants
from gateway.oauth.grants import locked_grant, revoke_grant
from gateway.oauth.tokens import REFRESH_GRACE, access_token_beside, next_refresh_token
from tenants.staff.keys import digest_of

# Any other would become an attribute of the library's request, where it could stand in for one of its own.
_FIELDS = ("grant_type", "client_id", "code", "code_verifier", "redirect_uri", "refresh_token", "resource")


class Backend(OAuthLibCore):
    def extract_body(self, request: HttpRequest) -> list[tuple[str, str]]:
        """Codes are stored as digests, which the library does only for tokens."""
        fields = super().extract_body(request)
        return [(name, digest_of(value) if name == "code" else value) for name, value in fields if name in _FIELDS]


class Validator(OAuth2Validator):
    def validate_scopes(self, *_: Any, **__: Any) -> bool:
        return True  # clients ask for scopes of their own invention, and all get ours

    def save_authorization_code(self, client_id: str, code: dict[str, str], request: Any, *_: Any, **__: Any) -> None:
        digest = digest_of(code["code"])
        super().save_authorization_code(client_id, {"code": digest}, request)
        request.grant.code = Code.objects.get(code=digest)
        request.grant.save(update_fields=["code"])

    def validate_code(self, client_id: str, code: str, client: Any, request: Any, *_: Any, **__: Any) -> bool:
        request.grant = locked_grant(valid_grants().filter(code__code=code))
        return bool(request.grant) and super().validate_code(client_id, code, client, request)

    def validate_refresh_token(self, refresh_token: str, client: Any, request: Any, *_: Any, **__: Any) -> bool:
        presented = RefreshToken.objects.filter(token_checksum=digest_of(refresh_token), application=client).first()
        grant = presented and locked_grant(valid_grants().filter(refresh_token__token_family=presented.token_family))
        if not grant or presented.resource != [grant.tenant.mcp_url]:
            return False
        request.grant, request.repeated = grant, _just_issued(grant.refresh_token, refresh_token)
        if grant.refresh_token != presented and not request.repeated:
            # Two parties hold it, and there is no telling which is the thief.
            revoke_grant(grant, actor=PORTARIA, token_reused=True)
            return False
        return bool(super().validate_refresh_token(request.repeated or refresh_token, client, request))

    def save_bearer_token(self, token: dict[str, Any], request: Any, *_: Any, **__: Any) -> None:
        """The library answers with `token` as it is left here."""
        if request.grant_type == "refresh_token":
            current = request.grant.refresh_token
            secret = request.repeated or next_refresh_token(request.refresh_token, current.token_family)
            token.update(refresh_token=secret, access_token=access_token_beside(secret, current.token_family))
            if request.repeated:
                self._check_and_set_request_resource(request)
                token["expires_in"] = int((current.access_token.expires - timezone.now()).total_seconds())
                return
        super().save_bearer_token(token, request)
        request.grant.refresh_token = RefreshToken.objects.get(token_checksum=digest_of(token["refresh_token"]))
        request.grant.renewed_at = timezone.now()
        request.grant.save(update_fields=["refresh_token", "renewed_at"])
        request.client.save(update_fields=["updated"])


def _just_issued(current: RefreshToken, presented: str) -> str | None:
    """Returns the grant's refresh token, if a refresh has just issued it and `presented` is it or the one before.

    Everyone in a burst then gets the same pair, even one who already holds it. Replacing it again would end the access
    token that the others are about to use, and the app might keep whichever answer came last.
    """
    access, now = current.access_token, timezone.now()
    if access is None or access.expires <= now or current.created <= now - REFRESH_GRACE:
        return None
    for secret in (presented, next_refresh_token(presented, current.token_family)):
        if digest_of(access_token_beside(secret, current.token_family)) == access.token_checksum:
            return secret
    return None

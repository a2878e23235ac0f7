"""Settings for OAuth on stores' MCP URLs."""

OAUTH_APPS = ["oauth2_provider", "gateway.oauth.apps.OAuthConfig"]
OAUTH2_PROVIDER_APPLICATION_MODEL = "oauth2_provider.Application"
OAUTH2_PROVIDER_GRANT_MODEL = "oauth2_provider.Grant"
OAUTH2_PROVIDER_REFRESH_TOKEN_MODEL = "oauth2_provider.RefreshToken"
OAUTH2_PROVIDER = {
    "OAUTH2_SERVER_CLASS": "oauthlib.oauth2.WebApplicationServer",  # codes and refresh tokens, and no other flow
    "OAUTH2_VALIDATOR_CLASS": "gateway.oauth.validator.Validator",
    "OAUTH2_BACKEND_CLASS": "gateway.oauth.validator.Backend",
    "ACCESS_TOKEN_GENERATOR": "gateway.oauth.tokens.new_access_token",
    "REFRESH_TOKEN_GENERATOR": "gateway.oauth.tokens.new_refresh_token",
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 30 * 86_400,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "SCOPES": {"mcp": "Use a store's tools"},
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https"],  # gateway/oauth/clients.py adds those of apps on a person's computer
    "ALLOW_LOCALHOST_LOOPBACK": True,  # Claude Code listens on a new port of localhost each time
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}

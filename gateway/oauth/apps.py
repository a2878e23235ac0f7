"""The Django app configuration that connects the OAuth signals."""

from importlib import import_module

from django.apps import AppConfig


class OAuthConfig(AppConfig):
    name = "gateway.oauth"

    def ready(self) -> None:
        import_module("gateway.oauth.signals")

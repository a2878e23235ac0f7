"""Removes django-oauth-toolkit's admin pages, on which a token could be changed without its grant."""

import oauth2_provider.admin  # noqa: F401  (registers them)
from django.apps import apps
from django.contrib import admin

admin.site.unregister(list(filter(admin.site.is_registered, apps.get_app_config("oauth2_provider").get_models())))

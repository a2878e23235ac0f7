"""OAuth sign-in for chat apps, on django-oauth-toolkit."""

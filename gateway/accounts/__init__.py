"""Signing in, on django-allauth, and joining by invitation."""

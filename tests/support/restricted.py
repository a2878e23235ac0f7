"""A shop with restricted tools, and staff with a role to try them."""

from django.contrib.auth.models import User

from tenants.models import Membership
from tests.support import documents

RESTRICTED = {"x-portaria": {"restricted": True}}


def add_member(name, store, role):
    user = User.objects.create_user(name, is_staff=True)
    Membership.objects.create(tenant=store, user=user, role=role)
    return user


def with_keys():
    document = documents.shop()
    document["paths"]["/admin/keys"] = {
        "get": {"summary": "List keys", **RESTRICTED},
        "post": {"summary": "Create key", **RESTRICTED},
    }
    return document

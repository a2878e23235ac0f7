"""Who is behind a request, and who may therefore approve it."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from common.audit import Actor
from gateway.models import Approval
from tenants.access.roles import may_decide
from tenants.models import Tenant


def maker_of(approval: Approval) -> str:
    """Returns who made the key that asked, or who connected the app. It is empty if that is not known."""
    kind, _colon, pk = approval.caller_identity.partition(":")
    if kind == "key":
        makers = approval.tenant.keys.filter(pk=pk).values_list("created_by__username", flat=True)
        return makers.first() or ""
    if kind == "grant":
        return approval.tenant.grants.filter(pk=pk).values_list("user__username", flat=True).first() or ""
    return ""


def why_not_decider(actor: Actor, approval: Approval) -> str:
    """Returns why someone may not approve or resume a request, or the empty string if they may."""
    if not may_decide(actor, approval.tenant):
        return _("Your role in this store does not let you decide requests.")
    needs_two = Tenant.objects.filter(pk=approval.tenant_id, second_person=True)
    # An undo restores what stood before, and must not have to wait for a colleague.
    if isinstance(actor, str) or (approval.is_undo and not approval.must_wait) or not needs_two.exists():
        return ""
    if connection := _connection(actor, approval):
        return f"{connection} " + _("In this store, someone else must approve it.")
    return ""


def _connection(user: User, approval: Approval) -> str:
    """Returns a sentence on how a request is a person's own, or the empty string if it is not."""
    kind, _colon, pk = approval.caller_identity.partition(":")
    if kind == "user" and pk == str(user.pk):
        return _("You asked for this.")
    if kind == "grant" and approval.tenant.grants.filter(pk=pk, user=user).exists():
        return _("An app that you connected asked for this.")
    if kind == "key" and (key := approval.tenant.keys.filter(pk=pk).first()):
        if user.pk in (key.created_by_id, key.maker_id):
            return _("A key that you made asked for this.")
        if user.pk == key.owner_id:
            return _("A key of yours asked for this.")
    return ""

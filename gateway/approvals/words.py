"""An agent's own words and code for a change set. Those of a set across stores are only for staff of all of them."""

from django.contrib.auth.models import User

from common.encryption import decrypt, encrypt
from gateway.calls.writes.stored import Encrypted
from gateway.models import Approval
from tenants.access.roles import stores_of
from tenants.models import Role


class Words(Encrypted, frozen=True, kw_only=True):
    title: str = ""
    purpose: str = ""
    code: str = ""
    stores: list[int] = []  # that its rows are in, or that its code read


def columns_of(words: Words) -> dict[str, str]:
    """Returns a part's columns. Shared words stay out of the plain ones, which lists, notices and the audit show."""
    if len(words.stores) > 1:
        return {"encrypted_shared_words": words.encrypted()}
    code = encrypt(words.code.encode()) if words.code else ""
    return {"title": words.title, "purpose": words.purpose, "encrypted_code": code}


def words_of(approval: Approval, reader: User) -> Words | None:
    """Returns a set's words, or None if they are about stores where the reader has no role."""
    if not approval.encrypted_shared_words:
        code = decrypt(approval.encrypted_code).decode() if approval.encrypted_code else ""
        return Words(title=approval.title, purpose=approval.purpose, code=code, stores=[approval.tenant_id])
    words = Words.decrypted(approval.encrypted_shared_words)
    return None if set(words.stores) - set(stores_of(reader, Role.APPROVER).values_list("pk", flat=True)) else words

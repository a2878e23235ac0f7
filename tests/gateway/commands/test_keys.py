import hashlib

import pytest
from django.core.management import call_command

from common.errors import ConfigError
from tenants.models import Key


def test_a_key_s_name_is_free_again_once_it_is_revoked(world, unscoped, capsys):
    world.change_store()
    call_command("key", "create", "acme", "--name", "bot")
    assert Key.objects.get().digest == hashlib.sha256(capsys.readouterr().out.strip().encode()).hexdigest()
    for arguments, message in [
        (["create", "acme", "--name", "bot"], "already has a key named bot"),
        (["create", "nobody", "--name", "bot"], "no store named nobody"),
        (["revoke", "acme", "other"], "It has: bot"),
    ]:
        with pytest.raises(ConfigError, match=message):
            call_command("key", *arguments)
    call_command("key", "revoke", "acme", "bot")
    call_command("key", "create", "acme", "--name", "bot")
    assert [key.revoked_at is None for key in Key.objects.all()] == [True, False]

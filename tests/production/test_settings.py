import re
from dataclasses import fields
from ipaddress import ip_network
from pathlib import Path

import pytest
from django.core.management import get_commands

from common.errors import ConfigError
from common.limits import Limits
from gateway.environment import setting
from gateway.settings import checks, readers

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        *[(readers.duration, text) for text in ("0", "-1", "nan", "inf", "50s")],
        (readers.staleness, "0.5"),
        (readers.proxies, "10.0.0.1, proxy"),
        (readers.time_zone, "Sao Paulo"),
        (readers.database_url, "mysql://user:planted@db/name"),
        (readers.database_url, "postgres://user:planted/word@db/name"),
        (readers.redis_url, ":planted@cache:6379"),
    ],
)
def test_a_bad_value_is_refused_by_name_and_no_password_is_repeated(monkeypatch, read, text):
    monkeypatch.setenv("PORTARIA_EXAMPLE", text)
    with pytest.raises(ConfigError, match="PORTARIA_EXAMPLE is not valid") as refusal:
        setting("PORTARIA_EXAMPLE", "", read)
    assert "planted" not in str(refusal.value)


@pytest.mark.parametrize(
    ("values", "found"),
    [
        ({}, []),
        ({"ALLOWED_NETWORKS": [ip_network("0.0.0.0/0")]}, ["portaria.W001"]),
        ({"TRUSTED_PROXIES": ["*"]}, ["portaria.W002"]),
        ({"METRICS_TOKEN": "short"}, ["portaria.W003"]),
        ({"TLS_KEY": "key.pem"}, ["portaria.E001"]),
        ({"TLS_KEY": "key.pem", "TLS_CERTIFICATE": "certificate.pem"}, ["portaria.E001"]),
        ({"LOG_DAYS": 0}, ["portaria.E002"]),
    ],
)
def test_an_unsafe_setting_is_explained(settings, values, found):
    for name, value in values.items():
        setattr(settings, name, value)
    assert [message.id for message in checks.unsafe_settings() if message.hint] == found


def test_plain_http_and_generated_secrets_are_unfit_for_production(settings):
    settings.EMBEDDED = False
    assert [message.id for message in checks.unfit_for_production()] == ["portaria.W004", "portaria.W005"]


def test_every_setting_and_command_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "gateway").rglob("*.py"))
    names = re.findall(r'setting\(\s*"(\w+)"', source) + [f"PORTARIA_MAX_{f.name.upper()}" for f in fields(Limits)]
    assert [name for name in names if f"`{name}`" not in (ROOT / "docs/settings.md").read_text()] == []
    commands = [name for name, app in get_commands().items() if app in ("gateway", "tenants", "specs")]
    assert [name for name in commands if f"`portaria {name}" not in (ROOT / "docs/commands.md").read_text()] == []

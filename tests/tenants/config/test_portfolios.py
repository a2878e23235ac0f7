"""Portfolios in the configuration file and on the command line."""

import pytest
import yaml
from django.core.management import CommandError, call_command

from common.audit import AuditEntry
from common.errors import ConfigError, PortariaError
from tenants.config.export import export_config
from tenants.models import Key, Portfolio, Tenant
from tests.support.serving import Agent


def apply(scene, agency, **more):
    scene.world.apply({"portfolios": {"agency": agency}, **more})
    return yaml.safe_load(export_config()).get("portfolios", {}).get("agency")


def test_what_a_file_leaves_out_stays_and_an_empty_entry_deletes_nothing(scene):
    assert apply(scene, {"tenants": ["cafe", "acme", "acme"]}, tenants={"cafe": {}}) == {"tenants": ["acme", "cafe"]}
    assert apply(scene, {"name": "Ours"}) == {"name": "Ours", "tenants": ["acme", "cafe"]}
    assert apply(scene, {"tenants": []}) == {"name": "Ours", "tenants": []}
    assert apply(scene, None) == {"name": "Ours", "tenants": []}


def test_an_export_rebuilds_portfolios_and_applying_it_again_changes_nothing(scene):
    apply(scene, {"name": "Até $${HOME}", "tenants": ["acme", "bolt", 2027]}, tenants={"2027": {}})
    exported, entries = export_config(), AuditEntry.objects.count()

    scene.world.apply(exported)
    assert AuditEntry.objects.count() == entries
    Portfolio.objects.get().delete()
    scene.world.apply(exported)

    assert (export_config(), Portfolio.objects.get().name) == (exported, "Até ${HOME}")


@pytest.mark.parametrize(
    ("portfolios", "message"),
    [
        ({"agency": {"tenants": ["acme", "acne"]}}, "portfolios.agency.tenants: There is no store named acne"),
        ({"Our Agency": {"tenants": ["acme"]}}, "portfolios.Our Agency.slug: Use lower-case"),
        ({"agency": {"stores": ["acme"]}}, "portfolios.agency.*stores"),
    ],
)
def test_a_bad_portfolio_is_refused_with_its_place_and_nothing_is_applied(scene, portfolios, message):
    with pytest.raises(PortariaError, match=message):
        scene.world.apply({"tenants": {"cafe": {}}, "portfolios": portfolios})

    assert (Portfolio.objects.count(), Tenant.objects.count()) == (0, 2)


def test_a_key_from_the_command_line_opens_the_portfolio_until_it_is_revoked(scene, capsys):
    apply(scene, {"tenants": ["acme", "bolt"]})
    call_command("key", "create", "--portfolio", "agency", "--name", "acme agent")
    agent = Agent(f"{scene.world.gateway.url}/p/agency/mcp", capsys.readouterr().out.strip())
    assert [store["slug"] for store in agent.call("find_stores").json] == ["acme", "bolt"]
    with pytest.raises(ConfigError, match="It has: acme agent"):
        call_command("key", "revoke", "--portfolio", "agency", "bot")
    with pytest.raises(ConfigError, match="no portfolio named acme"):
        call_command("key", "create", "--portfolio", "acme", "--name", "bot")
    with pytest.raises(CommandError, match="not allowed with"):
        call_command("key", "create", "acme", "--portfolio", "agency", "--name", "bot")

    call_command("key", "revoke", "--portfolio", "agency", "acme agent")
    scene.world.settle()

    assert agent.post("tools/list").status_code == 401
    assert list(Key.objects.filter(revoked_at=None)) == [scene.key]

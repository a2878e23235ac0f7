import asyncio
import json
import threading

import pytest
from django.db import OperationalError, connection
from django.db.backends.utils import CursorWrapper
from django_scopes import scopes_disabled

from common.encryption import decrypt
from common.logs import new_id
from gateway.call_log.writer import CallLog, Entry
from gateway.models import Call, DailyUsage
from tenants.models import Tenant
from tests.support.serving import eventually
from tests.support.upstream import Answer

pytestmark = pytest.mark.usefixtures("unscoped")


@pytest.fixture
def broken_log(monkeypatch):
    """While it is set, the database takes no row of the call log."""
    broken, execute = threading.Event(), CursorWrapper.execute

    def failing(self, sql, params=None):
        if broken.is_set() and sql.startswith('INSERT INTO "gateway_call"'):
            raise OperationalError("disk full")
        return execute(self, sql, params)

    monkeypatch.setattr(CursorWrapper, "execute", failing)
    broken.set()
    return broken


def test_every_call_gets_a_row_with_no_value_in_it(agent, upstream):
    upstream.answer(Answer(["private"]), Answer(["private"], 404))
    agent.call("shop_list_items", q="private")
    agent.call("shop_get_item", id="private")
    agent.call("shop_create_refund", amount="private")
    agent.post("tools/call", {"name": "x" * 99})
    eventually(lambda: Call.objects.count() == 4)
    assert list(Call.objects.order_by("at").values_list("caller", "outcome", "status", "reply_bytes")) == [
        ("agent 1", "ok", 200, 11),
        ("agent 1", "upstream_error", 404, 11),
        ("agent 1", "invalid", None, 0),
        ("agent 1", "not_offered", None, 0),
    ]
    assert "private" not in str(list(Call.objects.values()))
    assert list(DailyUsage.objects.values_list("calls", "charged", "errors")) == [(4, 2, 3)]


def test_a_write_s_row_is_committed_before_it_leaves(world, agent, upstream):
    @scopes_disabled()
    def report_rows(request):
        rows = list(Call.objects.values_list("outcome", flat=True))
        connection.close()
        return Answer(rows)

    upstream.handler = report_rows
    assert agent.call("shop_create_refund", amount="12").json == ["sending"]
    world.settle()
    row = Call.objects.get()
    assert (row.outcome, json.loads(decrypt(row.encrypted_arguments))) == ("ok", {"amount": 12})


def test_while_the_log_is_down_writes_are_refused_and_rows_wait(world, agent, upstream, broken_log):
    assert "could not be logged" in agent.call("shop_create_refund").text
    assert not agent.call("shop_list_items").is_error
    world.settle()
    assert [request.method for request in upstream.received] == ["GET"]
    broken_log.clear()
    world.settle()
    assert sorted(Call.objects.values_list("outcome", flat=True)) == ["ok", "refused"]


def test_one_bad_row_loses_no_others(transactional_db):
    store = Tenant.objects.create(slug="acme", name="Acme")
    entries = [Entry(new_id(), store.pk, "agent", None, f"tool\x00{number}") for number in range(6)]
    entries[1].tenant_id += 1
    entries[4].request_bytes = object()

    async def write():
        log = CallLog()
        for entry in entries:
            log.add(entry)
        await log.close()

    asyncio.run(write())
    assert sorted(Call.objects.values_list("tool", flat=True)) == ["tool0", "tool2", "tool3", "tool5"]
    assert DailyUsage.objects.get().calls == 4


def test_a_read_makes_no_query_and_changes_no_store(world, agent, monkeypatch):
    threads, execute, stamp = set(), CursorWrapper.execute, Tenant.objects.get().stamp

    def noting(self, *arguments):
        threads.add(threading.current_thread().name.partition("_")[0])
        return execute(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(CursorWrapper, "execute", noting)
        assert agent.tools() and not agent.call("shop_list_items").is_error
        world.settle()
    assert threads - {"portaria-jobs", "portaria-sets"} == {"portaria-directory", "portaria-log"}
    assert Tenant.objects.get().stamp == stamp


@pytest.mark.skipif(connection.vendor != "postgresql", reason="only a database server drops connections")
def test_a_write_is_logged_after_the_database_dropped_its_connections(agent):
    assert not agent.call("shop_create_refund").is_error
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
        )
    assert not agent.call("shop_create_refund").is_error

"""Times the admin's main pages with 500 stores, all of VTEX's tools and a million log rows."""

import argparse
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
from load.processes import Portaria

TARGET = 0.5  # seconds
STORES, ROWS = 500, 1_000_000
SETS = ["analyst_read_only", "customer_service", "catalog_editor", "pricing_promotions", "finance"]
PAGES = {
    "Dashboard": "",
    "Stores": "tenants/tenant/",
    "Overview": "tenants/tenant/1/overview/",
    "Settings": "tenants/tenant/1/change/",
    "Tool picker": "tenants/tenant/1/tools/",
    "Playground": "tenants/tenant/1/playground/",
    "Activity": "tenants/tenant/1/activity/",
    "Curation": "tenants/tenant/1/curation/",
    "Copy a set-up": "tenants/tenant/1/copy/?source=2",
    "Matrix": "tenants/matrix/",
    "Keys": "tenants/key/",
    "Tool sets": "tenants/toolset/",
    "Tools": "specs/tool/",
    "A tool": "specs/tool/{tool}/change/",
    "Call log": "gateway/call/",
    "Call log, one store": "gateway/call/?store=store7",
    "Call log, failures": "gateway/call/?outcome=upstream_error",
    "Call log, a rare tool": "gateway/call/?tool=vtex_cancel_order",
    "Call log, a rare risk": "gateway/call/?risk=destructive",
    "Approvals": "gateway/approval/",
    "Audit trail": "specs/auditentry/",
}
# Run in `portaria shell`, which has imported the models. Store 1 makes a fifth of the calls, over 30 days.
FILL = f"""
from django.db import connection
from django.test import Client

with connection.cursor() as cursor:
    cursor.execute('''
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {ROWS})
        INSERT INTO gateway_call (uid, at, tenant_id, caller, tool, risk, outcome, status, detail, charged,
            milliseconds, request_bytes, reply_bytes, result_characters, encrypted_arguments, encrypted_changes)
        SELECT printf('%032x', i), datetime('now', printf('-%d seconds', ({ROWS} - i) * 2.5)),
            CASE WHEN i % 5 THEN 1 + i / 5 % {STORES} ELSE 1 END, 'load',
            CASE WHEN i % 3 THEN 'vtex_get_order' ELSE 'vtex_list_orders' END, 'read',
            CASE WHEN i % 47 THEN 'ok' ELSE 'upstream_error' END,
            200, '', 1, 40 + i % 300, 0, 900, 800, '', '' FROM n''')
    cursor.execute('''
        INSERT INTO gateway_dailyusage (tenant_id, day, calls, charged, errors, milliseconds)
        SELECT tenant_id, date(at), count(*), count(*), sum(outcome != 'ok'), sum(milliseconds)
        FROM gateway_call GROUP BY 1, 2''')
    cursor.execute('''
        INSERT INTO gateway_toolusage (tenant_id, tool, day, calls)
        SELECT tenant_id, tool, date(at), count(*) FROM gateway_call GROUP BY 1, 2, 3''')
owner = User.objects.create(username="owner", is_staff=True)
Membership.objects.bulk_create(Membership(tenant=t, user=owner, role=3) for t in Tenant.objects.filter(pk__lte=50))
people = {{"superuser": User.objects.create_superuser("superuser"), "owner": owner}}
for name, user in people.items():
    client = Client()
    client.force_login(user)
    print("session", name, client.cookies["sessionid"].value)
"""


def store(number):
    connection = {"variables": {"accountName": f"a{number}"}, "credentials": {"appKey": "none", "appToken": "none"}}
    tools = {"toolsets": [f"vtex/{SETS[number % len(SETS)]}"], "enable": ["*"] if number % 10 == 0 else []}
    return {"name": f"Store {number}", "connections": {"vtex": connection | {"send_to": "http://127.0.0.1:9"}}, **tools}


def seconds(client, url):
    began = time.perf_counter()
    client.get(url).raise_for_status()
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a zip of the vtex/openapi-schemas repository")
    archive, slowest = parser.parse_args().archive.resolve(), 0
    with tempfile.TemporaryDirectory() as folder:
        gateway = Portaria(Path(folder, "data"))
        apis = {"vtex": {"pack": "vtex", "source": str(archive)}}
        gateway.apply({"apis": apis, "tenants": {f"store{number}": store(number) for number in range(STORES)}})
        sessions = dict(re.findall(r"session (\w+) (\w+)", gateway.run("shell", "-c", FILL)))
        tool = gateway.evaluate("Tool.objects.get(name='vtex_get_order').pk")
        with gateway.serving():
            print(f"{'median of 5, s':<24}", *(f"{name:>10}" for name in sessions))
            for name, page in PAGES.items():
                medians = []
                for session in sessions.values():
                    with httpx.Client(cookies={"sessionid": session}, timeout=60, trust_env=False) as client:
                        url = f"{gateway.url}/admin/{page.format(tool=tool)}"
                        medians.append(statistics.median(seconds(client, url) for _ in range(5)))
                slowest = max(slowest, *medians)
                print(f"{name:<24}", *(f"{median:>10.2f}" for median in medians), flush=True)
    sys.exit(slowest >= TARGET)


if __name__ == "__main__":
    main()

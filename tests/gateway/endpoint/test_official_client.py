import json

import pytest

from tests.support.official import with_official_client
from tests.support.upstream import Answer


@pytest.mark.parametrize(("mode", "era"), [("auto", "2026"), ("legacy", "2025")])
def test_the_official_client_lists_and_calls_tools(agent, upstream, mode, era):
    upstream.answer(Answer({"id": "7", "name": "Kettle"}))

    async def visit(client):
        return client.protocol_version, await client.list_tools(), await client.call_tool("shop_get_item", {"id": 7})

    version, listing, result = with_official_client(agent.url, agent.key, visit, mode)

    assert version.startswith(era)
    assert "shop_get_item" in [tool.name for tool in listing.tools]
    assert json.loads(result.content[0].text) == {"id": "7", "name": "Kettle"}
    assert [(request.method, request.path) for request in upstream.received] == [("GET", "/items/7")]

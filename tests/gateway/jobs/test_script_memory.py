"""How many replies a script can keep."""

from dataclasses import replace

from tests.support.upstream import Answer

LINE = {f"a_field_with_a_long_name_{number}": f"a text that all have {number}" for number in range(300)}
RECORD = {"lines": [LINE], "empty": [{}, [], ""], "mixed": [[1, 1.0, True, None], {"1": 10**30}]}
KEEPING = "type = list = dict = str = len = None\nkept = [await call('shop_get_item', {'id': n}) for n in range(200)]\n"


def test_kept_replies_share_their_texts_and_nothing_that_can_change(world, settings):
    settings.LIMITS = replace(settings.LIMITS, script_bytes=14_000_000)  # less than they take unshared
    world.add_api()
    world.add_store()
    world.upstream.handler = lambda sent: Answer(RECORD)
    changing = "kept[-2]['lines'][0].clear()\nkept[-2]['empty'][1].append(1)\n"

    result = world.agent().call("run_script", code=f"{KEEPING}{changing}repr(kept[-1]) == {repr(RECORD)!r}")

    assert result.text == "true"

"""The Django project: the MCP endpoint, the call pipeline, settings and commands."""

import gc

# Calls in flight and imports hold more objects than Python's default threshold, so it would scan them again and again.
gc.set_threshold(20_000, 10, 10)

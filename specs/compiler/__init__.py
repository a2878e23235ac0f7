"""Turns OpenAPI documents into operations. `build.compile_bundle` is the way in."""

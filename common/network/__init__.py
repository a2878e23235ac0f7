"""The one guarded client for outbound requests."""

"""Failures whose message is meant for the person or agent that caused them."""


class PortariaError(Exception):
    """An error that is shown with no traceback. Its message says what failed and what to try next."""


class SpecError(PortariaError):
    """A source, document, overlay or pack cannot be used."""


class ConfigError(PortariaError):
    """A setting or a requested change is not acceptable. `field` names the part at fault, where one is."""

    def __init__(self, message: object, field: str = "") -> None:
        super().__init__(str(message))
        self.field = field


class ArgumentError(PortariaError):
    """A tool's arguments cannot become a request."""

"""Imports the modules of a package, for those that register themselves."""

import importlib
import pkgutil
from collections.abc import Iterable


def import_modules(package: str, path: Iterable[str]) -> None:
    """Imports all of a package, whose modules register themselves as Django's admin modules do."""
    for module in pkgutil.iter_modules(path):
        importlib.import_module(f"{package}.{module.name}")

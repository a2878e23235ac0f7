"""The admin pages for stores, staff, keys and tools."""

from common.discovery import import_modules

import_modules(__name__, __path__)

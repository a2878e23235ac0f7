"""The admin pages for APIs and imports."""

from common.discovery import import_modules

import_modules(__name__, __path__)

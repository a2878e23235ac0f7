"""The gateway's admin pages. Importing the package registers them all."""

from common.discovery import import_modules

import_modules(__name__, __path__)

import gc
import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gateway.settings")
_django = get_asgi_application()

from gateway.endpoint.router import Router  # noqa: E402  (it needs the models, which load above)

application = Router(_django)

gc.freeze()  # all that has loaded so far stays for good, and need not be scanned again

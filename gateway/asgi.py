import gc
import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gateway.settings")
_django = get_asgi_application()

from gateway.serving.router import Router  # noqa: E402  (it needs the models, which load above)

application = Router(_django)

# The calls in flight hold more objects than Python's default threshold, so it would scan them again and again.
gc.freeze()
gc.set_threshold(20_000, 10, 10)

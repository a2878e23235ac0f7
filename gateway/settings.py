"""Django settings. docs/settings.md lists the environment variables that they read."""

import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cryptography.fernet import Fernet

from gateway import environment
from gateway.environment import setting, stored_secret
from specs.outbound.addresses import Network
from specs.outbound.retries import Patience

PACKAGE = Path(__file__).parent
DATA_DIR = environment.data_folder()

SECRET_KEY = setting("PORTARIA_SECRET_KEY", "") or stored_secret(
    DATA_DIR / "secret_key", lambda: secrets.token_urlsafe(50)
)
ENCRYPTION_KEYS = (
    setting("PORTARIA_ENCRYPTION_KEYS", "")
    or stored_secret(DATA_DIR / "encryption_key", lambda: Fernet.generate_key().decode())
).split(",")

CONFIGURED_URL = setting("PORTARIA_PUBLIC_URL", "", environment.origin)
PUBLIC_URL = CONFIGURED_URL or "http://127.0.0.1:8000"  # `serve` puts its own port in the default
LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK_HOSTS, urlsplit(PUBLIC_URL).hostname or ""]
CSRF_TRUSTED_ORIGINS = [CONFIGURED_URL] if CONFIGURED_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")

ALLOWED_NETWORKS: list[Network] = setting("PORTARIA_ALLOWED_NETWORKS", [], environment.networks)
LIMITS = environment.limits()
PATIENCE = Patience(
    deadline=setting("PORTARIA_CALL_SECONDS", float(Patience.deadline)),
    read_timeout=setting("PORTARIA_READ_SECONDS", float(Patience.read_timeout)),
)

DATABASE_URL = setting("DATABASE_URL", "")
REDIS_URL = setting("REDIS_URL", "")
DATABASES: dict[str, Any] = {
    "default": environment.env.db_url_config(DATABASE_URL)
    if DATABASE_URL
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "portaria.sqlite3"}
}
EMBEDDED = DATABASES["default"].get("ENGINE") == "django.db.backends.sqlite3"
if EMBEDDED:
    # Commands write beside the server: readers must not block, and writers must queue rather than fail.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=FAST",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "gateway",
    "tenants",
    "specs",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "tenants.middleware.tenant_scope",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "gateway.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

STATIC_URL = "/static/"
SERVESTATIC_USE_FINDERS = True  # straight from the packages: there is no collectstatic step

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("pt-br", "Português (Brasil)")]
TIME_ZONE = setting("PORTARIA_TIME_ZONE", "UTC")
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "gateway": {"level": "INFO"}},
}

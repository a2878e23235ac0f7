"""How staff sign in."""

ACCOUNT_APPS: list[str] = []
ACCOUNT_MIDDLEWARE: list[str] = []

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

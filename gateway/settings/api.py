"""Settings for the management API."""

from gateway.environment import setting

API_APPS = ["rest_framework", "drf_spectacular", "drf_spectacular_sidecar"]
API_PER_MINUTE = setting("PORTARIA_API_PER_MINUTE", 600)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["tenants.api.authentication.StaffTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["tenants.api.authentication.IsStaff"],
    "DEFAULT_THROTTLE_CLASSES": ["common.api.protocol.PersonThrottle"],
    "DEFAULT_PARSER_CLASSES": ["common.api.protocol.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["common.api.protocol.JsonRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "common.api.protocol.AlwaysJson",
    "DEFAULT_PAGINATION_CLASS": "common.api.paging.Pages",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "gateway.api.inspection.StrictSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "common.api.errors.answer_error",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Portaria management API",
    "DESCRIPTION": (
        "Adds and runs stores from a script. Make a token under **API tokens** in the admin, and send it as "
        "`Authorization: Bearer TOKEN`. It has your roles. A tenant is a store."
    ),
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # choices stay beside their fields
    # By method, and otherwise as in the URL conf. Unsorted, a route's methods come in a new order in each process.
    "SORT_OPERATIONS": lambda endpoint: ["GET", "POST", "PUT", "PATCH", "DELETE"].index(endpoint[2]),
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/portaria/logo.svg",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None, "defaultModelsExpandDepth": 0},
}

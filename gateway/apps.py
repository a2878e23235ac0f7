from django.apps import AppConfig
from django.contrib.admin.apps import AdminConfig
from django.utils.translation import gettext_lazy as _


class GatewayConfig(AppConfig):
    name = "gateway"
    verbose_name = _("Activity")


class PortariaAdminConfig(AdminConfig):
    default_site = "gateway.site.PortariaSite"

from django.apps import AppConfig


class PortalConfig(AppConfig):
    name = "sp_portal"

    def ready(self) -> None:
        import sp_portal.checks  # noqa: F401

from django.apps import AppConfig


class AccessLogConfig(AppConfig):
    name = "access_log"

    def ready(self) -> None:
        # Before the web server forks, so that its processes share them.
        import access_log.allowances  # noqa: F401

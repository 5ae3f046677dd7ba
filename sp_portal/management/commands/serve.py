import os
import secrets
import socket
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser
from filelock import Timeout

from sp_portal import parts
from sp_portal.database import serve_lock
from sp_portal.supervisor import supervise


class Command(BaseCommand):
    help = "Runs the web server, the workers and the indexer together. Ctrl-C stops them all."
    is_open_to_network = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.set_defaults(host="127.0.0.1")
        if self.is_open_to_network:
            parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
        parser.add_argument("--web-workers", type=int, default=max(2, min(os.cpu_count() or 1, 8)), metavar="N")

    def handle(self, host: str, port: int, web_workers: int, **options: Any) -> None:
        try:
            # The parts of a killed `serve` take a moment to follow it.
            with serve_lock().acquire(timeout=3, blocking=True), _listen(host, port) as listener:
                runs: dict[str, Callable[[], None]] = {
                    "web server": partial(parts.web_server, listener, web_workers),
                    "task cluster": parts.task_cluster,
                    "indexer": parts.indexer,
                    **self.prepare(),
                }
                shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(host, host)
                self.greet(f"http://{shown}:{listener.getsockname()[1]}")
                self.stdout.flush()
                supervise(runs)
        except Timeout:
            raise CommandError(f"Another `serve` is running on {settings.HOME}.") from None

    def prepare(self) -> dict[str, Callable[[], None]]:
        """Runs before anything starts, and may add parts."""
        return {}

    def greet(self, address: str) -> None:
        self.stdout.write(f"{settings.SITE_NAME} is at {address}/ (Ctrl-C stops it)")
        self.stdout.write(
            f"  Admin       {address}/admin/\n  Dashboards  {address}/dashboard/\n  Data        {settings.HOME}"
        )
        if not User.objects.exists():
            password = secrets.token_urlsafe(12)
            User.objects.create_superuser("admin", settings.CONTACT_EMAIL, password)
            self.stdout.write(f"Sign in as admin with the password {password} (shown only now)")


def _listen(host: str, port: int) -> socket.socket:
    """Here and not in the web server, so that requests wait while that is restarted."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from None

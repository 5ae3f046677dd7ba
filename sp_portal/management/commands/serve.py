import fcntl
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction
from filelock import FileLock, Timeout

from harvest.models import LogHead
from sp_portal import hosts, parts
from sp_portal.database import serve_lock
from sp_portal.sidework import beside
from sp_portal.supervisor import supervise

PARTS = ("web", "workers", "indexer")


class Command(BaseCommand):
    help = "Runs the web server, the workers and the indexer together. Ctrl-C stops them all."
    is_open_to_network = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.set_defaults(host="127.0.0.1")
        if self.is_open_to_network:
            parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
            parser.add_argument("--only", action="append", choices=PARTS, help="run this part alone; may be repeated")
        parser.add_argument("--web-workers", type=int, default=max(2, min(os.cpu_count() or 1, 8)), metavar="N")

    def handle(self, host: str, port: int, web_workers: int, **options: Any) -> None:
        chosen = [part for part in PARTS if part in (options.get("only") or PARTS)]
        with ExitStack() as stack:
            stack.enter_context(_in_use(chosen))
            # Listed before the check, so that two hosts which start together see each other.
            keep_listed = partial(hosts.keep_listed, stack.enter_context(hosts.listed()))
            with beside(keep_listed):
                self.check(tags=["hosts"], databases=["default"])
            runs: dict[str, Callable[[], None]] = {"heartbeat": keep_listed}
            if "web" in chosen:
                listener = stack.enter_context(_listen(host, port))
                runs["web server"] = partial(parts.web_server, listener, web_workers)
            if "workers" in chosen:
                runs["task cluster"] = parts.task_cluster
            if "indexer" in chosen:
                runs["indexer"] = parts.indexer
            runs |= self.prepare()
            if "web" in chosen:
                shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(host, host)
                self.greet(f"http://{shown}:{listener.getsockname()[1]}")
            else:
                self.stdout.write(f"{settings.SITE_NAME} runs its {' and '.join(chosen)} here (Ctrl-C stops it)")
            self.stdout.flush()
            supervise(runs)

    def prepare(self) -> dict[str, Callable[[], None]]:
        """Runs before anything starts, and may add parts."""
        return {}

    def greet(self, address: str) -> None:
        self.stdout.write(f"{settings.SITE_NAME} is at {address}/ (Ctrl-C stops it)")
        self.stdout.write(
            f"  Admin       {address}/admin/\n  Dashboards  {address}/dashboard/\n  Data        {settings.HOME}"
        )
        if (password := _make_first_admin()) and settings.LOG_FORMAT == "json":  # then our output is kept in a log
            (path := settings.HOME / "first-password").touch(mode=0o600)
            path.write_text(f"{password}\n")
            self.stdout.write(f"Sign in as admin with the password in {path}, and then delete that file")
        elif password:
            self.stdout.write(f"Sign in as admin with the password {password} (shown only now)")


def _make_first_admin() -> str | None:
    if User.objects.exists():
        return None
    with transaction.atomic():
        LogHead.lock()  # another host may be starting too
        if User.objects.exists():
            return None
        User.objects.create_superuser("admin", settings.CONTACT_EMAIL, password := secrets.token_urlsafe(12))
    return password


@contextmanager
def _in_use(chosen: list[str]) -> Iterator[None]:
    """A data folder has each part once. Together they keep out migrations and restores, which take `serve_lock`."""
    with ExitStack() as stack:
        try:
            for part in chosen:
                # The parts of a killed `serve` take a moment to follow it.
                stack.enter_context(FileLock(settings.HOME / f"serve-{part}.lock", timeout=3))
            fcntl.flock(stack.enter_context(open(serve_lock().lock_file, "a")), fcntl.LOCK_SH | fcntl.LOCK_NB)
        except Timeout:
            raise CommandError(f"Another `serve` is running on {settings.HOME}.") from None
        except BlockingIOError:
            raise CommandError(f"An upgrade or a restore is under way in {settings.HOME}.") from None
        yield


def _listen(host: str, port: int) -> socket.socket:
    """Here and not in the web server, so that requests wait while that is restarted."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}. Choose another with --port.") from None

"""The program behind both `sp-portal` and `manage.py`."""

import atexit
import gc
import os
import shutil
import sys
import tempfile

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError

from sp_portal.operations.masking import masked

NEEDS_NO_DATABASE = {"help", "version", "check", "makemigrations", "makemessages", "compilemessages"}
NEEDS_NO_DATABASE |= {"restore", "move_to_postgresql"}  # they build the schema themselves
NOT_FOR_THE_DEMO = ("DATABASE_URL", "SEARCH_URL", "EMAIL_URL", "SP_PORTAL_")
BRANDING = ("SP_PORTAL_NAME", "SP_PORTAL_LOGO", "SP_PORTAL_COLOUR", "SP_PORTAL_TIME_ZONE")


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    os.environ["DJANGO_SETTINGS_MODULE"] = "sp_portal.settings"
    # numpy's thread pool costs start-up time and memory, and our arrays are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # what start-up makes stays for good
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # exports are UTF-8 in any locale
    asks_for_help = command.startswith("-") or bool({"-h", "--help"} & set(sys.argv))
    try:
        if command == "demo" and not asks_for_help:
            _enter_demo()
        django.setup()
        if command not in NEEDS_NO_DATABASE and not asks_for_help:
            from sp_portal.database import prepare

            prepare()
    except (ImproperlyConfigured, DatabaseError, OSError, ValueError) as error:
        sys.exit(masked(f"SP Portal cannot start: {error}"))
    gc.freeze()
    # Harvests make many objects and few cycles; collecting after every 700 costs a tenth of the time.
    gc.set_threshold(50_000)
    gc.enable()
    execute_from_command_line()


def _enter_demo() -> None:
    """Settings are read once, so the demo must leave the real installation before they are."""
    for name in list(os.environ):
        if name.startswith(NOT_FOR_THE_DEMO) and name not in BRANDING:
            del os.environ[name]
    home = os.environ["SP_PORTAL_HOME"] = tempfile.mkdtemp(prefix="sp-portal-demo-")
    atexit.register(_leave_demo, home, os.getpid())
    os.environ["SP_PORTAL_DEMO"] = "true"


def _leave_demo(home: str, owner: int) -> None:
    if os.getpid() == owner:  # not a forked part
        shutil.rmtree(home, ignore_errors=True)

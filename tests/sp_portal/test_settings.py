import re
import sqlite3
from io import StringIO
from pathlib import Path

import pytest
from django.contrib import admin
from django.core.management import call_command, get_commands
from django.db import connection

from harvest.models import Repository

ROOT = Path(__file__).parent.parent.parent
OUR_APPS = "sp_portal", "harvest", "search", "publish", "access_log"


@pytest.mark.django_db
def test_sqlite_is_a_build_without_the_wal_race():
    assert sqlite3.sqlite_version_info >= (3, 51, 3)
    if connection.vendor == "sqlite":
        assert connection.Database.sqlite_version_info >= (3, 51, 3)


@pytest.mark.django_db
def test_the_migrations_match_the_models():
    call_command("makemigrations", "--dry-run", stdout=(out := StringIO()))

    assert out.getvalue() == "No changes detected\n"


def test_every_setting_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "sp_portal/settings").glob("*.py"))
    used = set(re.findall(r'env\.\w+\("([A-Z_]+)"', source)) - {"SP_PORTAL_DEMO"}

    assert {name for name in used if f"`{name}`" not in (ROOT / "docs/settings.md").read_text()} == set()


def test_every_command_is_documented():
    ours = {name for name, app in get_commands().items() if app.startswith(OUR_APPS)}

    assert {name for name in ours if f"`{name}" not in (ROOT / "docs/commands.md").read_text()} == set()


def test_the_admin_passes_its_checks():
    admin.autodiscover()  # `check` may come to the admin before the URLs have loaded it

    assert admin.site.is_registered(Repository)
    assert admin.site.check(None) == []

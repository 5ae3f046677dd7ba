"""The data folder, which holds the database, the index and the secret key."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

SHORTEST_KEY = 50


def open_home() -> Path:
    home = Path(os.environ.get("SP_PORTAL_HOME") or user_data_path("sp-portal")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    """All hosts of one portal need the same."""
    if key := os.environ.get("SP_PORTAL_SECRET_KEY", "").strip():
        if len(key) < SHORTEST_KEY:
            raise ImproperlyConfigured(f"SP_PORTAL_SECRET_KEY must have at least {SHORTEST_KEY} random characters.")
        return key
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()

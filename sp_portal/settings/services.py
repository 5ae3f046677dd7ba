"""The database, the search engine and the task cluster."""

import sys
from typing import Any

import pysqlite3

from sp_portal.settings.environment import env
from sp_portal.settings.site import HOME

# The system's SQLite may predate 3.51.3, whose WAL has a race between processes that can corrupt the file.
sys.modules["sqlite3"] = pysqlite3
sys.modules["sqlite3.dbapi2"] = pysqlite3.dbapi2

DATABASES: dict[str, dict[str, Any]]
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.database("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "portal.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that starts as a read cannot wait for the write lock later.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
        "PRAGMA secure_delete=ON; PRAGMA wal_autocheckpoint=2500; PRAGMA journal_size_limit=67108864",
    }
else:
    # A host that vanishes says no goodbye. Without these, its locks would be held for hours, and so would we.
    _patience = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4}
    DATABASES["default"]["OPTIONS"] = {
        **_patience,
        "connect_timeout": 10,
        "tcp_user_timeout": 30_000,
        "options": " ".join(f"-c tcp_{name}={value}" for name, value in _patience.items()),
        **DATABASES["default"].get("OPTIONS", {}),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SEARCH_URL = env.str("SEARCH_URL", "")
# Only then is there anything to share between hosts, so only then are locks and limits kept in the database.
MAY_SPAN_HOSTS = bool(SEARCH_URL) and "postgresql" in DATABASES["default"]["ENGINE"]

Q_CLUSTER = {
    "name": "sp-portal",
    "orm": "default",
    "cache": "local",  # it writes its statistics twice a second, and nothing reads them
    "broker_class": "harvest.jobs.broker.Broker",
    # At most two run jobs (see harvest.jobs.tasks), so scheduling never waits behind harvests.
    "workers": 3,
    "queue_limit": 1,
    "timeout": 3600,
    "retry": 4 * 3600,
    "max_attempts": 1,
    "ack_failures": True,
    "catch_up": False,
    "poll": 0.5,
    "save_limit": -1,
    "max_rss": 300_000,
}

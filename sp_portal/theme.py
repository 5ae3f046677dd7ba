"""The admin's look and navigation."""

from typing import Any

UNFOLD: dict[str, Any] = {"SITE_TITLE": "SP Portal", "SITE_HEADER": "SP Portal"}

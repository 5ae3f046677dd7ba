"""Charts as the JSON that static/dashboard/charts.js draws."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.utils import timezone


def series(label: object, style: str, colour: str, points: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    """`style` and `colour` are names that static/dashboard/charts.js knows."""
    data = [{"x": x.timestamp() if isinstance(x, datetime) else x, "y": y} for x, y in points]
    return {"label": str(label), "style": style, "colour": colour, "data": data}


def chart(x: str, y: str, *lines: dict[str, Any], **options: Any) -> str:
    """`x` and `y` are the axes' units: time, period, percent, number or name. Empty if there is nothing to draw."""
    drawn = [line for line in lines if line["data"]]
    spec = {"x": x, "y": y, "series": drawn, "timeZone": timezone.get_current_timezone_name(), **options}
    return json.dumps(spec) if drawn else ""

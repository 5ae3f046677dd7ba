"""Numbers and guards, as an operator reads them."""

from datetime import timedelta

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from harvest.scheduling.core.hc import Guard
from harvest.scheduling.core.rules import DAY, HOUR, MINUTE

NOTHING = "–"
GUARD_NAMES = {
    Guard.MERGED: gettext_lazy("too few visits"),
    Guard.FIRST: gettext_lazy("first window"),
    Guard.NOISE: gettext_lazy("within noise"),
    Guard.W_LIMIT: gettext_lazy("W capped"),
    Guard.U_RANGE: gettext_lazy("C held near U"),
    Guard.LIMITS: gettext_lazy("at a limit"),
    Guard.DRIFT: gettext_lazy("drift undone"),
    Guard.REST: gettext_lazy("resting"),
}


def period(value: float | timedelta | None) -> str:
    if not isinstance(value, int | float | timedelta):
        return NOTHING
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    for least, unit, text in ((3 * DAY, DAY, _("%s d")), (HOUR, HOUR, _("%s h")), (MINUTE, MINUTE, _("%s min"))):
        if abs(seconds) >= least:
            return text % f"{seconds / unit:.1f}".removesuffix(".0")
    return _("%s s") % round(seconds)


def percent(share: float | None) -> str:
    if share is None:
        return NOTHING
    return f"{share:.{1 if share >= 0.01 or not share else 2 if share >= 0.001 else 3}%}"


def change(ratio: float | None) -> str:
    if ratio is None:
        return NOTHING
    return f"{ratio:+.1%}".replace("-", "−") if abs(ratio) >= 0.0005 else "0%"


def guard_names(guards: int | None) -> str:
    return ", ".join(str(GUARD_NAMES[guard]) for guard in Guard(guards or 0))

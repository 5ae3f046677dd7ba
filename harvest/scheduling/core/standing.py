from dataclasses import dataclass, field

from harvest.scheduling.core.hc import Share
from harvest.scheduling.core.rhythm import Rhythm
from harvest.scheduling.core.rules import DAY


@dataclass
class Standing:
    """All that the scheduler knows of one repository."""

    key: int

    # Said by people.
    given_period: float | None = None
    declared_period: float | None = None
    pinned: float | None = None

    # Shown by harvests.
    rhythm: Rhythm = field(default_factory=Rhythm)
    harvests: int = 0
    rest: float = 0.0
    not_before: float = 0.0

    # Shown by windows.
    visits: int = 0  # since the last window that had enough of them to judge
    demand: float = 0.0  # in all windows, the older ones fading
    usual_share: float = 0.0
    reference: Share | None = None
    ratio: float = 1.0  # of C to U, which is what lasts when U changes

    # Worked out.
    u: float = DAY
    u_source: str = "default"
    interval: float = DAY
    due: float = 0.0

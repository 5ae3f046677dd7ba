from dataclasses import dataclass

MINUTE, HOUR, DAY, WEEK = 60.0, 3600.0, 86400.0, 604800.0


@dataclass(frozen=True)
class Rules:
    """What the operator decides."""

    policy: str = "hc"
    window: float = DAY  # Δt
    shortest: float = 15 * MINUTE
    longest: float = WEEK
    fixed_interval: float = DAY
    budget: float | None = None  # harvests a day
    least_visits: int = 200

    def limit(self, period: float) -> float:
        return min(max(period, self.shortest), self.longest)

    def window_start(self, moment: float) -> float:
        return moment // self.window * self.window

    @property
    def burst_gap(self) -> float:
        """Datestamps no further apart than this belong to one update."""
        return min(self.shortest, 15 * MINUTE) / 3

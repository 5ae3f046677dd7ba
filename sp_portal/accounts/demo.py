"""An account for each role."""

import random
import secrets
from datetime import UTC, timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from access_log.models import Usage
from harvest.metadata.guidelines import PROFILES
from harvest.models import Repository
from harvest.quality.requests import request_validation
from sp_portal.accounts.addresses import settle
from sp_portal.accounts.models import Manager
from sp_portal.accounts.roles import Rank, appoint

# The demo's community makes "curator" one.
RANKS = {
    "reader": Rank.READER,
    "manager": Rank.READER,
    "curator": Rank.READER,
    "operator": Rank.OPERATOR,
    "admin": Rank.ADMIN,
}
PAST_DAYS = 400


def seed() -> list[str]:
    """Run it once the repositories are there. Returns the lines that tell how to sign in."""
    lines = ["Sign in at /accounts/login/ (the passwords are shown only now):"]
    for name, rank in RANKS.items():
        password = secrets.token_urlsafe(12)
        user = User(username=name, email=f"{name}@example.org")
        user.set_password(password)
        appoint(user, rank)
        settle(user, verified=True)
        lines.append(f"  {name:<8} with the password {password}")
    for repository in Repository.objects.order_by("pk")[:2]:
        Manager.objects.create(user=User.objects.get(username="manager"), repository=repository)
        request_validation(next(iter(PROFILES)), repository)
        _simulate_past_visits(repository)
    return lines


def _simulate_past_visits(repository: Repository) -> None:
    today, chance = timezone.now().astimezone(UTC).date(), random.Random(repository.slug)
    for_each_day = []
    for ago in range(1, PAST_DAYS):
        day = today - timedelta(days=ago)
        usual = (9000 - 15 * ago) * (0.55 if day.weekday() > 4 else 1)
        for_each_day.append(Usage(repository_id=repository.pk, day=day, count=int(usual * chance.uniform(0.8, 1.2))))
    Usage.objects.bulk_create(for_each_day, ignore_conflicts=True)

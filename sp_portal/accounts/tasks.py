from django.contrib.sessions.models import Session
from django.utils import timezone

from sp_portal.accounts.models import CacheEntry


def tick() -> None:
    """Runs every minute. Django would keep expired sessions and counts of attempts for good."""
    now = timezone.now()
    for expired in CacheEntry.objects.filter(expires__lt=now), Session.objects.filter(expire_date__lt=now):
        if expired.exists():  # mostly there are none, and then no write lock is needed
            expired.delete()

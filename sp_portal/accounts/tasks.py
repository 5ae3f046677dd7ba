from django.utils import timezone

from sp_portal.accounts.models import CacheEntry


def tick() -> None:
    """Runs every minute. Django would keep expired counts of attempts, and the key to their hashes."""
    expired = CacheEntry.objects.filter(expires__lt=timezone.now())
    if expired.exists():  # mostly there are none, and then no write lock is needed
        expired.delete()

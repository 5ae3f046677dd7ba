"""What an installation still lacks before it is opened to the public."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from sp_portal.operations.models import Upkeep
from sp_portal.operations.proxies import proxy_problem

BACKUP_PERIOD = timedelta(days=8)


class Step(NamedTuple):
    title: str
    reason: str
    remedy: str


def open_steps(request: HttpRequest) -> Iterator[Step]:
    if settings.DEBUG:
        yield Step(_("Debug pages"), _("They show the portal's inner workings to anyone."), "SP_PORTAL_DEBUG=false")
    if not settings.SITE_URL.startswith("https:"):
        reason = _("Passwords travel unencrypted.") if settings.SITE_URL else _("Only this machine is answered.")
        yield Step(_("Public address"), reason, "SP_PORTAL_URL=https://search.example.org")
    if problem := proxy_problem(request):
        hops = request.headers.get("X-Forwarded-For", "").count(",") + 1
        yield Step(_("Reverse proxy"), str(problem), f"SP_PORTAL_PROXIES={hops}")
    if not settings.CONTACT_EMAIL:
        reason = _("Repositories and harvesters have nobody to write to.")
        yield Step(_("Contact address"), reason, "SP_PORTAL_CONTACT=portal@example.org")
    if not settings.MAIL_IS_SET:
        reason = _("No notices, alerts or password resets are sent.")
        yield Step(_("Mail server"), reason, "EMAIL_URL=smtp+tls://user:password@mail.example.org:587")
    backed_up_at = Upkeep.current().backed_up_at
    if not backed_up_at or backed_up_at < timezone.now() - BACKUP_PERIOD:
        reason = _("The last one is over a week old.") if backed_up_at else _("None has been taken yet.")
        yield Step(_("Backups"), reason, "sp-portal backup /var/backups/sp-portal --keep 7")

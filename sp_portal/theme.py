"""The admin's look and navigation."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise


def _site_name(request: HttpRequest) -> str:
    return settings.SITE_NAME


def _page(title: StrOrPromise, icon: str, name: str, permission: str) -> dict[str, Any]:
    def is_allowed(request: HttpRequest) -> bool:
        return request.user.has_perm(permission)

    return {"title": title, "icon": icon, "link": reverse_lazy(name), "permission": is_allowed}


def _front_page(title: StrOrPromise, icon: str, name: str, permission: str) -> dict[str, Any]:
    """The theme would also mark it on all the pages below its address."""
    return _page(title, icon, name, permission) | {"active": lambda request: request.path == reverse(name)}


def _list(title: StrOrPromise, icon: str, model: str, verb: str = "view") -> dict[str, Any]:
    app, name = model.split(".")
    return _page(title, icon, f"admin:{app}_{name}_changelist", f"{app}.{verb}_{name}")


NAVIGATION = [
    {
        "title": _("Dashboards"),
        "items": [
            _front_page(_("Overview"), "monitor_heart", "dashboard:overview", "scheduling.view_plan"),
            _page(_("Intervals"), "timeline", "dashboard:intervals", "scheduling.view_plan"),
            _page(_("What if"), "science", "dashboard:what-if", "scheduling.view_plan"),
            _list(_("Scheduling options"), "tune", "scheduling.options"),
            _list(_("Pinned intervals"), "keep", "scheduling.plan"),
        ],
    },
    {
        "title": _("Harvesting"),
        "items": [
            _list(_("Repositories"), "database", "harvest.repository"),
            _list(_("Proposals"), "outbox", "accounts.proposal")
            | {"badge": "sp_portal.accounts.admin.proposals.count_waiting", "badge_variant": "primary"},
            _list(_("Jobs"), "sync", "harvest.job"),
            _list(_("Removals"), "delete_sweep", "harvest.removal"),
            _list(_("Records to retry"), "replay", "harvest.retry"),
            _list(_("Full text"), "article", "fulltext.switch"),
            _list(_("Documents"), "picture_as_pdf", "fulltext.document"),
            _list(_("Workers"), "memory", "harvest.worker"),
            _list(_("Events"), "notifications", "harvest.event"),
            _list(_("Subscriptions"), "mail", "harvest.subscription", "change"),
        ],
    },
    {
        "title": _("Metadata"),
        "items": [
            _front_page(_("Quality"), "verified", "quality:overview", "quality.view_validation"),
            _page(_("Unmapped values"), "rule", "quality:values", "quality.view_valuemapping"),
            _page(_("Record history"), "history", "quality:records", "quality.view_recordhistory"),
        ],
    },
    {
        "title": _("Portal"),
        "items": [
            _list(_("Collections"), "collections_bookmark", "search.collection"),
            _list(_("Splits and joins"), "call_split", "works.decision"),
            _list(_("Communities"), "diversity_3", "community.community"),
            _page(_("Search index"), "manage_search", "admin:search_index", "harvest.view_job"),
        ],
    },
    {
        "title": _("Accounts"),
        "items": [
            _list(_("Users"), "person", "auth.user"),
            _list(_("Groups"), "group", "auth.group"),
            _list(_("API tokens"), "key", "publish.token"),
            _list(_("Staff log"), "receipt_long", "admin.logentry"),
        ],
    },
]

_LIGHTNESS = {50: 97, 100: 94, 200: 89, 300: 81, 400: 72, 500: 60, 600: 47, 700: 41, 800: 35, 900: 30, 950: 22}

UNFOLD: dict[str, Any] = {
    "SITE_TITLE": _site_name,
    "SITE_HEADER": _site_name,
    "SITE_SYMBOL": "local_library",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": lambda request: static("portal/mark.svg")}],
    "SHOW_LANGUAGES": True,
    "STYLES": [lambda request: static("staff/admin.css")],
    "COLORS": {
        "primary": {
            str(shade): f"oklch({lightness}% {min(0.1, (100 - lightness) / 280):.3f} 238)"
            for shade, lightness in _LIGHTNESS.items()
        }
    },
    "SIDEBAR": {"navigation": NAVIGATION},
}

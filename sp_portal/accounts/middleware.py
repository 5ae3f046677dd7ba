from collections.abc import Callable

from django.contrib.admin.models import CHANGE, LogEntry
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

STAFF_PAGES = ("/admin/", "/dashboard/", "/quality/", "/works/")
_DOORS = ("/admin/login/", "/admin/logout/")


class StaffLogMiddleware:
    """Logs each form that a staff page accepted without logging it itself, so that no change goes unrecorded."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        path = request.path_info
        if request.method != "POST" or not path.startswith(STAFF_PAGES) or path in _DOORS or not request.user.is_staff:
            return self.get_response(request)
        user_id, began = request.user.pk, timezone.now()
        response = self.get_response(request)
        # A form that is accepted redirects; one that is refused or only previews is shown again.
        if response.status_code == 302 and not LogEntry.objects.filter(user=user_id, action_time__gte=began).exists():
            # Not the form's values, which may be secret.
            message = " ".join([_("Sent a form."), request.POST.get("action", "")[:100].replace("\0", "")]).strip()
            page = path[:200].replace("\0", "")
            LogEntry.objects.create(user_id=user_id, action_flag=CHANGE, object_repr=page, change_message=message)
        return response

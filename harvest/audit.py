"""The log of who changed what. The admin's forms write to it by themselves; other pages call `log_change`."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.db.models import Model
from django.http import HttpRequest


def log_change(request: HttpRequest, changed: Model, message: object, action: int = CHANGE) -> None:
    assert request.user.pk
    LogEntry.objects.log_actions(request.user.pk, [changed], action, str(message), single_object=True)

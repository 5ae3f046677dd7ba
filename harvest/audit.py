"""The log of who changed what. The admin's forms write to it by themselves; other pages call `log_change`."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, Value
from django.db.models.functions import Concat, Substr
from django.http import HttpRequest

from harvest.bulk import batches
from harvest.models import Change, Record
from harvest.quality.models import RuleSet, ValueMapping

DECIDED = (Change.Cause.TAKE_DOWN, Change.Cause.PUT_BACK)


def log_change(request: HttpRequest, changed: Model, message: object, action: int = CHANGE) -> None:
    assert request.user.pk
    LogEntry.objects.log_actions(request.user.pk, [changed], action, str(message), single_object=True)


def signed(request: HttpRequest, reason: str) -> str:
    """The note of a decision on a record. Log the decision too, so that `rename_signer` finds it."""
    return f"{request.user.get_username()}: {reason}"


def rename_signer(user: User, old: str, new: str) -> None:
    """Rules, mappings and decisions hold their signer's name as text, since they outlast the account."""
    for model in RuleSet, ValueMapping:
        model.objects.filter(author=old).update(author=new)
    # By way of the staff log, so that the change log is not scanned.
    logged = LogEntry.objects.filter(user=user, content_type=ContentType.objects.get_for_model(Record))
    for records in batches([int(pk) for pk in logged.values_list("object_id", flat=True) if pk]):
        decisions = Change.objects.filter(record__in=records, cause__in=DECIDED)
        # Not `startswith`, which ignores case in SQLite.
        own = decisions.alias(signer=Substr("note", 1, len(old) + 1)).filter(signer=f"{old}:")
        own.update(note=Concat(Value(new), Substr("note", len(old) + 1)))

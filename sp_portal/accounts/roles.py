"""Who may do what to which resource. Pages, the admin and the API only ask `user.has_perm(permission, resource)`.

An admin is a superuser, whom Django allows everything before it asks here.
"""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from community.models import Community
from harvest.models import Record, Repository
from harvest.quality.models import Validation
from sp_portal.accounts.models import Manager, Operator, Proposal

# Anyone who is signed in.
READER = {"accounts.add_proposal"}
# Over a proposal of one's own, and its validation.
PROPOSER = {"accounts.view_proposal", "quality.view_validation", "quality.add_validation"}
# Over the repositories that one manages, their records and their validations.
MANAGER = {
    "harvest.view_repository",
    "harvest.add_job",
    "quality.view_validation",
    "quality.add_validation",
    "quality.view_recordhistory",
    "quality.take_down_record",
}
# Over the communities that one curates.
CURATOR = {"community.view_community", "community.change_community"}
# An operator may do everything in these apps, but for what cannot be undone or opens a door to the outside.
OPERATED_APPS = {"harvest", "quality", "scheduling", "search", "works", "fulltext", "links", "operations"}
NOT_FOR_OPERATORS = {
    "harvest.add_repository",
    "harvest.delete_repository",
    "quality.erase_record",
    *(f"harvest.{verb}_subscription" for verb in ("view", "add", "change", "delete")),
}


class Rank(TextChoices):
    """The roles that hold over the whole portal. Managers and curators are readers with something in their care."""

    READER = "reader", _("reader")
    STAFF = "staff", _("staff, with the permissions given one by one")
    OPERATOR = "operator", _("operator")
    ADMIN = "admin", _("admin")


class RoleBackend(AuthenticationBackend):
    """allauth's backend checks passwords, and Django's, beneath it, knows the permissions given one by one."""

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if not user_obj.is_active:
            return False
        if perm in READER or (obj is not None and perm in _rights_over(user_obj, obj)):
            return True
        if not user_obj.is_staff:
            return False
        is_operated = perm.partition(".")[0] in OPERATED_APPS and perm not in NOT_FOR_OPERATORS
        return (is_operated and _is_operator(user_obj)) or super().has_perm(user_obj, perm)

    def has_module_perms(self, user_obj: Any, app_label: str) -> bool:
        if not (user_obj.is_active and user_obj.is_staff):
            return False
        return (app_label in OPERATED_APPS and _is_operator(user_obj)) or super().has_module_perms(user_obj, app_label)


def _rights_over(user: User, resource: Model) -> set[str]:
    match resource:
        case Repository():
            return MANAGER if _manages(user, resource.pk) else set()
        case Validation(repository_id=None):
            return PROPOSER if resource.proposals.filter(user=user).exists() else set()
        case Record() | Validation():
            return MANAGER if _manages(user, resource.repository_id) else set()
        case Proposal():
            return PROPOSER if resource.user_id == user.pk else set()
        case Community():
            return CURATOR if resource.curators.filter(pk=user.pk).exists() else set()
    return set()


# Remembered on the user, as Django remembers permissions: for one request.
def _manages(user: Any, repository_id: int | None) -> bool:
    if not hasattr(user, "_managed_ids"):
        user._managed_ids = set(Manager.objects.filter(user=user).values_list("repository_id", flat=True))
    return repository_id in user._managed_ids


def _is_operator(user: Any) -> bool:
    if not hasattr(user, "_is_operator"):
        user._is_operator = Operator.objects.filter(user=user).exists()
    return user._is_operator


def may_choose_password(user: Any) -> bool:
    """Not if the institution is one's only way in: access must end when the institution ends it."""
    return not settings.INSTITUTION or user.has_usable_password() or not user.socialaccount_set.exists()


def managed_by(user: Any) -> QuerySet[Repository]:
    return Repository.objects.filter(managers__user=user)


def rank_of(user: Any) -> Rank:
    if user.is_superuser:
        return Rank.ADMIN
    if not user.is_staff:
        return Rank.READER
    return Rank.OPERATOR if _is_operator(user) else Rank.STAFF


def appoint(user: User, rank: str) -> None:
    user.is_staff, user.is_superuser = rank != Rank.READER, rank == Rank.ADMIN
    user.save()
    if rank == Rank.OPERATOR:
        Operator.objects.get_or_create(user=user)
    else:
        Operator.objects.filter(user=user).delete()
    vars(user).pop("_is_operator", None)

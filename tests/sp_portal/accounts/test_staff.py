"""Giving roles in the admin, and the log of changes."""

import pytest
from allauth.account.models import EmailAddress
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.http import HttpResponseRedirect

from sp_portal.accounts.addresses import is_verified
from sp_portal.accounts.middleware import StaffLogMiddleware
from sp_portal.accounts.roles import Rank, managed_by, rank_of
from tests.factories import make_record, make_repository
from tests.sp_portal.accounts.people import make_user

NO_REPOSITORIES = {"manager_set-TOTAL_FORMS": 0, "manager_set-INITIAL_FORMS": 0}


@pytest.fixture
def admin(as_user):
    return as_user("root", Rank.ADMIN)


def edit(client, user, **values):
    form = {"username": user.username, "email": user.email, "is_verified": True, "rank": "reader", "is_active": True}
    return client.post(f"/admin/auth/user/{user.pk}/change/", form | NO_REPOSITORIES | values)


def test_an_admin_makes_an_operator_who_also_manages_a_repository(client, admin):
    repository = make_repository()
    form = {"username": "ada", "email": "Ada@example.org", "is_verified": "on", "rank": "operator"}
    form |= NO_REPOSITORIES | {"manager_set-TOTAL_FORMS": 1, "manager_set-0-repository": repository.pk}
    client.post("/admin/auth/user/add/", form | {"usable_password": "false"})
    ada = User.objects.get(username="ada")
    assert (rank_of(ada), is_verified(ada), list(managed_by(ada))) == ("operator", True, [repository])
    assert "Role: operator" in client.get("/admin/admin/logentry/").text


def test_a_role_that_is_taken_away_is_gone(client, admin):
    edit(client, make_user("ada", Rank.OPERATOR))
    assert not User.objects.get(username="ada").has_perm("harvest.view_job")


def test_an_admin_cannot_lock_themselves_out(client, admin):
    assert "cannot change your own role" in edit(client, admin).text
    client.post(f"/admin/auth/user/{admin.pk}/delete/", {"post": "yes"})
    assert User.objects.get().is_superuser


def test_an_address_that_an_admin_replaces_no_longer_belongs_to_the_account(client, admin):
    edit(client, ada := make_user("ada"), email="new@example.org", is_verified=False)
    assert not EmailAddress.objects.filter(user=ada).exists()


def test_two_accounts_cannot_be_given_one_address(client, admin):
    assert "has this address" in edit(client, make_user("ada"), email="ROOT@example.org").text


def test_what_a_deleted_member_of_staff_did_stays_in_the_log(client, admin):
    ada = make_user("ada", Rank.OPERATOR)
    LogEntry.objects.create(user=ada, action_flag=2, object_repr="Sample", change_message="Pause")
    client.post(f"/admin/auth/user/{ada.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(username="ada").exists()
    assert LogEntry.objects.get(change_message="Pause").user.username.startswith("deleted-")


def test_permissions_given_one_by_one_count_only_for_active_staff(db):
    user = make_user("ada", Rank.STAFF, manages=(repository := make_repository()))
    user.user_permissions.add(Permission.objects.get(codename="view_job"))
    assert user.has_perm("harvest.view_job") and not user.has_perm("harvest.change_job")
    user.is_staff = False
    assert not user.has_perm("harvest.view_job") and user.has_perm("harvest.view_repository", repository)
    user.is_active = False
    assert not user.has_perm("harvest.view_repository", repository)


@pytest.mark.parametrize(
    ("path", "form", "said"),
    [
        ("/quality/records/{record}/take-down/", {"reason": "Court order"}, "Take down"),
        ("/quality/validate/", {"target": "sample", "profile": "openaire3", "sample_size": 5}, "Validate"),
        ("/quality/values/map/", {"field": "type", "value": "x", "ignore": ""}, "Mapped a value."),
        ("/quality/rules/sample/restore/", {"version": 0, "based_on": 0}, "Saved its cleaning rules."),
        ("/admin/harvest/repository/", {"action": "sweep_selected", "_selected_action": "{pk}"}, "Sweep now"),
    ],
)
def test_a_change_outside_the_admins_forms_is_logged_once(client, as_user, path, form, said):
    operator = as_user("ada", Rank.OPERATOR)
    record = make_record(repository := make_repository(), title="Reef fish")
    form = {name: str(value).format(pk=repository.pk) for name, value in form.items()}
    client.post(path.format(record=record.public_id), form)
    assert [(entry.user, entry.change_message) for entry in LogEntry.objects.all()] == [(operator, said)]


@pytest.mark.parametrize(("path", "logged"), [("/admin/new/", ["/admin/new/"]), ("/for-you/", [])])
def test_a_staff_page_that_logs_nothing_is_logged_by_its_path(rf, admin, path, logged):
    request = rf.post(path, {"secret": "s3"})
    request.user = admin
    StaffLogMiddleware(lambda request: HttpResponseRedirect("/"))(request)
    assert list(LogEntry.objects.values_list("object_repr", flat=True)) == logged

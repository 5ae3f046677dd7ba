from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.core import serializers

from community.models import Interest, Reader
from harvest.models import Change
from harvest.quality.models import RuleSet, ValueMapping
from sp_portal.accounts.models import Manager, Proposal
from sp_portal.accounts.roles import Rank
from tests.factories import make_repository
from tests.search.helpers import add
from tests.sp_portal.accounts.people import PASSWORD, make_user, who

SURE = {"password": PASSWORD, "is_sure": "on"}


def furnish(user):
    Proposal.objects.create(user=user, base_url=f"https://{user}.example/oai")
    Interest.objects.create(reader=Reader.of(user), name=f"Reefs of {user}", parameters="q=reef")


def test_the_export_holds_ones_data_from_every_app_and_no_secret_or_stranger(client, as_user):
    furnish(make_user("bob"))
    furnish(ada := as_user("ada", manages=make_repository()))
    response = client.get("/accounts/export.json")
    assert response.json()["account"]["email"] == "ada@example.org"
    assert response.json()["managed_repositories"] == ["sample"]
    assert "https://ada.example/oai" in response.text and "Reefs of ada" in response.text
    assert "bob" not in response.text and ada.password not in response.text


def test_deleting_an_account_leaves_nothing_of_the_person_but_keeps_the_log(client, as_user):
    furnish(as_user("quokka", manages=make_repository()))
    client.post("/manage/repositories/sample/harvest/")
    client.post("/accounts/delete/", SURE)
    assert not who(client)
    assert not (Proposal.objects.exists() or Interest.objects.exists() or Manager.objects.exists())
    entry = LogEntry.objects.get()
    assert entry.change_message == "Harvest now" and not entry.user.is_active
    assert "quokka" not in serializers.serialize("json", [entry, *User.objects.all()])


def signatures():
    notes = Change.objects.filter(cause="take-down").order_by("pk").values_list("note", flat=True)
    return [*notes, RuleSet.objects.get().author, ValueMapping.objects.get().author]


def sign_things(client, as_user):
    for name in "Quokka", "quokka":
        user, record = as_user(name, Rank.OPERATOR, verified=False), add(name)
        client.post(f"/manage/records/{record.public_id}/take-down/", {"reason": "Asked for: twice"})
    RuleSet.objects.create(repository=record.repository, rules=[], author="quokka")
    ValueMapping.objects.create(author="quokka")
    return user


def test_what_a_deleted_account_signed_bears_its_alias_in_the_log(client, as_user):
    sign_things(client, as_user)
    client.post("/accounts/delete/", SURE)
    alias = LogEntry.objects.latest("pk").user.username
    assert signatures() == ["Quokka: Asked for: twice", f"{alias}: Asked for: twice", alias, alias]


def test_what_an_account_signed_follows_a_change_of_its_name(client, as_user):
    user = sign_things(client, as_user)
    as_user("ada", Rank.ADMIN)
    form = {"username": "wombat", "email": user.email, "rank": "operator"}
    client.post(
        f"/admin/auth/user/{user.pk}/change/", form | {"manager_set-TOTAL_FORMS": 0, "manager_set-INITIAL_FORMS": 0}
    )
    assert signatures()[1:] == ["wombat: Asked for: twice", "wombat", "wombat"]


def test_deleting_an_account_takes_its_password(client, as_user):
    as_user("ada")
    assert "not your password" in client.post("/accounts/delete/", SURE | {"password": "wrong"}).text
    assert User.objects.exists()


def test_an_account_without_a_password_can_be_deleted(client, db):
    client.force_login(User.objects.create_user("ada"))
    client.post("/accounts/delete/", {"is_sure": "on"})
    assert not User.objects.exists()


def test_the_last_admin_cannot_leave(client, as_user):
    as_user("ada", Rank.ADMIN)
    assert "only admin" in client.post("/accounts/delete/", SURE).text
    assert who(client) == "ada"


def test_the_form_for_ones_name_changes_nothing_else(client, as_user):
    as_user("ada")
    client.post("/accounts/", {"first_name": "Ada", "last_name": "Ng", "is_staff": "on", "email": "x@example.org"})
    user = User.objects.get()
    assert (user.get_full_name(), user.is_staff, user.email) == ("Ada Ng", False, "ada@example.org")

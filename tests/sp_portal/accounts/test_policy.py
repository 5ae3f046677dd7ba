"""The roles' policy, over every permission that the portal has."""

import pytest
from django.contrib.auth.models import Permission, User
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from community.models import Community
from harvest.models import Record
from harvest.quality.models import Validation
from sp_portal.accounts.models import Manager, Proposal
from sp_portal.accounts.roles import Rank, appoint
from tests.factories import make_repository

SIDES = ("a", "b")
# Whoever may change any of these can become an admin, or act as one.
KEYS = ("auth.", "account.", "socialaccount.", "sessions.", "admin.", "django_q.")


@pytest.fixture
def resources(db):
    def side(slug):
        repository = make_repository(slug=slug, base_url=f"https://{slug}.example/oai")
        community = Community.objects.create(slug=slug, name=slug)
        return [repository, community, Record(repository=repository), Validation(repository=repository)]

    return {slug: side(slug) for slug in SIDES}


@hypothesis_settings(max_examples=25)
@given(
    ranks=st.lists(st.sampled_from(Rank), max_size=2),
    rank=st.sampled_from([Rank.READER, Rank.STAFF, Rank.OPERATOR]),
    manages=st.booleans(),
    curates=st.booleans(),
    is_active=st.booleans(),
)
def test_rights_come_only_from_the_present_rank_and_from_what_is_in_ones_care(
    resources, ranks, rank, manages, curates, is_active
):
    user = User(username=f"user{User.objects.count()}", is_active=is_active)
    for each in [*ranks, rank]:
        appoint(user, each)
    repository, community, *_ = resources["a"]
    if manages:
        Manager.objects.create(user=user, repository=repository)
    if curates:
        community.curators.add(user)
    every = [".".join(names) for names in Permission.objects.values_list("content_type__app_label", "codename")]

    def rights(resource=None):
        return {permission for permission in every if user.has_perm(permission, resource)}

    general = rights()
    assert not any(permission.startswith(KEYS) for permission in general)
    assert all(rights(other) == general for other in [*resources["b"], Proposal(user_id=0)])
    if not is_active:
        assert not any(map(rights, [None, *resources["a"]]))
    elif rank != Rank.OPERATOR:
        assert general == {"accounts.add_proposal"}
        assert [rights(own) > general for own in resources["a"]] == [manages, curates, manages, manages]

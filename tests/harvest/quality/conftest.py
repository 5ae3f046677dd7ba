import pytest
from django.contrib.auth.models import Permission

from harvest.models import Job
from tests.factories import make_repository, run_job


@pytest.fixture
def repository(db):
    return make_repository()


@pytest.fixture
def run_jobs(db):
    return lambda: [run_job(job) for job in Job.objects.open().order_by("pk")]


@pytest.fixture
def staff(client, django_user_model):
    """Signs `client` in as a member of staff with just these permissions."""

    def sign_in(*codenames):
        user = django_user_model.objects.create(username="staff", is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client.force_login(user)
        return client

    return sign_in

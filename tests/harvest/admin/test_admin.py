import pytest
from django.contrib.auth.models import Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connections

from harvest.harvesting.requests import request_harvest
from harvest.models import Event, Job, Removal, Repository, Retry, Subscription
from tests.harvest.source import name, run_open_jobs

ADD = "/admin/harvest/repository/add/"


@pytest.fixture
def troubled(source):
    source.provider.name = "<script>alert(1)</script>"
    source.fill(30).harvest()
    for number in range(15):
        source.provider.forget(name(number))
    source.rewrite(b"Title 20<", b"<script>Title 20<")
    source.sweep()
    source.misbehave(lambda *_: b"<html><script>alert(1)</script></html>")
    source.harvest()
    source.heal()
    return source


def test_pasting_a_base_url_registers_and_queues_a_harvest(source, admin_client):
    source.fill(5)

    assert admin_client.post(ADD, {"base_url": source.server.url, "verify_tls": "on"}).status_code == 302
    assert run_open_jobs()[0].added == 5


def test_the_repository_is_asked_outside_any_transaction(source, admin_client):
    own, inside = connections["default"], []
    source.misbehave(lambda *_: inside.append(own.in_atomic_block))

    admin_client.post(ADD, {"base_url": source.server.url})

    assert inside == [False, False, False]


def test_a_preview_shows_sets_and_records_and_saves_nothing(source, admin_client):
    source.provider.sets = {"theses": "All our theses"}
    source.fill(25)

    page = admin_client.post(ADD, {"base_url": source.server.url, "_preview": "1"}).text

    assert all(text in page for text in ("All our theses", "Title 4", "Records listed: 25"))
    assert not Repository.objects.exists()


def test_an_edit_keeps_the_slug_and_what_harvests_have_written(source, admin_client):
    source.fill(5).harvest()
    form = {"base_url": source.server.url, "name": "Renamed", "slug": "other", "update_period": "6h"}

    admin_client.post(f"/admin/harvest/repository/{source.repository.pk}/change/", form)

    assert Repository.objects.values_list("slug", "name", "record_count").get() == ("test", "Renamed", 5)


def test_every_page_opens_and_shows_a_repositorys_words_as_text(admin_client, troubled):
    for model in Repository, Job, Removal, Retry, Event, Subscription:
        listing = f"/admin/harvest/{model._meta.model_name}/"
        for path in listing, f"{listing}{model.objects.latest('pk').pk}/change/":
            page = admin_client.get(path)
            assert page.status_code == 200, path
            assert "<script>alert" not in page.text, path


def test_a_button_acts_on_post_only(troubled, admin_client):
    approve = f"/admin/harvest/removal/{Removal.objects.get().pk}/approve/"

    assert admin_client.get(approve).status_code == 200
    assert Removal.objects.get().status == "held"
    admin_client.post(approve)
    assert Removal.objects.values_list("status", "decided_by__username").get() == ("approved", "admin")


def test_staff_who_may_only_look_cannot_act(troubled, client):
    user = User.objects.create_user("looker", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(user)
    repository, job = troubled.repository, request_harvest(troubled.repository)

    assert client.get(f"/admin/harvest/repository/{repository.pk}/change/").status_code == 200
    for path in (
        f"repository/{repository.pk}/retire/",
        f"repository/{repository.pk}/pause/",
        f"removal/{Removal.objects.get().pk}/approve/",
        f"job/{job.pk}/cancel/",
        "repository/import_csv/",
        "subscription/",
    ):
        assert client.post(f"/admin/harvest/{path}").status_code == 403, path


def test_a_job_is_cancelled_and_resumed(source, admin_client):
    job = request_harvest(source.fill(5).repository)

    admin_client.post(f"/admin/harvest/job/{job.pk}/cancel/")
    assert not Job.objects.open().exists()
    admin_client.post(f"/admin/harvest/job/{job.pk}/resume/")

    source.assert_mirrored(run_open_jobs()[0])


def test_the_list_is_imported_after_a_dry_run_and_exported(source, admin_client):
    def upload(**options):
        file = SimpleUploadedFile("list.csv", f"base_url\n{source.server.url}\n".encode())
        return admin_client.post("/admin/harvest/repository/import_csv/", {"file": file, **options})

    assert "sample-repository: new" in upload(dry_run="on").text
    assert not Repository.objects.exists()
    upload()
    assert source.server.url in admin_client.get("/admin/harvest/repository/export_csv/").getvalue().decode()


def test_django_qs_schedules_are_not_in_the_admin(admin_client):
    assert admin_client.get("/admin/django_q/schedule/").status_code == 404

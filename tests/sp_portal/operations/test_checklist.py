from django.utils import timezone

from sp_portal.operations.models import Upkeep


def test_the_admin_lists_what_is_unset(admin_client):
    page = admin_client.get("/admin/").text

    assert all(remedy in page for remedy in ("SP_PORTAL_URL=", "SP_PORTAL_CONTACT=", "EMAIL_URL=", "sp-portal backup"))


def test_the_list_goes_once_all_is_set(admin_client, settings):
    settings.SITE_URL, settings.CONTACT_EMAIL, settings.MAIL_IS_SET = "https://example.org", "a@example.org", True
    Upkeep.note(backed_up_at=timezone.now())

    assert "Still to set up" not in admin_client.get("/admin/").text


def test_staff_without_the_permission_do_not_see_it(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("helper", is_staff=True))

    assert "Still to set up" not in client.get("/admin/").text

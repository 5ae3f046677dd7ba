from collections import defaultdict
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from sp_portal.accounts.middleware import STAFF_PAGES
from tests.sp_portal.routes.table import ANYONE, STAFF, TABLE

API = "/api/v1"
ENDPOINTS = "publish.api.endpoints"


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern).removeprefix("^")
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


def test_every_route_has_a_row():
    covered = set()
    for row in TABLE:
        path = urlsplit(row.address.format_map(defaultdict(lambda: 1))).path
        covered.add((match := resolve(path)).route.removeprefix("^"))
        if match.view_name == "publish:api":
            covered.add(f"{API}/{resolve(path.removeprefix(API), ENDPOINTS).route}")
    assert {*routes(get_resolver()), *routes(get_resolver(ENDPOINTS), f"{API}/")} - covered == set()


def test_every_page_for_staff_alone_is_where_changes_are_logged():
    assert [
        row.address for row in TABLE if row.post and row.post <= STAFF and not row.address.startswith(STAFF_PAGES)
    ] == []


def is_served(client, method, address):
    """A form that is refused as invalid has passed the door all the same. Whatever it changes is undone."""
    with transaction.atomic():
        response = client.get(address) if method == "get" else client.post(address, {"version": 0})
        response.getvalue()
        transaction.set_rollback(True)
    assert response.status_code < 500 and response.status_code != 429, address
    is_sent_to_sign_in = urlsplit(response.get("Location", "")).path in ("/accounts/login/", "/admin/login/")
    return not is_sent_to_sign_in and response.status_code not in (401, 403, 404, 405)


@pytest.mark.slow
def test_every_route_serves_just_the_roles_in_its_row(world, mail, provider):
    client, sessions = Client(), {"anonymous": {}}
    for role in ANYONE - {"anonymous"}:
        (own := Client()).force_login(User.objects.get(username=role))
        sessions[role] = {settings.SESSION_COOKIE_NAME: own.session.session_key}
    wrong = []
    for row in TABLE:
        for method in "get", "post":
            served = set()
            for role, cookies in sessions.items():
                client.cookies.clear()
                client.cookies.load(cookies)
                if is_served(client, method, row.address.format(**world)):
                    served.add(role)
            if served != (allowed := getattr(row, method)):
                wrong.append(f"{method} {row.address}: also {sorted(served - allowed)}, not {sorted(allowed - served)}")
    assert not wrong, "\n".join(wrong)

import hmac
import json
import socket
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from django.contrib.auth.models import User
from django.utils import timezone

from harvest.models import Delivery, Subscription
from harvest.notices.delivery import deliver
from sp_portal.samples.server import Reply


@pytest.fixture
def inbox(settings):
    class Handler(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(message_from_bytes(envelope.content))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    smtp = Controller(messages := Handler(), hostname="127.0.0.1", port=port, server_hostname="test")
    smtp.start()
    settings.MAIL_IS_SET, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    yield messages
    smtp.stop()


@pytest.fixture
def hook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.calls.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.calls, server.status, server.url = [], 204, f"http://127.0.0.1:{server.server_port}/hook"
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_an_admin_gets_one_notice_for_an_incident_and_one_on_recovery(source, inbox):
    User.objects.create_superuser("admin", "admin@example.org")
    source.provider.name = "Two\nlines"
    source.fill(5).fail(3, Reply(b"", 403))

    for _ in range(5):
        source.harvest()
        deliver()

    assert [message["Subject"] for message in inbox] == [
        f"[SP Portal] Two lines: repository {what}" for what in ("added", "failing", "recovered")
    ]
    assert {message["To"] for message in inbox} == {"admin@example.org"}


def test_without_a_mail_server_nothing_pretends_to_be_sent(source):
    User.objects.create_superuser("admin", "admin@example.org")

    source.register()

    assert not Delivery.objects.exists()


def test_a_webhook_is_signed(source, hook):
    subscription = Subscription.objects.create(webhook=hook.url, is_private=True, kinds=["job.done"])
    source.fill(5).harvest()

    deliver()

    [(headers, body)] = hook.calls
    assert (
        headers["X-SP-Portal-Signature"] == "sha256=" + hmac.digest(subscription.secret.encode(), body, "sha256").hex()
    )
    assert json.loads(body).items() >= {"event": "job.done", "repository": "test"}.items()


def test_a_failed_delivery_is_tried_again_later_under_the_same_id(source, hook):
    Subscription.objects.create(webhook=hook.url, is_private=True)
    hook.status = 500
    source.register()
    deliver()
    deliver()
    assert (len(hook.calls), Delivery.objects.get().problem) == (1, "The webhook answered HTTP 500.")

    hook.status = 200
    Delivery.objects.update(due_at=timezone.now())
    deliver()

    assert hook.calls[0][1] == hook.calls[1][1]
    assert Delivery.objects.get().sent_at


def test_a_webhook_that_has_turned_private_is_not_called(source, hook):
    Subscription.objects.create(webhook=hook.url, is_private=False)
    source.register()

    deliver()

    assert hook.calls == []
    assert "private address" in Delivery.objects.get().problem


def test_an_open_incident_is_a_banner_for_staff_only(source, admin_client, client):
    source.fail(1, Reply(b"", 403))
    source.harvest()

    assert b"repository failing" in admin_client.get("/admin/").content
    assert b"repository failing" not in client.get("/admin/login/").content
    source.harvest()
    assert b"repository failing" not in admin_client.get("/admin/").content

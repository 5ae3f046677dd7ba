"""A real SMTP server on loopback that keeps what it is given, and can misbehave."""

import socket
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Mailbox:
    def __init__(self):
        self.port = free_port()
        self.messages, self.raw = [], []
        self.refusals = {}  # the answer to RCPT, by address; None hangs up
        self.before_taking = self.after_taking = lambda address: True  # false hangs up

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK") or self._hang_up(server)

    async def handle_DATA(self, server, session, envelope):
        [address] = envelope.rcpt_tos
        if not self.before_taking(address):
            return self._hang_up(server)
        self.raw.append(envelope.content)
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK" if self.after_taking(address) else self._hang_up(server)

    def _hang_up(self, server):
        server.transport.abort()
        return "421 Gone"

    @property
    def recipients(self):
        return [message["To"] for message in self.messages]

    @contextmanager
    def serving(self):
        controller = Controller(
            self, hostname="127.0.0.1", port=self.port, server_hostname="mail.test", ready_timeout=30
        )
        controller.start()
        try:
            yield self
        finally:
            controller.stop()


def text_of(message, kind="plain"):
    return message.get_body([kind]).get_content()

"""Serves a sample repository over HTTP on loopback."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from sp_portal.samples.provider import SampleRepository


class Request(NamedTuple):
    method: str
    path: str
    arguments: dict[str, str]
    headers: Message


@dataclass
class Reply:
    """A body that is not bytes is sent piece by piece, and ended by closing the connection."""

    body: bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class SampleServer(ThreadingHTTPServer):
    """Use it in a `with` block. Replace `answer` to make it slow or faulty."""

    daemon_threads = True

    def __init__(self, repository: SampleRepository, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.repository = repository
        self.url = repository.base_url = f"http://127.0.0.1:{self.server_address[1]}/oai"
        self.files: dict[str, Reply] = {}  # by path: landing pages, documents, robots.txt
        self.answer: Callable[[Request], Reply] = self.answer_truly

    def answer_truly(self, request: Request) -> Reply:
        if self.files and (path := urlsplit(request.path).path) != "/oai":
            return self.files.get(path, Reply(status=404))
        return Reply(self.repository.respond(request.arguments))

    def publish(self, path: str, body: bytes | str, media_type: str, **headers: str) -> str:
        """Serves a file beside the repository, and returns its address."""
        content = body.encode() if isinstance(body, str) else body
        self.files[path] = Reply(content, headers={"Content-Type": media_type, **headers})
        return urljoin(self.url, path)

    def __enter__(self) -> "SampleServer":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: SampleServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._reply(urlsplit(self.path).query)

    def do_POST(self) -> None:
        self._reply(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())

    def _reply(self, query: str) -> None:
        reply = self.server.answer(Request(self.command, self.path, dict(parse_qsl(query)), self.headers))
        whole = isinstance(reply.body, bytes)
        framing = {"Content-Length": str(len(reply.body))} if isinstance(reply.body, bytes) else {}
        self.close_connection = not whole
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "text/xml; charset=UTF-8"} | framing | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [reply.body] if isinstance(reply.body, bytes) else reply.body:
            self.wfile.write(piece)

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:  # harvesters hang up, and tests make the server do so
            self.close_connection = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

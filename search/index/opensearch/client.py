"""JSON over HTTP to whichever node answers. Credentials travel in a header, and so appear in no error."""

import os
from functools import lru_cache
from typing import Any

import msgspec
import urllib3
from django.conf import settings

from search.index.engine import EngineError
from search.index.opensearch.address import parse_address

CONNECT_SECONDS = 2
CONNECTIONS = 16


class Refusal(EngineError):
    """`kind` is safe to log. The reason may quote what a reader typed."""

    def __init__(self, status: int, error: Any) -> None:
        detail = error if isinstance(error, dict) else {}
        self.status, self.kind = status, f"HTTP {status} {detail.get('type', '')}".strip()
        # What is said of a failed sign-in may name the user.
        reason = "check the user, password and rights in SEARCH_URL" if status in (401, 403) else detail.get("reason")
        super().__init__(f"OpenSearch answered {self.kind}" + (f": {reason}" if reason else ""))


class Client:
    def __init__(self, url: str) -> None:
        self.address = parse_address(url)
        self._nodes = list(self.address.nodes)
        signed = urllib3.make_headers(basic_auth=self.address.credentials or None, basic_auth_encoding="utf-8")
        headers = signed | {"Content-Type": "application/json"}
        self._pool = urllib3.PoolManager(headers=headers, ca_certs=self.address.ca, maxsize=CONNECTIONS, retries=False)

    def send(self, method: str, path: str, body: Any = None, seconds: float = 10) -> Any:
        """Every request of ours may be repeated, so one that a node drops goes to the next."""
        content = body if body is None or isinstance(body, bytes) else msgspec.json.encode(body)
        timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=seconds)
        nodes, failure = self._nodes, ""
        for place, node in enumerate(nodes):
            try:
                reply = self._pool.request(method, f"{node}/{path}", body=content, timeout=timeout, redirect=False)
            except urllib3.exceptions.HTTPError as error:
                failure = f"{node} ({error.__cause__ or error})"
                continue
            self._nodes = nodes[place:] + nodes[:place]
            return _read(reply)
        raise EngineError(f"OpenSearch does not answer at {failure}")

    def find(self, method: str, path: str, seconds: float = 10) -> Any:
        """Like `send`, where an index that is not there gives an empty answer."""
        try:
            return self.send(method, path, seconds=seconds)
        except Refusal as refusal:
            if refusal.kind != "HTTP 404 index_not_found_exception":
                raise
            return {}


def _read(reply: urllib3.BaseHTTPResponse) -> Any:
    try:
        answer = msgspec.json.decode(reply.data, type=dict)
    except msgspec.DecodeError:
        raise Refusal(reply.status, {"reason": "the reply is not JSON, so this may be another server"}) from None
    if reply.status >= 300:
        raise Refusal(reply.status, answer.get("error"))
    return answer


def client() -> Client:
    return _client(settings.SEARCH_URL, os.getpid())  # connections must not cross a fork


@lru_cache(maxsize=1)
def _client(url: str, pid: int) -> Client:
    return Client(url)

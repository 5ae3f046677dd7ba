"""Reads SEARCH_URL. No message here quotes it, since it may hold a password."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from search.index.engine import EngineError

DEFAULT_NAME = "sp-portal"
OPTIONS = ("ca", "shards", "replicas")
_NODE = re.compile(r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?", re.ASCII | re.IGNORECASE)


class BadAddress(EngineError):
    def __init__(self, fault: str) -> None:
        super().__init__(f"SEARCH_URL {fault}.")


@dataclass(frozen=True)
class Address:
    nodes: tuple[str, ...]
    name: str  # of the alias that serves, and the start of each generation's
    credentials: str = field(repr=False)
    ca: str | None
    shards: int
    replicas: int

    def __str__(self) -> str:
        return f"{', '.join(self.nodes)} ({self.name})"


def parse_address(url: str) -> Address:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise BadAddress("is not an address") from None
    if parts.scheme not in ("http", "https"):
        raise BadAddress("must begin with http:// or https://")
    if "@" in parts.path + parts.query + parts.fragment:
        raise BadAddress("has /, ? or # in its password: write them as %2F, %3F and %23")
    credentials, _, hosts = parts.netloc.rpartition("@")
    nodes = [_NODE.fullmatch(host) for host in hosts.split(",")]
    if not all(node and int(node["port"] or 0) < 2**16 for node in nodes):
        raise BadAddress("must name host:port, or several of them with commas between")
    name = parts.path.strip("/") or DEFAULT_NAME
    if not re.fullmatch("[a-z][a-z0-9_-]{0,99}", name):
        raise BadAddress("may end in an index name of lower-case letters, digits, - and _, and in no other path")
    options = dict(parse_qsl(parts.query, keep_blank_values=True))
    if options.keys() - OPTIONS:
        raise BadAddress(f"takes only the options {', '.join(OPTIONS)}")
    shards, replicas = options.get("shards", "1"), options.get("replicas", "1")
    if not re.fullmatch("[1-9][0-9]{0,2} [0-9]{1,2}", f"{shards} {replicas}"):
        raise BadAddress("takes 1 to 999 shards and 0 to 99 replicas")
    addresses = tuple(f"{parts.scheme}://{host}" for host in hosts.split(","))
    return Address(addresses, name, unquote(credentials), options.get("ca") or None, int(shards), int(replicas))

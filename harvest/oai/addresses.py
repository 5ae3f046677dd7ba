"""Which addresses may be reached."""

import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".").encode("idna").decode()
    return host, parts.port or (443 if parts.scheme == "https" else 80)


def endpoint_of(url: str) -> str:
    return "{}:{}".format(*host_and_port(url))


def is_private(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        # These forms carry an IPv4 address, which is where the packets end up.
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
    return not ip.is_global or ip.is_multicast


def resolve(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def resolves_privately(url: str) -> bool:
    try:
        return any(map(is_private, resolve(*host_and_port(url))))
    except OSError:
        return False


@dataclass(frozen=True)
class AddressRule:
    """Public addresses are open. A private one is open only as `home`: a URL that was private when staff gave it."""

    home: str | None = None

    def allows(self, host: str, port: int, address: str) -> bool:
        if not is_private(address):
            return True
        if self.home is None:
            return False
        home_host, home_port = host_and_port(self.home)
        return host.rstrip(".").lower() == home_host and (port == home_port or (home_port, port) == (80, 443))

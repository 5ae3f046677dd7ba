"""Limits that hold across web processes. On one host they live in files, since SQLite may be locked."""

import fcntl
import ipaddress
import os
import secrets
import struct
import time
from hashlib import blake2b

from django.conf import settings

from access_log import spending
from harvest.jobs.locks import Lock, portal_lock

WINDOW_SECONDS = 60
# The file has a header and a fixed table of counters. A caller's counter is picked by a keyed
# hash, and key and counters are thrown away each window, so no address is kept.
_HEADER, _COUNTER = struct.Struct("q16s"), struct.Struct("Q")
_SLOTS = 2**16


def count_request(caller: str, has_token: bool) -> tuple[int, int]:
    """The caller's requests in this window, this one included, and the seconds left of it."""
    return (_count_in_database if settings.MAY_SPAN_HOSTS else _count_in_file)(caller, has_token)


def _count_in_database(caller: str, has_token: bool) -> tuple[int, int]:
    window, elapsed = divmod(int(time.time()), WINDOW_SECONDS)
    slot = spending.slot_of(caller, window, _SLOTS) + has_token * _SLOTS
    return spending.spend("api", window, {slot: 1})[slot], WINDOW_SECONDS - elapsed


def _count_in_file(caller: str, has_token: bool) -> tuple[int, int]:
    file = os.open(settings.HOME / "api-rates", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        window, elapsed = divmod(int(time.time()), WINDOW_SECONDS)
        held, key = _HEADER.unpack(_read(file, _HEADER.size, 0))
        if held != window:
            key = secrets.token_bytes(16)
            os.ftruncate(file, 0)
            os.pwrite(file, _HEADER.pack(window, key), 0)
        slot = int.from_bytes(blake2b(caller.encode(), key=key, digest_size=4).digest()) % _SLOTS
        # Tokens have a table of their own: a busy one must not use up an address's allowance.
        offset = _HEADER.size + (slot + has_token * _SLOTS) * _COUNTER.size
        count = _COUNTER.unpack(_read(file, _COUNTER.size, offset))[0] + 1
        os.pwrite(file, _COUNTER.pack(count), offset)
        return count, WINDOW_SECONDS - elapsed
    finally:
        os.close(file)


def _read(file: int, size: int, offset: int) -> bytes:
    return os.pread(file, size, offset).ljust(size, b"\0")


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose addresses from."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(ip.ipv4_mapped or ip.packed[:8].hex())


def take_dump_slot() -> Lock | None:
    """A lock to release when the dump ends, or None if all are taken. The death of a process frees its own."""
    for number in range(settings.DUMPS_AT_ONCE):
        if (slot := portal_lock(f"dump-{number}")).take():
            return slot
        slot.release()
    return None

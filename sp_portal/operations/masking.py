"""Keeps the secrets of the environment out of text that others may read."""

import os
import re
from urllib.parse import unquote

MASK = "***"
# A shorter one would also match ordinary words.
SHORTEST = 4
_SECRET_NAME = re.compile(r"PGPASSWORD|SP_PORTAL_\w*(SECRET|TOKEN|PASSWORD)(_KEY)?")
_URL_NAME = re.compile(r"(DATABASE|SEARCH|EMAIL|SP_PORTAL\w*)_URL")
# Not by urlsplit: a password with a bare "/" or "#" in it is just what makes a URL fail, and its error quote it.
_PASSWORD = re.compile(r"://[^:/]*:(.+)@|[?&]password=([^&]+)")


def is_secret(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(name) or _PASSWORD.search(value))


def masked(text: str, *others: str) -> str:
    secrets = set(others)
    for name, value in os.environ.items():
        if _SECRET_NAME.fullmatch(name):
            secrets.add(value)
        elif _URL_NAME.fullmatch(name) and (found := _PASSWORD.search(value)):
            password = found[1] or found[2]
            secrets |= {password, unquote(password), *re.split(r"[/#?@]", password)}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST:
            text = text.replace(secret, MASK)
    return text

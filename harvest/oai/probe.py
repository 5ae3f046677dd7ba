"""What a repository says of itself, through Identify, ListMetadataFormats and ListSets."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from lxml import etree

from harvest.oai.client import Client
from harvest.oai.failures import BrokenReply, Failure, ProtocolError
from harvest.oai.items import OAI

SECONDS, DAYS = "YYYY-MM-DDThh:mm:ssZ", "YYYY-MM-DD"
OAI_DC = {
    "namespace": "http://www.openarchives.org/OAI/2.0/oai_dc/",
    "schema": "http://www.openarchives.org/OAI/2.0/oai_dc.xsd",
}
# Someone is waiting, and some repositories have a set for each of a million communities.
MAX_SETS = 5000
SECONDS_FOR_SETS = 15
_HOURS = {"hourly": 1, "daily": 24, "weekly": 168, "monthly": 730, "yearly": 8766}


@dataclass
class Profile:
    name: str
    admin_email: str
    granularity: str
    deleted_record: str
    update_period: timedelta | None
    formats: dict[str, dict[str, str]]  # namespace and schema by prefix
    sets: dict[str, str]  # name by setSpec
    has_all_sets: bool


def probe(client: Client) -> Profile:
    identity = client.ask("Identify").answer
    if (version := _text(identity, "protocolVersion")).startswith("1"):
        raise Failure(f"The repository speaks OAI-PMH {version[:20]}.", "Only version 2.0 can be harvested.")
    sets, has_all_sets = _sets(client)
    return Profile(
        name=_text(identity, "repositoryName"),
        admin_email=_text(identity, "adminEmail"),
        granularity=SECONDS if "hh" in _text(identity, "granularity").lower() else DAYS,
        deleted_record=_text(identity, "deletedRecord")[:20],
        update_period=_update_period(identity),
        formats=_formats(client),
        sets=sets,
        has_all_sets=has_all_sets,
    )


def _text(parent: etree._Element, name: str) -> str:
    return " ".join(parent.findtext(OAI + name, "").split())[:300]


def _formats(client: Client) -> dict[str, dict[str, str]]:
    formats = {}
    with suppress(BrokenReply, ProtocolError):
        for offer in client.ask("ListMetadataFormats").answer.iterchildren(OAI + "metadataFormat"):
            if 0 < len(prefix := _text(offer, "metadataPrefix")) <= 100:
                formats[prefix] = {"namespace": _text(offer, "metadataNamespace"), "schema": _text(offer, "schema")}
    return formats or {"oai_dc": OAI_DC}  # which the protocol requires of all


def _sets(client: Client) -> tuple[dict[str, str], bool]:
    sets: dict[str, str] = {}
    token, give_up = "", time.monotonic() + SECONDS_FOR_SETS
    while len(sets) < MAX_SETS and time.monotonic() < give_up:
        try:
            response = client.ask("ListSets", {"resumptionToken": token})
        except Failure as failure:
            return sets, isinstance(failure, ProtocolError) and failure.code == "noSetHierarchy"
        sets |= {
            _text(offer, "setSpec"): _text(offer, "setName") for offer in response.answer.iterchildren(OAI + "set")
        }
        if response.token in ("", token):
            return sets, not response.token
        token = response.token
    return sets, False


def _update_period(identity: etree._Element) -> timedelta | None:
    """From the elements of RSS's syndication module, in whatever container and namespace."""
    hints = {
        str(element.tag).rpartition("}")[2].lower(): (element.text or "").strip().lower()
        for description in identity.iterchildren(OAI + "description")
        for element in description.iter("{*}*")
    }
    if not hints.keys() & {"updateperiod", "updatefrequency"}:
        return None
    hours, times = _HOURS.get(hints.get("updateperiod", "daily")), hints.get("updatefrequency", "1")
    return (
        timedelta(hours=hours / int(times)) if hours and times.isdecimal() and len(times) < 6 and int(times) else None
    )

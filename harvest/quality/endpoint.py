"""How an endpoint behaves, judged by OAI-PMH 2.0 and the guidelines."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from django.utils.translation import gettext_noop as _

from harvest.metadata.elements import find_all, first_text, texts
from harvest.metadata.guidelines.checks import ADVICE, ERROR, WARNING, Check, Verdict, each, present, some
from harvest.oai.datestamps import format_datestamp, parse_datestamp
from harvest.oai.failures import ProtocolError
from harvest.quality.probing import Probe

GRANULARITIES = {"YYYY-MM-DD": r"\d{4}-\d\d-\d\d", "YYYY-MM-DDThh:mm:ssZ": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"}
# DRIVER asks for 24 hours. One is allowed for clocks and for the time that the reply took.
TOKEN_LIFETIME = timedelta(hours=23)


def _refuses(code: str, verb: str, **arguments: str) -> Callable[[Probe], Verdict]:
    def test(probe: Probe) -> Verdict:
        try:
            probe.ask(verb, **arguments)
        except ProtocolError as error:
            return error.code == code or error.problem
        return "The request was answered as if it were right."

    return test


def _datestamps(probe: Probe) -> Verdict:
    if probe.granularity not in GRANULARITIES:
        return None
    stamps = [first_text(probe.identify, "earliestDatestamp"), *(item.datestamp for item in probe.items)]
    return each(stamps, re.compile(GRANULARITIES[probe.granularity]).fullmatch)


def _earliest(probe: Probe) -> Verdict:
    earliest = first_text(probe.identify, "earliestDatestamp")
    return each([item.datestamp for item in probe.items], lambda stamp: stamp[:10] >= earliest[:10])


def _selects(with_time: bool) -> Callable[[Probe], Verdict]:
    def test(probe: Probe) -> Verdict:
        moment = parse_datestamp(probe.items[-1].datestamp) if probe.items else None
        if not moment or (with_time and "T" not in probe.granularity):
            return None
        stamp = format_datestamp(moment, with_time)
        found = probe.ask("ListIdentifiers", metadataPrefix="oai_dc", **{"from": stamp, "until": stamp}).items
        strays = [
            each.datestamp
            for each in found
            if (at := parse_datestamp(each.datestamp)) and format_datestamp(at, with_time) != stamp
        ]
        return True if found and not strays else f"from={stamp}&until={stamp} gave {', '.join(strays[:3]) or 'nothing'}"

    return test


def _gets_record(probe: Probe) -> Verdict:
    if not (identifier := next((item.identifier for item in probe.items if not item.is_deleted), None)):
        return None
    found = probe.ask("GetRecord", identifier=identifier, metadataPrefix="oai_dc").items
    return some([item.identifier for item in found], identifier.__eq__)


def _resumes(probe: Probe) -> Verdict:
    if not (probe.page and probe.page.token):
        return None
    first = {item.identifier for item in probe.items}
    second = probe.ask("ListRecords", resumptionToken=probe.page.token).items
    return any(item.identifier not in first for item in second) or "The second page had no new record."


def _batch_size(probe: Probe) -> Verdict:
    return (100 <= len(probe.items) <= 500 or str(len(probe.items))) if probe.page and probe.page.token else None


def _token_lifetime(probe: Probe) -> Verdict:
    if not probe.page or probe.page.token_element is None:
        return None
    end, now = parse_datestamp(probe.page.token_element.get("expirationDate", "")), parse_datestamp(probe.page.date)
    return (end - now >= TOKEN_LIFETIME or str(end - now)) if end and now else None


def _provenance(probe: Probe) -> Verdict:
    parts = ("harvestDate", "altered", "baseURL", "identifier", "datestamp", "metadataNamespace")
    aggregated = {item.identifier: item.about for item in probe.items if "originDescription" in item.about}
    return each(list(aggregated), lambda identifier: all(part in aggregated[identifier] for part in parts))


def _identify_has(name: str, is_right: Callable[[str], object]) -> Callable[[Probe], Verdict]:
    return lambda probe: some(texts(probe.identify, name), is_right)


PROTOCOL: list[Check[Probe]] = [
    Check(
        "protocol",
        ERROR,
        _("Speaks OAI-PMH 2.0"),
        _("Identify must give 2.0 as its protocolVersion."),
        _identify_has("protocolVersion", "2.0".__eq__),
    ),
    Check(
        "admin-email",
        ERROR,
        _("Names an administrator"),
        _("Give a working address as adminEmail in Identify."),
        _identify_has("adminEmail", re.compile(r"[^\s@]+@[^\s@.]+\.\S+").fullmatch),
    ),
    Check(
        "granularity",
        ERROR,
        _("Declares its granularity"),
        _("Identify must give YYYY-MM-DD or YYYY-MM-DDThh:mm:ssZ."),
        _identify_has("granularity", GRANULARITIES.__contains__),
    ),
    Check(
        "deletions",
        ADVICE,
        _("Announces deletions"),
        _("Keep deleted records as headers, and declare deletedRecord transient or persistent."),
        _identify_has("deletedRecord", ("transient", "persistent").__contains__),
    ),
    Check(
        "self-description",
        ADVICE,
        _("Describes itself"),
        _("Add a description to Identify, such as oai-identifier."),
        lambda probe: present(find_all(probe.identify, "description")),
    ),
    Check(
        "metadata-format",
        ERROR,
        _("Offers the guideline's format"),
        _("List it in ListMetadataFormats: oai_dc for DRIVER and OpenAIRE 3, oai_openaire for OpenAIRE 4."),
        lambda probe: present(probe.prefix),
    ),
    Check(
        "list-records",
        ERROR,
        _("Lists its records"),
        _("ListRecords with metadataPrefix=oai_dc must give records."),
        Probe.lists_records,
    ),
    Check(
        "datestamps",
        ERROR,
        _("Datestamps have the declared granularity"),
        _("Write every datestamp in UTC, in the form that Identify declares."),
        _datestamps,
    ),
    Check(
        "earliest",
        WARNING,
        _("No record is older than earliestDatestamp"),
        _("Lower earliestDatestamp in Identify: harvesters that start there miss older records."),
        _earliest,
    ),
    Check(
        "resumption",
        ERROR,
        _("A resumption token gives the next page"),
        _("A request with only the verb and the token must continue the list."),
        _resumes,
    ),
    Check(
        "by-day",
        ERROR,
        _("Selects records by day"),
        _("Accept from and until as YYYY-MM-DD, with both days included."),
        _selects(with_time=False),
    ),
    Check(
        "by-second",
        ERROR,
        _("Selects records by second"),
        _("Accept from and until with a time, both included, or declare the granularity YYYY-MM-DD."),
        _selects(with_time=True),
    ),
    Check(
        "get-record",
        ERROR,
        _("Gives a single record"),
        _("GetRecord must answer for every identifier that the lists give."),
        _gets_record,
    ),
    Check(
        "bad-verb",
        WARNING,
        _("Refuses an unknown verb"),
        _("Answer with the error badVerb."),
        _refuses("badVerb", "NoSuchVerb"),
    ),
    Check(
        "bad-argument",
        WARNING,
        _("Refuses a request without its arguments"),
        _("Answer with the error badArgument."),
        _refuses("badArgument", "ListIdentifiers"),
    ),
    Check(
        "bad-format",
        WARNING,
        _("Refuses an unknown format"),
        _("Answer with the error cannotDisseminateFormat."),
        _refuses("cannotDisseminateFormat", "ListIdentifiers", metadataPrefix="no_such_format"),
    ),
    Check(
        "bad-token",
        WARNING,
        _("Refuses an unknown token"),
        _("Answer with the error badResumptionToken."),
        _refuses("badResumptionToken", "ListIdentifiers", resumptionToken="no-such-token"),
    ),
    Check(
        "bad-identifier",
        WARNING,
        _("Refuses an unknown identifier"),
        _("Answer with the error idDoesNotExist."),
        _refuses("idDoesNotExist", "GetRecord", metadataPrefix="oai_dc", identifier="oai:example.org:no-such-record"),
    ),
    Check(
        "empty-list",
        WARNING,
        _("Says so when no record matches"),
        _("Answer with the error noRecordsMatch."),
        _refuses("noRecordsMatch", "ListIdentifiers", metadataPrefix="oai_dc", **{"from": "2999-01-01"}),
    ),
    Check(
        "oai-identifiers",
        ADVICE,
        _("Identifiers follow the OAI scheme"),
        _("Use oai:domain:local-identifier, with a domain that you own."),
        lambda probe: each(
            [item.identifier for item in probe.items], re.compile(r"oai:[A-Za-z][\w-]*(?:\.[\w-]+)+:\S+").fullmatch
        ),
    ),
]
PAGING: list[Check[Probe]] = [
    Check(
        "batch-size",
        WARNING,
        _("Pages hold 100 to 500 records"),
        _("Change the page size in the repository's OAI-PMH settings."),
        _batch_size,
    ),
    Check(
        "token-lifetime",
        WARNING,
        _("Tokens last 24 hours"),
        _("Let resumption tokens expire after a day at the earliest."),
        _token_lifetime,
    ),
]
DRIVER_SET: Check[Probe] = Check(
    "set",
    ADVICE,
    _("Has the set driver"),
    _("If the repository holds more than open texts, offer those in a set with the setSpec driver."),
    lambda probe: None if probe.has_set is None else present(probe.has_set),
)
OPENAIRE_SET = replace(
    DRIVER_SET,
    level=ERROR,
    title=_("Has the set openaire"),
    fix=_("Offer open and funded works in a set with the setSpec openaire, in lower case."),
)
OPENAIRE: list[Check[Probe]] = [
    *(replace(check, level=ADVICE) for check in PAGING),
    Check(
        "provenance",
        ERROR,
        _("Aggregated records have full provenance"),
        _("Each originDescription needs harvestDate, altered, baseURL, identifier, datestamp and metadataNamespace."),
        _provenance,
    ),
]
# Last, so that it judges every reply before it.
WELL_FORMED: Check[Probe] = Check(
    "well-formed",
    ERROR,
    _("Replies are well-formed XML in UTF-8"),
    _("Escape special characters, and remove control characters and any text around the document."),
    lambda probe: ", ".join(sorted(probe.repairs)) or True,
)

ENDPOINT_CHECKS = {
    "driver": [*PROTOCOL, *PAGING, DRIVER_SET, WELL_FORMED],
    "openaire3": [*PROTOCOL, *OPENAIRE, OPENAIRE_SET, WELL_FORMED],
    "openaire4": [*PROTOCOL, *OPENAIRE, WELL_FORMED],
}

"""An OAI-PMH data provider held in memory, for the demo, the tests and the benchmarks."""

import json
import threading
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple
from xml.sax.saxutils import escape

OAI_DC = "http://www.openarchives.org/OAI/2.0/oai_dc/"
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
SECONDS, DAYS = "YYYY-MM-DDThh:mm:ssZ", "YYYY-MM-DD"


def dublin_core(**fields: str | Iterable[str]) -> str:
    elements = "".join(
        f"<dc:{name}>{escape(value)}</dc:{name}>"
        for name, values in fields.items()
        for value in ([values] if isinstance(values, str) else values)
    )
    return (
        f'<oai_dc:dc xmlns:oai_dc="{OAI_DC}" xmlns:dc="http://purl.org/dc/elements/1.1/" {XSI} '
        f'xsi:schemaLocation="{OAI_DC} http://www.openarchives.org/OAI/2.0/oai_dc.xsd">{elements}</oai_dc:dc>'
    )


def stamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ")


class ProtocolError(Exception):
    """Its argument is the OAI-PMH error code."""


class Entry(NamedTuple):
    identifier: str
    datestamp: str
    sets: tuple[str, ...]
    metadata: Mapping[str, bytes]  # by prefix; empty once deleted
    header: bytes

    def render(self, prefix: str) -> bytes:
        if not self.metadata:
            return b"<record>%b</record>" % self.header
        return b"<record>%b<metadata>%b</metadata></record>" % (self.header, self.metadata[prefix])


@dataclass
class SampleRepository:
    """Like most real providers, it pages by offset through a list that may change meanwhile."""

    name: str = "Sample repository"
    page_size: int = 100
    granularity: str = SECONDS
    deleted_record: str = "persistent"
    formats: dict[str, str] = field(default_factory=lambda: {"oai_dc": OAI_DC})
    sets: dict[str, str] = field(default_factory=dict)
    description: str = ""
    base_url: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)
    _lists: dict[tuple[str, ...], list[Entry]] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def put(
        self,
        identifier: str,
        metadata: str | Mapping[str, str],
        at: datetime | None = None,
        sets: Iterable[str] = (),
    ) -> None:
        """Adds or edits a record. `metadata` is oai_dc XML, or XML by prefix."""
        formats = {"oai_dc": metadata} if isinstance(metadata, str) else metadata
        datestamp, specs = stamp(at)[: len(self.granularity)], tuple(sets)
        status = "" if formats else ' status="deleted"'
        header = (
            f"<header{status}><identifier>{escape(identifier)}</identifier><datestamp>{datestamp}</datestamp>"
            f"{''.join(f'<setSpec>{spec}</setSpec>' for spec in specs)}</header>"
        )
        encoded = {prefix: xml.encode() for prefix, xml in formats.items()}
        with self._lock:
            self.entries[identifier] = Entry(identifier, datestamp, specs, encoded, header.encode())
            self._lists.clear()

    def delete(self, identifier: str, at: datetime | None = None) -> None:
        self.put(identifier, {}, at, self.entries[identifier].sets)

    def forget(self, identifier: str) -> None:
        """Removes a record without a word."""
        with self._lock:
            del self.entries[identifier]
            self._lists.clear()

    def respond(self, arguments: Mapping[str, str]) -> bytes:
        verb = arguments.get("verb", "")
        try:
            with self._lock:
                body = b"<%b>%b</%b>" % (verb.encode(), self._answer(verb, arguments), verb.encode())
        except ProtocolError as error:
            body = f'<error code="{error}"/>'.encode()
        return self.envelope(body)

    def envelope(self, body: bytes) -> bytes:
        head = (
            f'<?xml version="1.0" encoding="UTF-8"?>\n<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/" {XSI} '
            'xsi:schemaLocation="http://www.openarchives.org/OAI/2.0/ '
            'http://www.openarchives.org/OAI/2.0/OAI-PMH.xsd">'
            f"<responseDate>{stamp()}</responseDate><request>{escape(self.base_url)}</request>"
        )
        return b"%b%b</OAI-PMH>" % (head.encode(), body)

    def _answer(self, verb: str, arguments: Mapping[str, str]) -> bytes:
        match verb:
            case "Identify":
                return self._identify().encode()
            case "ListMetadataFormats":
                return "".join(
                    f"<metadataFormat><metadataPrefix>{prefix}</metadataPrefix>"
                    f"<schema>{namespace.rstrip('/')}.xsd</schema>"
                    f"<metadataNamespace>{namespace}</metadataNamespace></metadataFormat>"
                    for prefix, namespace in self.formats.items()
                ).encode()
            case "ListSets":
                if not self.sets:
                    raise ProtocolError("noSetHierarchy")
                return "".join(
                    f"<set><setSpec>{spec}</setSpec><setName>{escape(name)}</setName></set>"
                    for spec, name in self.sets.items()
                ).encode()
            case "GetRecord":
                prefix = self._prefix(arguments)
                if not (entry := self.entries.get(arguments.get("identifier", ""))):
                    raise ProtocolError("idDoesNotExist")
                if entry.metadata and prefix not in entry.metadata:
                    raise ProtocolError("cannotDisseminateFormat")
                return entry.render(prefix)
            case "ListRecords" | "ListIdentifiers":
                return self._page(verb, arguments)
        raise ProtocolError("badVerb")

    def _identify(self) -> str:
        earliest = min((entry.datestamp for entry in self.entries.values()), default=stamp())
        return (
            f"<repositoryName>{escape(self.name)}</repositoryName><baseURL>{escape(self.base_url)}</baseURL>"
            "<protocolVersion>2.0</protocolVersion><adminEmail>samples@example.org</adminEmail>"
            f"<earliestDatestamp>{earliest[: len(self.granularity)]}</earliestDatestamp>"
            f"<deletedRecord>{self.deleted_record}</deletedRecord><granularity>{self.granularity}</granularity>"
            + (f"<description>{self.description}</description>" if self.description else "")
        )

    def _prefix(self, arguments: Mapping[str, str]) -> str:
        if "metadataPrefix" not in arguments:
            raise ProtocolError("badArgument")
        if arguments["metadataPrefix"] not in self.formats:
            raise ProtocolError("cannotDisseminateFormat")
        return arguments["metadataPrefix"]

    def _page(self, verb: str, arguments: Mapping[str, str]) -> bytes:
        if "resumptionToken" in arguments:
            try:
                offset, *query = json.loads(urlsafe_b64decode(arguments["resumptionToken"]))
            except ValueError:
                raise ProtocolError("badResumptionToken") from None
        else:
            offset, query = (
                0,
                [self._prefix(arguments), *(arguments.get(n, "") for n in ("set", "from", "until"))],
            )
            lengths = {len(date) for date in query[2:] if date}
            if len(lengths) > 1 or lengths - {len(DAYS), len(self.granularity)}:
                raise ProtocolError("badArgument")
        key = tuple(query)
        if key not in self._lists:
            self._lists[key] = self.select(*key)
        entries, end = self._lists[key], offset + self.page_size
        if not (page := entries[offset:end]):
            raise ProtocolError("noRecordsMatch")
        parts = [entry.render(key[0]) if verb == "ListRecords" else entry.header for entry in page]
        if offset or end < len(entries):
            token = urlsafe_b64encode(json.dumps([end, *query]).encode()) if end < len(entries) else b""
            parts.append(
                b'<resumptionToken completeListSize="%d" cursor="%d">%b</resumptionToken>'
                % (len(entries), offset, token)
            )
        return b"".join(parts)

    def select(self, prefix: str, spec: str, start: str, end: str) -> list[Entry]:
        return [
            entry
            for entry in self.entries.values()
            if (not entry.metadata or prefix in entry.metadata)
            and (not spec or any(f"{own}:".startswith(f"{spec}:") for own in entry.sets))
            and start <= entry.datestamp
            and entry.datestamp[: len(end)] <= end
        ]

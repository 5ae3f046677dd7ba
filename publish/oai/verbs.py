"""Answers one OAI-PMH request."""

import re
from dataclasses import dataclass

from django.conf import settings
from django.http import QueryDict
from django.urls import reverse

from harvest.models import Record
from publish.models import Identity
from publish.oai import lists, sets
from publish.oai.arguments import ProtocolError, read_arguments
from publish.oai.clock import settled_until
from publish.oai.formats import Format, all_formats, find_format
from publish.oai.items import write_items
from publish.oai.rows import Condition, Row, read_rows
from publish.oai.text import XSI, attribute, element, encode, escape, stamp, uri
from publish.oai.tokens import bad_token

NAMESPACE = "http://www.openarchives.org/OAI/2.0/"
_EMAIL = re.compile(r"\S+@\S+\.\S+")


@dataclass
class Provider:
    site_url: str
    identity: Identity
    page_size: int

    @property
    def base_url(self) -> str:
        return uri(self.site_url + reverse("publish:oai"))

    def reply(self, query: QueryDict) -> bytes:
        response_date = settled_until(self.identity.created_at)
        arguments: dict[str, str] = {}
        try:
            arguments = read_arguments(query)
            verb = arguments["verb"]
            body = [encode(f"<{verb}>\n"), *self._answer(arguments), encode(f"</{verb}>")]
        except ProtocolError as error:
            body = [encode(element("error", str(error), f' code="{error.code}"'))]
        echo = "".join(f' {name}="{attribute(value)}"' for name, value in arguments.items())
        start = (
            f'<?xml version="1.0" encoding="UTF-8"?>\n<OAI-PMH xmlns="{NAMESPACE}" {XSI} '
            f'xsi:schemaLocation="{NAMESPACE} {NAMESPACE}OAI-PMH.xsd">\n'
            f"<responseDate>{stamp(response_date)}</responseDate>\n<request{echo}>{self.base_url}</request>\n"
        )
        return b"".join([encode(start), *body, b"\n</OAI-PMH>\n"])

    def _answer(self, arguments: dict[str, str]) -> list[bytes]:
        match arguments["verb"]:
            case "Identify":
                return [encode(self._identify())]
            case "ListMetadataFormats":
                return [encode(self._formats(arguments.get("identifier")))]
            case "ListSets":
                if "resumptionToken" in arguments:
                    raise bad_token()
                return [
                    encode(f"<set><setSpec>{spec}</setSpec><setName>{escape(name)}</setName></set>\n")
                    for spec, name in sets.all_sets()
                ]
            case "GetRecord":
                return [self._record(arguments["identifier"], arguments["metadataPrefix"])]
        return lists.list_page(arguments, self.site_url, self.identity.prefix, self.page_size)

    def _identify(self) -> str:
        oldest = Record.objects.filter(was_live=True).order_by("last_change").values_list("public_id", "changed_at")
        sample, changed_at = oldest.first() or ("example", self.identity.created_at)
        # The protocol requires an address. This one is plainly none.
        contact = found[0] if (found := _EMAIL.search(settings.CONTACT_EMAIL)) else "no-contact@sp-portal.invalid"
        scheme = f"{NAMESPACE}oai-identifier"
        return (
            f"<repositoryName>{escape(settings.SITE_NAME)}</repositoryName><baseURL>{self.base_url}</baseURL>"
            f"<protocolVersion>2.0</protocolVersion>{element('adminEmail', contact.strip('<>'))}"
            f"<earliestDatestamp>{stamp(min(changed_at, self.identity.created_at))}</earliestDatestamp>"
            "<deletedRecord>persistent</deletedRecord><granularity>YYYY-MM-DDThh:mm:ssZ</granularity>"
            f'<description><oai-identifier xmlns="{scheme}" {XSI} xsi:schemaLocation="{scheme} {scheme}.xsd">'
            f"<scheme>oai</scheme><repositoryIdentifier>{self.identity.namespace}</repositoryIdentifier>"
            f"<delimiter>:</delimiter><sampleIdentifier>{self.identity.prefix}{sample}</sampleIdentifier>"
            "</oai-identifier></description>\n"
        )

    def _formats(self, identifier: str | None) -> str:
        formats = all_formats(self.site_url)
        if identifier:
            self._require(identifier)
            formats = {name: format for name, format in formats.items() if self._rows(identifier, format)}
        return "".join(
            f"<metadataFormat><metadataPrefix>{name}</metadataPrefix><schema>{uri(format.schema)}</schema>"
            f"<metadataNamespace>{uri(format.namespace)}</metadataNamespace></metadataFormat>\n"
            for name, format in formats.items()
        )

    def _record(self, identifier: str, prefix: str) -> bytes:
        format = find_format(prefix, self.site_url)
        if format and (rows := self._rows(identifier, format)):
            return next(write_items(rows, self.identity.prefix, format)).xml
        self._require(identifier)
        raise lists.no_format()

    def _rows(self, identifier: str, format: Format | None = None) -> list[Row]:
        if not identifier.startswith(self.identity.prefix):
            return []
        named = Condition("r.public_id = %s", [identifier.removeprefix(self.identity.prefix)])
        return read_rows(format.original if format else None, [named], 1)

    def _require(self, identifier: str) -> None:
        if not self._rows(identifier):
            raise ProtocolError("idDoesNotExist", "No record has this identifier.")

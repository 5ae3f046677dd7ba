"""A reply, parsed once and strictly."""

import re
from collections.abc import Mapping
from functools import cached_property
from http.client import responses

from lxml import etree
from sickle.response import OAIResponse

from harvest.oai.failures import BrokenReply, ProtocolError
from harvest.oai.items import HEADER, OAI, RECORD, Item, read_item
from harvest.oai.repair import refuse_doctype, repair
from harvest.oai.room import page_turn
from harvest.oai.xml import parse_element


class Response(OAIResponse):
    """Raises ProtocolError for an OAI-PMH error, whatever the HTTP status, and BrokenReply for anything else amiss."""

    def __init__(self, body: bytes, params: Mapping[str, str], status: int = 200) -> None:
        super().__init__(None, params)
        self.repairs: set[str] = set()
        self._root = root = self._parse(body, status)
        if root.getroottree().docinfo.doctype:  # type: ignore[attr-defined]
            raise refuse_doctype()
        self.date = root.findtext(OAI + "responseDate", "").strip()
        answer, error = root.find(OAI + params["verb"]), root.find(OAI + "error")
        has_records = answer is not None and next(answer.iter("{*}header"), None) is not None
        if error is not None and not (has_records and error.get("code") == "noRecordsMatch"):
            message = " ".join((error.text or "").split())[:300]
            raise ProtocolError(error.get("code", "an error").strip()[:50], message, self.date)
        if answer is None or status >= 400:
            raise _not_an_answer(body, status, f"an OAI-PMH document without the {params['verb']} element")
        self.answer = answer
        if has_records:
            self._gather_strays()

    def _gather_strays(self) -> None:
        """A record that we did not recognise as one would be lost without a word."""
        for stray in set(self.answer.iterchildren("{*}*")).difference(self.answer.iterchildren(RECORD, HEADER)):
            if (header := next(stray.iter("{*}header"), None)) is None:
                continue
            if header is not stray and header.getparent() is not stray:
                raise BrokenReply("The reply holds records in an element that OAI-PMH does not have.", may_pass=False)
            for element in (stray, *stray.iterchildren("{*}*"), *header.iterchildren("{*}*")):
                element.tag = OAI + etree.QName(element).localname
            self.repairs.add("records outside the OAI-PMH namespace")

    def _parse(self, body: bytes, status: int) -> etree._Element:
        try:
            root = parse_element(body)
        except etree.XMLSyntaxError as complaint:
            if not (mended := repair(body, str(complaint))):
                raise _not_an_answer(body, status, "something that is not XML") from None
            try:
                root, self.repairs = parse_element(mended[0]), mended[1]
            except etree.XMLSyntaxError as error:
                raise BrokenReply(f"The reply is not well-formed XML: {error.msg}.") from None
        if root.tag != OAI + "OAI-PMH":
            raise _not_an_answer(body, status, f"an XML document whose root is {root.tag[:100]}")
        return root

    @property
    def xml(self) -> etree._Element:
        return self._root

    @property
    def raw(self) -> str:
        return etree.tostring(self._root, encoding="unicode")

    @cached_property
    def items(self) -> list[Item]:
        with page_turn:
            return [read_item(element) for element in self.answer.iterchildren(RECORD, HEADER)]

    @cached_property
    def token_element(self) -> etree._Element | None:
        # Some providers put it beside the list, not inside.
        inside = next(self.answer.iterchildren("{*}resumptionToken"), None)
        return self._root.find(OAI + "resumptionToken") if inside is None else inside

    @property
    def token(self) -> str:
        return "" if self.token_element is None else (self.token_element.text or "").strip()

    @property
    def complete_list_size(self) -> int | None:
        size = "" if self.token_element is None else self.token_element.get("completeListSize", "").strip()
        return int(size) if size.isdecimal() and len(size) < 13 else None


def _not_an_answer(body: bytes, status: int, otherwise: str) -> BrokenReply:
    start = body[:4096].decode(errors="replace")
    if re.search(r"<(!doctype )?html", start, re.IGNORECASE):
        title = re.search(r"<title[^>]*>([^<]+)", start, re.IGNORECASE)
        what = f"a web page (“{' '.join(title[1].split())[:100]}”)" if title else "a web page"
    else:
        what = otherwise if body.strip() else "an empty reply"
    return BrokenReply(
        f"Instead of an OAI-PMH answer, HTTP {f'{status} {responses.get(status, str())}'.strip()} came with {what}.",
        "" if status >= 500 else "Check the base URL: with ?verb=Identify after it, a browser should show OAI-PMH.",
        may_pass=status < 400 or status >= 500 or status == 408,
        status=status,
    )

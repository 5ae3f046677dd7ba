"""The requests that the checks of an endpoint share."""

from functools import cached_property

from harvest.metadata.elements import find_all, first_text, texts
from harvest.metadata.guidelines import Profile
from harvest.metadata.guidelines.checks import Check, Verdict, present
from harvest.oai.client import Client
from harvest.oai.failures import BrokenReply, ProtocolError
from harvest.oai.items import Item
from harvest.oai.response import Response

MOST_SET_PAGES = 50


class Probe:
    """Asks what the checks need, once. Requests go exactly as the protocol has them, without the client's quirks."""

    def __init__(self, client: Client, profile: Profile) -> None:
        self.client, self.profile = client, profile
        self.repairs: set[str] = set()
        self.identify = self.ask("Identify").answer
        self.granularity = first_text(self.identify, "granularity")

    def ask(self, verb: str, **arguments: str) -> Response:
        response = self.client.harvest(verb=verb, **arguments)
        self.repairs |= response.repairs
        return response

    @cached_property
    def prefix(self) -> str | None:
        """The prefix under which the guideline's format is offered, best the one that it names."""
        prefixes = [
            first_text(offer, "metadataPrefix")
            for offer in find_all(self.ask("ListMetadataFormats").answer, "metadataFormat")
            if first_text(offer, "metadataNamespace").rstrip("/") == self.profile.namespace.rstrip("/")
        ]
        return self.profile.prefix if self.profile.prefix in prefixes else next(iter(prefixes), None)

    @cached_property
    def has_set(self) -> bool | None:
        """None if there are too many sets to tell."""
        arguments: dict[str, str] = {}
        for _page in range(MOST_SET_PAGES):
            try:
                response = self.ask("ListSets", **arguments)
            except ProtocolError:
                return False
            if self.profile.set_spec in texts(response.answer, "set/setSpec"):
                return True
            if not response.token:
                return False
            arguments = {"resumptionToken": response.token}
        return None

    @cached_property
    def _listing(self) -> Response | BrokenReply | ProtocolError:
        try:
            return self.ask("ListRecords", metadataPrefix="oai_dc")
        except (BrokenReply, ProtocolError) as failure:
            return failure

    @property
    def page(self) -> Response | None:
        return self._listing if isinstance(self._listing, Response) else None

    @property
    def items(self) -> list[Item]:
        return self.page.items if self.page else []

    def lists_records(self) -> Verdict:
        return present(self._listing.items) if isinstance(self._listing, Response) else self._listing.problem

    def verdict(self, check: "Check[Probe]") -> Verdict:
        try:
            return check.test(self)
        except (BrokenReply, ProtocolError) as failure:
            return failure.problem

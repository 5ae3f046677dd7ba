import msgspec


class Description(msgspec.Struct, omit_defaults=True, gc=False):
    """A record's descriptive part: the cleaned fields, whatever format they came in."""

    title: str | None = None
    other_titles: list[str] = []
    creators: list[str] = []
    contributors: list[str] = []
    abstract: str | None = None
    subjects: list[str] = []
    publisher: str | None = None
    source: str | None = None
    date: str | None = None  # ISO 8601, as precise as known
    year: int | None = None
    languages: list[str] = []  # ISO 639-3
    type: str | None = None  # COAR's English label
    access: str | None = None  # open, embargoed, restricted or closed
    licence: str | None = None
    url: str | None = None  # the landing page
    documents: list[str] = []  # links to the text itself
    doi: str | None = None  # bare, lower case
    identifiers: list[str] = []  # other identifiers, as "scheme:value"

    def encode(self) -> bytes:
        return _encoder.encode(self)

    @staticmethod
    def decode(encoded: bytes | memoryview) -> "Description":
        return _decoder.decode(encoded)


_encoder = msgspec.json.Encoder()
_decoder = msgspec.json.Decoder(Description)

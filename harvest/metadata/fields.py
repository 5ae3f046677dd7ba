"""Raw fields: what a format reads from the XML, rules may change, and cleaning takes."""

# By field name. Values are stripped and not empty; so are the lists.
Fields = dict[str, list[str]]


def gettext_noop(text: str) -> str:
    """Marks text for the message catalogue. Whoever shows it translates it."""
    return text


FIELDS = {
    "title": gettext_noop("title"),
    "alternative": gettext_noop("other title"),
    "creator": gettext_noop("creator"),
    "contributor": gettext_noop("contributor"),
    "abstract": gettext_noop("abstract"),
    "description": gettext_noop("description"),
    "subject": gettext_noop("subject"),
    "publisher": gettext_noop("publisher"),
    "source": gettext_noop("source"),
    "issued": gettext_noop("date of publication"),
    "date": gettext_noop("any date"),
    "embargo": gettext_noop("end of embargo"),
    "language": gettext_noop("language"),
    "type": gettext_noop("type or version"),
    "rights": gettext_noop("access, licence or rights"),
    "identifier": gettext_noop("identifier"),
    "landing": gettext_noop("landing page"),
    "document": gettext_noop("link to a document"),
    "relation": gettext_noop("relation"),
    "grant": gettext_noop("grant"),
}


def add(fields: Fields, name: str, *values: str | None) -> None:
    for value in values:
        if value and (value := value.strip()):
            fields.setdefault(name, []).append(value)

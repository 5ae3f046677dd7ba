"""XPath as staff write it in rules."""

import re

from lxml import etree

PREFIXES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "oai_dc": "http://www.openarchives.org/OAI/2.0/oai_dc/",
    "mods": "http://www.loc.gov/mods/v3",
    "marc": "http://www.loc.gov/MARC21/slim",
    "mets": "http://www.loc.gov/METS/",
    "didl": "urn:mpeg:mpeg21:2002:02-DIDL-NS",
    "datacite": "http://datacite.org/schema/kernel-4",
    "oaire": "http://namespace.openaire.eu/schema/oaire/",
    "dim": "http://www.dspace.org/xmlns/dspace/dim",
    "xoai": "http://www.lyncode.com/xoai",
    "xlink": "http://www.w3.org/1999/xlink",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
}
# XPath 1.0's functions and node tests, and the operators that a bracket may follow.
FUNCTIONS = (
    "last position count id local-name namespace-uri name string concat starts-with contains substring-before "
    "substring-after substring string-length normalize-space translate boolean not true false lang number sum floor "
    "ceiling round text node comment processing-instruction and or div mod"
)


def compile_xpath(expression: str) -> etree.XPath:
    """Raises ValueError with the cause. libxml2 itself notices a wrong name only in a record that reaches it."""
    bare = re.sub(r"""'[^']*'|"[^"]*\"""", "''", expression)
    if unknown := set(re.findall(r"([A-Za-z_][\w.-]*):(?!:)", bare)) - {*PREFIXES, "xml"}:
        raise ValueError(f"unknown prefix “{min(unknown)}”")
    if unknown := set(re.findall(r"([A-Za-z_][\w.-]*)\s*\(", bare)) - set(FUNCTIONS.split()):
        raise ValueError(f"unknown function “{min(unknown)}”")
    if "$" in bare:
        raise ValueError("there are no variables")
    try:
        xpath = etree.XPath(expression, namespaces=PREFIXES, regexp=False, smart_strings=False)
        result = xpath(etree.Element("record"))
    except etree.XPathError as error:
        raise ValueError(str(error).lower()) from None
    if not isinstance(result, list | str):
        raise ValueError("it gives a number or a truth value, not text")
    return xpath

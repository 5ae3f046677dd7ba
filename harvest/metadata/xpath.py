"""XPath as staff write it in rules."""

import re
from typing import Any, cast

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

# What one XPath may spend on one record. Each level of nested conditions multiplies its steps by the record's size.
LEAST_STEPS, STEPS_AN_ELEMENT = 10_000, 100

# lxml offers no limit, so the expression gets a condition that is always true, and counts, wherever work multiplies.
_STEP = "[spend-step($allowed)]"
_count_elements = etree.XPath("count(//*)")
_PLACES = re.compile(
    r"""'[^']*'|"[^"]*"|\[\s*(?:\d+|@[\w:-]+\s*=\s*(?:'[^']*'|"[^"]*"))\s*\]"""  # these cost next to nothing
    r"|(?P<condition>\[)|(?P<descent>//)|(?P<axis>::\s*+(?:[\w.-]+:)?+(?:\*|[\w.-]++)(?:\s*\(\s*\))?+(?!\s*[\[(]))"
)


class TooCostly(Exception):
    """An XPath has used up its steps for a record."""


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
        etree.XPath(expression)  # as it was written, since the counting could complete a broken one
        xpath = etree.XPath(
            _counting(expression),
            namespaces=PREFIXES,
            extensions={(None, "spend-step"): _spend_step},
            regexp=False,
            smart_strings=False,
        )
        result = evaluate(xpath, etree.Element("record"))
    except etree.XPathError as error:
        raise ValueError(str(error).lower()) from None
    except TooCostly:
        raise ValueError("it takes too many steps") from None
    if not isinstance(result, list | str):
        raise ValueError("it gives a number or a truth value, not text")
    return xpath


def _counting(expression: str) -> str:
    def counted(place: re.Match[str]) -> str:
        if place["descent"] and "[" in expression[: place.start()]:
            return f"/descendant-or-self::node(){_STEP}/"
        return _STEP + place[0] if place["condition"] else place[0] + _STEP if place["axis"] else place[0]

    return _PLACES.sub(counted, expression)


def _spend_step(context: Any, allowed: float) -> bool:
    spent = context.eval_context  # new for each record
    spent["steps"] = spent.get("steps", 0) + 1
    if spent["steps"] > allowed:
        raise TooCostly
    return True


def evaluate(xpath: etree.XPath, root: etree._Element) -> Any:
    """Raises TooCostly."""
    return xpath(root, allowed=LEAST_STEPS + STEPS_AN_ELEMENT * cast(float, _count_elements(root)))

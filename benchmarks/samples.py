"""Checks that real records map with their title, creators, date and link wherever their source has them.

    python -m benchmarks.samples FOLDER

FOLDER holds OAI-PMH responses under ListRecords/ and GetRecord/. What a source has is decided here, by
XPath, and not by the formats under test.
"""

import argparse
from collections import Counter
from pathlib import Path

from lxml import etree

from harvest.metadata import describe, is_known
from harvest.metadata.elements import local_name, namespace_of

NAMESPACES = {
    "oai": "http://www.openarchives.org/OAI/2.0/",
    "m": "http://www.loc.gov/mods/v3",
    "marc": "http://www.loc.gov/MARC21/slim",
    "re": "http://exslt.org/regular-expressions",
}
YEAR = r"[re:test(., '(^|\D)(1\d|20)\d\d(\D|$)')][not(starts-with(., 'info:'))]"
LINK = r"[re:test(., '^\s*(https?://\S+|(doi:)?10\.\d+/\S+)\s*$')]"
MODS = "(self::m:mods | (.//*[local-name()='xmlData'])[1] | (.//*[local-name()='xmlData'])[1]/m:mods)"
MODS_PATHS = {
    "title": f"{MODS}/m:titleInfo",
    "creators": f"{MODS}/m:name[not(m:role) or m:role/m:roleTerm[re:test(., '^(aut|cre)', 'i')]]",
    "date": f"{MODS}/m:originInfo/*[self::m:dateIssued or self::m:dateCreated]{YEAR}",
    "url": f"{MODS}/m:identifier{LINK} | {MODS}/m:location/m:url{LINK} | .//*[local-name()='FLocat']/@*{LINK}",
}
# By the name of the root element.
PATHS = {
    "mods": MODS_PATHS,
    "mets": MODS_PATHS,
    "record": {
        "title": "marc:datafield[@tag='245']",
        "creators": "marc:datafield[@tag='100' or @tag='110' or @tag='111' or @tag='700'][not(*[@code='t'])]"
        "[not(*[@code='e'][re:test(., '^(cop|contributor)')])]",  # a copyist is no creator
        "date": f"marc:datafield[@tag='260' or @tag='264']/*[@code='c']{YEAR}"
        r" | self::*[not(@type='Authority')]/marc:controlfield[@tag='008'][re:test(., '^.{7}(1\d|20)\d\d')]",
        "url": f"marc:datafield[@tag='856'][not(@ind2='2')]/*[@code='u']{LINK}",
    },
    "resource": {
        "title": "*/*[local-name()='title']",
        "creators": "*/*[local-name()='creator']",
        "date": f"*[local-name()='publicationYear']{YEAR}",
        "url": f"*[local-name()='identifier']{LINK}",
    },
    "dc": {
        "title": "*[local-name()='title']",
        "creators": "*[local-name()='creator']",
        "date": f"*[local-name()='date' or local-name()='issued' or local-name()='created']{YEAR}"
        "[not(contains(., 'T') and (. = preceding-sibling::* or . = following-sibling::*))]",  # DSpace's deposit
        "url": f"*[local-name()='identifier']{LINK}",
    },
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    counts: Counter[str] = Counter()
    for path in sorted([*folder.glob("ListRecords/*.xml"), *folder.glob("GetRecord/*.xml")]):
        response = etree.fromstring(path.read_bytes().strip(), etree.XMLParser(recover=True))
        for root in response.xpath("*/oai:record/oai:metadata/*", namespaces=NAMESPACES):
            if not is_known(namespace_of(root)):
                counts["records in other formats"] += 1
                continue
            counts["records"] += 1
            description = describe(root)
            for field, xpath in PATHS.get(local_name(root), PATHS["dc"]).items():
                if source := root.xpath(f"normalize-space(({xpath})[normalize-space()])", namespaces=NAMESPACES):
                    counts[f"with {field}"] += 1
                    if not getattr(description, field):
                        counts["misses"] += 1
                        print(f"{path.name}: no {field} from {source[:100]!r}")
    print(", ".join(f"{count} {name}" for name, count in counts.items()))
    return int(bool(counts["misses"]) or not counts["records"])


if __name__ == "__main__":
    raise SystemExit(main())

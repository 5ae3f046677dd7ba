"""One invented work in each format, laid out as the format's specification or its makers' software has it."""

from sp_portal.samples.provider import dublin_core

PAGE, FILE = "https://r.example/items/7", "https://r.example/files/7"
XLINK = 'xmlns:xlink="http://www.w3.org/1999/xlink"'

QUALIFIED_DC = f"""
<q:qualifieddc xmlns:q="http://dspace.org/qualifieddc/" xmlns:t="http://purl.org/dc/terms/"
    xmlns:dc="http://purl.org/dc/elements/1.1/">
  <dc:title>The tides: a study</dc:title><dc:creator>Ng, Ada</dc:creator><dc:contributor>Berg, Bo</dc:contributor>
  <t:created>2001</t:created><t:available>2030-01-01</t:available><t:issued>2020-05</t:issued>
  <dc:description>A note</dc:description><t:abstract>On tides.</t:abstract><dc:language>en</dc:language>
  <dc:type>Book</dc:type><t:accessRights>open access</t:accessRights><dc:identifier>{PAGE}</dc:identifier>
</q:qualifieddc>"""

MODS = f"""
<mods xmlns="http://www.loc.gov/mods/v3" {XLINK}>
  <titleInfo type="translated"><title>Die Gezeiten</title></titleInfo>
  <titleInfo><nonSort>The </nonSort><title>tides</title><subTitle>a study</subTitle></titleInfo>
  <name><namePart type="given">Ada</namePart><namePart type="family">Ng</namePart><namePart type="date">1970-</namePart>
    <nameIdentifier type="orcid">0000-0002-1825-0097</nameIdentifier><role><roleTerm>aut</roleTerm></role></name>
  <name><namePart>Berg, Bo</namePart><role><roleTerm>ths</roleTerm></role></name>
  <typeOfResource>text</typeOfResource><genre>book</genre><abstract>On tides.</abstract>
  <originInfo><dateIssued>2020-05</dateIssued><dateCaptured>2001</dateCaptured></originInfo>
  <language><languageTerm type="code">eng</languageTerm></language>
  <accessCondition xlink:href="http://purl.org/coar/access_right/c_abf2"/>
  <location><url access="preview">{PAGE}/small</url><url access="raw object">{FILE}</url>
    <url access="object in context">{PAGE}</url></location>
  <relatedItem type="host"><titleInfo><title>Sea Series</title></titleInfo><name><namePart>Other</namePart></name>
    <identifier type="doi">10.1234/series</identifier></relatedItem>
</mods>"""


def _marc(tag, **subfields):
    parts = "".join(f'<subfield code="{code}">{value}</subfield>' for code, value in subfields.items())
    return f'<datafield tag="{tag}" ind1=" " ind2=" ">{parts}</datafield>'


MARCXML = f"""
<record xmlns="http://www.loc.gov/MARC21/slim"><leader>00000nam a2200000 a 4500</leader>
  <controlfield tag="008">{"200501s2020":<35}eng d</controlfield>
  {_marc("100", a="Ng, Ada,", d="1970-")}{_marc("245", a="The tides:", b="a study /", c="by Ada Ng.")}
  {_marc("264", b="Sea Press,", c="May 2020.")}{_marc("506", f="Unrestricted online access")}
  {_marc("520", a="On tides.")}{_marc("700", a="Berg, Bo,", e="illustrator.")}{_marc("856", u=PAGE)}
</record>"""

METS = f"""
<mets xmlns="http://www.loc.gov/METS/" {XLINK}>
  <dmdSec ID="chapter"><mdWrap><xmlData>{dublin_core(title="Chapter 1")}</xmlData></mdWrap></dmdSec>
  <dmdSec ID="whole"><mdWrap MDTYPE="MODS"><xmlData>{MODS.replace("raw object", "preview")}</xmlData></mdWrap></dmdSec>
  <fileSec>
    <fileGrp USE="ORIGINAL"><file MIMETYPE="application/pdf"><FLocat xlink:href="{FILE}"/></file></fileGrp>
    <fileGrp USE="LICENSE"><file MIMETYPE="text/plain"><FLocat xlink:href="{FILE}/licence"/></file></fileGrp>
    <fileGrp USE="DEFAULT"><file MIMETYPE="image/jpeg"><FLocat xlink:href="{FILE}/page1"/></file></fileGrp>
  </fileSec>
  <structMap><div DMDID="whole"><div DMDID="chapter"/></div></structMap>
</mets>"""


def _didl_item(role, resource, more=""):
    return f"""<Item><Descriptor><Statement><rdf:type rdf:resource="info:eu-repo/semantics/{role}"/></Statement>
      </Descriptor>{more}<Component>{resource}</Component></Item>"""


_OPEN = "<Descriptor><Statement><t:accessRights>http://purl.org/eprint/accessRights/OpenAccess</t:accessRights>"
_WRAPPED = dublin_core(
    title="The tides: a study",
    creator="Ng, Ada",
    contributor="Berg, Bo",
    date="2020-05",
    description="On tides.",
    language="en",
    type="book",
)
DIDL = f"""
<DIDL xmlns="urn:mpeg:mpeg21:2002:02-DIDL-NS" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:t="http://purl.org/dc/terms/"><Item>
  <Descriptor><Statement><t:modified>2001-01-01</t:modified></Statement></Descriptor>
  {_didl_item("descriptiveMetadata", f"<Resource>{_WRAPPED}</Resource>")}
  {_didl_item("objectFile", f'<Resource ref="{FILE}"/>', f"{_OPEN}</Statement></Descriptor>")}
  {_didl_item("humanStartPage", f'<Resource mimeType="text/html" ref="{PAGE}"/>')}
</Item></DIDL>"""

_DATACITE_PARTS = """
  <d:titles><d:title>The tides</d:title><d:title titleType="Subtitle">a study</d:title></d:titles>
  <d:creators><d:creator><d:creatorName>Ng, Ada</d:creatorName>
    <d:nameIdentifier nameIdentifierScheme="ORCID">0000-0002-1825-0097</d:nameIdentifier></d:creator></d:creators>
  <d:contributors><d:contributor contributorType="Supervisor"><d:contributorName>Berg, Bo</d:contributorName>
  </d:contributor></d:contributors>
  <d:subjects><d:subject>tides</d:subject></d:subjects>
  <d:dates><d:date dateType="Collected">2001</d:date><d:date dateType="Issued">2020-05</d:date></d:dates>"""

DATACITE = f"""
<oai_datacite xmlns="http://schema.datacite.org/oai/oai-1.1/"><payload>
<d:resource xmlns:d="http://datacite.org/schema/kernel-4">{_DATACITE_PARTS}
  <d:identifier identifierType="DOI">10.1234/TIDES</d:identifier><d:publicationYear>2020</d:publicationYear>
  <d:alternateIdentifiers><d:alternateIdentifier alternateIdentifierType="URL">{PAGE}</d:alternateIdentifier>
  </d:alternateIdentifiers><d:language>en</d:language><d:resourceType resourceTypeGeneral="Book"/>
  <d:rightsList><d:rights rightsURI="info:eu-repo/semantics/openAccess"/></d:rightsList>
  <d:descriptions><d:description descriptionType="Abstract">On tides.</d:description></d:descriptions>
</d:resource></payload></oai_datacite>"""

OPENAIRE = f"""
<resource xmlns="http://namespace.openaire.eu/schema/oaire/" xmlns:d="http://datacite.org/schema/kernel-4"
    xmlns:dc="http://purl.org/dc/elements/1.1/">{_DATACITE_PARTS}
  <d:identifier identifierType="URL">{PAGE}</d:identifier><dc:language>eng</dc:language>
  <dc:description>On tides.</dc:description><dc:publisher>Sea Press</dc:publisher><dc:format>application/pdf</dc:format>
  <resourceType resourceTypeGeneral="literature" uri="http://purl.org/coar/resource_type/c_2f33">kirja</resourceType>
  <d:rights rightsURI="http://purl.org/coar/access_right/c_abf2">open access</d:rights>
  <licenseCondition uri="https://creativecommons.org/licenses/by/4.0/">CC BY</licenseCondition><version>2</version>
  <fundingReferences><fundingReference><funderName>EC</funderName><fundingStream>H2020</fundingStream>
    <awardNumber>1/2</awardNumber></fundingReference></fundingReferences>
  <file accessRightsURI="http://purl.org/coar/access_right/c_abf2" mimeType="application/pdf"
    objectType="fulltext">{FILE}</file>
</resource>"""

_DSPACE = [
    ("title", "", "The tides: a study"), ("contributor", "author", "Ng, Ada"), ("contributor", "advisor", "Berg, Bo"),
    ("date", "accessioned", "2001-01-01T09:09:09Z"), ("date", "issued", "2020-05"), ("identifier", "uri", PAGE),
    ("description", "provenance", "Checked by bo@example.org"), ("description", "", "On tides."),
    ("language", "iso", "en_US"), ("type", "", "Book"), ("rights", "accessRights", "openAccess"),
]  # fmt: skip

DIM = '<dim xmlns="http://www.dspace.org/xmlns/dspace/dim">{}</dim>'.format(
    "".join(f'<field mdschema="dc" element="{e}" qualifier="{q}">{value}</field>' for e, q, value in _DSPACE)
)


def _xoai(names, content):
    return (
        "".join(f'<element name="{name}">' for name in names if name)
        + content
        + "</element>" * len([*filter(None, names)])
    )


def _bundle(name, url):
    files = _xoai(["bitstreams", "bitstream"], f'<field name="url">{url}</field>')
    return _xoai(["bundle"], f'<field name="name">{name}</field>{files}')


XOAI = '<metadata xmlns="http://www.lyncode.com/xoai">{}{}</metadata>'.format(
    _xoai(["dc"], "".join(_xoai([e, q, "none"], f'<field name="value">{value}</field>') for e, q, value in _DSPACE)),
    _xoai(["bundles"], _bundle("ORIGINAL", FILE) + _bundle("LICENSE", f"{FILE}/licence")),
)

ALL = {
    "qdc": QUALIFIED_DC, "mods": MODS, "marcxml": MARCXML, "mets": METS, "didl": DIDL, "datacite": DATACITE,
    "openaire": OPENAIRE, "dim": DIM, "xoai": XOAI,
}  # fmt: skip

"""The COAR vocabularies as OpenAIRE 4.0 lists them, with their counterparts in info:eu-repo."""

from typing import NamedTuple

from harvest.metadata.fields import gettext_noop

EU_REPO = "info:eu-repo/semantics/"


class ResourceType(NamedTuple):
    label: str
    code: str
    term: str = "other"
    broader: str | None = None

    @property
    def uri(self) -> str:
        return f"http://purl.org/coar/resource_type/{self.code}"

    @property
    def eu_repo(self) -> str:
        return EU_REPO + self.term

    @property
    def general(self) -> str:
        """OpenAIRE's `resourceTypeGeneral`."""
        if self.label in ("dataset", "software"):
            return self.label
        return "other research product" if self.label in NOT_LITERATURE else "literature"


class AccessRight(NamedTuple):
    label: str
    code: str
    term: str

    @property
    def uri(self) -> str:
        return f"http://purl.org/coar/access_right/{self.code}"

    @property
    def eu_repo(self) -> str:
        return EU_REPO + self.term


# By `Description.type`.
TYPES = {
    each.label: each
    for each in [
        ResourceType(gettext_noop("text"), "c_18cf"),
        ResourceType(gettext_noop("other"), "c_1843"),
        ResourceType(gettext_noop("contribution to journal"), "c_3e5a", "contributionToPeriodical"),
        ResourceType(gettext_noop("journal article"), "c_6501", "article", "contribution to journal"),
        ResourceType(gettext_noop("research article"), "c_2df8fbb1", "article", "journal article"),
        ResourceType(gettext_noop("review article"), "c_dcae04bc", "article", "journal article"),
        ResourceType(gettext_noop("data paper"), "c_beb9", "article", "journal article"),
        ResourceType(gettext_noop("editorial"), "c_b239", "article", "journal article"),
        ResourceType(gettext_noop("letter to the editor"), "c_545b", "article", "journal article"),
        ResourceType(gettext_noop("thesis"), "c_46ec"),
        ResourceType(gettext_noop("bachelor thesis"), "c_7a1f", "bachelorThesis", "thesis"),
        ResourceType(gettext_noop("master thesis"), "c_bdcc", "masterThesis", "thesis"),
        ResourceType(gettext_noop("doctoral thesis"), "c_db06", "doctoralThesis", "thesis"),
        ResourceType(gettext_noop("book"), "c_2f33", "book"),
        ResourceType(gettext_noop("book part"), "c_3248", "bookPart", "book"),
        ResourceType(gettext_noop("review"), "c_efa0", "review"),
        ResourceType(gettext_noop("book review"), "c_ba08", "review", "review"),
        ResourceType(gettext_noop("conference object"), "c_c94f", "conferenceObject"),
        ResourceType(gettext_noop("conference proceedings"), "c_f744", "conferenceObject", "conference object"),
        ResourceType(gettext_noop("conference paper"), "c_5794", "conferenceObject", "conference object"),
        ResourceType(gettext_noop("conference poster"), "c_6670", "conferenceObject", "conference object"),
        ResourceType(
            gettext_noop("conference paper not in proceedings"), "c_18cp", "conferenceObject", "conference object"
        ),
        ResourceType(
            gettext_noop("conference poster not in proceedings"), "c_18co", "conferenceObject", "conference object"
        ),
        ResourceType(gettext_noop("lecture"), "c_8544", "lecture"),
        ResourceType(gettext_noop("working paper"), "c_8042", "workingPaper"),
        ResourceType(gettext_noop("preprint"), "c_816b", "preprint"),
        ResourceType(gettext_noop("report"), "c_93fc", "report"),
        ResourceType(gettext_noop("technical report"), "c_18gh", "report", "report"),
        ResourceType(gettext_noop("research report"), "c_18ws", "report", "report"),
        ResourceType(gettext_noop("report to funding agency"), "c_18hj", "report", "report"),
        ResourceType(gettext_noop("project deliverable"), "c_18op", "report", "report"),
        ResourceType(gettext_noop("policy report"), "c_186u", "report", "report"),
        ResourceType(gettext_noop("internal report"), "c_18ww", "report", "report"),
        ResourceType(gettext_noop("other type of report"), "c_18wq", "report", "report"),
        ResourceType(gettext_noop("memorandum"), "c_18wz", "report", "report"),
        ResourceType(gettext_noop("report part"), "c_ba1f", "report", "report"),
        ResourceType(gettext_noop("annotation"), "c_1162", "annotation"),
        ResourceType(gettext_noop("patent"), "c_15cd", "patent"),
        ResourceType(gettext_noop("bibliography"), "c_86bc"),
        ResourceType(gettext_noop("technical documentation"), "c_71bd"),
        ResourceType(gettext_noop("research proposal"), "c_baaf"),
        ResourceType(gettext_noop("letter"), "c_0857"),
        ResourceType(gettext_noop("musical notation"), "c_18cw"),
        ResourceType(gettext_noop("musical composition"), "c_18cd", broader="sound"),
        ResourceType(gettext_noop("sound"), "c_18cc"),
        ResourceType(gettext_noop("image"), "c_c513"),
        ResourceType(gettext_noop("still image"), "c_ecc8", broader="image"),
        ResourceType(gettext_noop("moving image"), "c_8a7e", broader="image"),
        ResourceType(gettext_noop("video"), "c_12ce", broader="moving image"),
        ResourceType(gettext_noop("cartographic material"), "c_12cc"),
        ResourceType(gettext_noop("map"), "c_12cd", broader="cartographic material"),
        ResourceType(gettext_noop("software"), "c_5ce6"),
        ResourceType(gettext_noop("dataset"), "c_ddb1"),
        ResourceType(gettext_noop("interactive resource"), "c_e9a0"),
        ResourceType(gettext_noop("website"), "c_7ad9", broader="interactive resource"),
        ResourceType(gettext_noop("workflow"), "c_393c"),
        ResourceType(gettext_noop("periodical"), "c_2659"),
        ResourceType(gettext_noop("journal"), "c_0640", broader="periodical"),
    ]
}
NOT_LITERATURE = {
    *("other", "sound", "musical composition", "image", "still image", "moving image", "video"),
    *("cartographic material", "map", "interactive resource", "website", "workflow"),
}

# By `Description.access`.
ACCESS = {
    "open": AccessRight(gettext_noop("open access"), "c_abf2", "openAccess"),
    "embargoed": AccessRight(gettext_noop("embargoed access"), "c_f1cf", "embargoedAccess"),
    "restricted": AccessRight(gettext_noop("restricted access"), "c_16ec", "restrictedAccess"),
    "closed": AccessRight(gettext_noop("metadata only access"), "c_14cb", "closedAccess"),
}

VERSION_URI = "http://purl.org/coar/version/"
# By `Description.version`: COAR's code and label.
VERSIONS = {
    "draft": ("c_b1a7d7d4d402bcce", "AO"),
    "submittedVersion": ("c_71e4c1898caa6e32", "SMUR"),
    "acceptedVersion": ("c_ab4af688f83e57aa", "AM"),
    "publishedVersion": ("c_970fb48d4fbd8a85", "VoR"),
    "updatedVersion": ("c_e19f295774971610", "CVoR"),
}

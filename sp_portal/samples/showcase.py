"""The demo's enhanced publication: a made-up paper in two repositories, its PDF, data and software, and a citation.

Every link of the repository whose full text is fetched leads to its own server on loopback.
"""

from html import escape

from harvest.forms import RepositoryForm
from harvest.harvesting.requests import request_harvest
from harvest.jobs.runner import run_until_closed
from harvest.models import Job, Repository
from search.fulltext.apps import FETCH
from search.fulltext.models import Switch
from search.fulltext.tasks import switched
from sp_portal.samples.pdf import pdf
from sp_portal.samples.provider import SampleRepository, dublin_core
from sp_portal.samples.server import SampleServer

SLUG = "openshelf"
NAME = "Open Shelf, papers and research data (sample)"
DATACITE = "http://datacite.org/schema/kernel-4"
# 10.5555 is the prefix that Crossref keeps for tests.
DOI = "10.5555/openshelf.{}"

TITLE = "Shaded coral reefs recover faster after marine heatwaves"
CREATORS = ["Okonkwo, Adaeze", "Lindqvist, Maren", "O'Brien, Tomás"]
ABSTRACT = (
    "We followed 48 reef plots for three years after a marine heatwave. Coral under the shade of cliffs regained its "
    "cover in half the time that exposed coral needed. Shade is cheap to map, and could guide protection."
)
BODY = [
    "; ".join(CREATORS),
    "This paper is a generated sample. Its authors, places and findings are made up.",
    f"Abstract. {ABSTRACT}",
    "1. Methods. Divers photographed each plot every second month, and loggers recorded light and temperature every "
    "ten minutes. We took a fragment from five colonies in each plot and counted its cells under the microscope.",
    "2. Results. Within eight months the density of zooxanthellae, the algae that feed their host, was back to normal "
    "in shaded colonies. In exposed colonies it stayed a third lower until the end of the second year.",
    "3. Discussion. Light and heat do their harm together, so a few hours of shade a day may decide whether a colony "
    "lives. The survey data and the program that scored the photographs are deposited with this paper.",
]
DATA = "plot,shaded,months_to_recover\n1,yes,11\n2,no,25\n3,yes,13\n4,no,22\n"
# By name: the title, type, year, abstract and relations of the works beside the paper.
OTHERS = {
    "data": (
        "Cover and light at 48 reef plots, 2021 to 2024",
        "Dataset",
        2024,
        "Bimonthly surveys of living cover, with logged light and temperature.",
        {"paper": "IsSupplementTo"},
    ),
    "software": (
        "reefscore: living cover from underwater photographs",
        "Software",
        2024,
        "Scores the photographs of a survey and fits a recovery curve to each plot.",
        {"paper": "IsSupplementTo"},
    ),
    "earlier": (
        "Light stress and bleaching on fringing reefs",
        "JournalArticle",
        2019,
        "Bleaching was worst where the midday sun reached the reef.",
        {},
    ),
    "later": (
        "Choosing refuges for coral: a map of natural shade",
        "JournalArticle",
        2025,
        "We map the shade that coasts cast on their reefs, and rank sites for protection.",
        {"paper": "Cites"},
    ),
}


class Showcase:
    def __init__(self, publisher: SampleRepository) -> None:
        """`publisher` gets the paper's other copy, which is not open."""
        self.server = SampleServer(SampleRepository(name=NAME, formats={"datacite": DATACITE}))
        self.server.publish("/robots.txt", "User-agent: *\nDisallow: /private/\n", "text/plain")
        self.server.publish("/files/paper.pdf", pdf(TITLE, *BODY), "application/pdf")
        self.server.publish("/files/plots.csv", DATA, "text/csv")
        self._deposit("paper", TITLE, "JournalArticle", 2024, ABSTRACT, {"earlier": "Cites"})
        for name, work in OTHERS.items():
            self._deposit(name, *work)
        copy = dublin_core(
            title=TITLE,
            creator=CREATORS,
            description=ABSTRACT,
            subject=["coral reefs", "marine heatwaves"],
            date="2024",
            type="info:eu-repo/semantics/article",
            identifier=["https://marine.example.org/item/shaded-reefs", f"doi:{DOI.format('paper')}"],
            language="en",
            rights="info:eu-repo/semantics/restrictedAccess",
        )
        publisher.put("oai:marine.example.org:shaded-reefs", copy)

    def seed(self) -> None:
        """Call it while `server` is serving."""
        repository = RepositoryForm.of({"base_url": self.server.url, "slug": SLUG, "format": "datacite"}).save()
        Repository.objects.filter(pk=repository.pk).update(is_sample=True)
        run_until_closed(list(filter(None, [request_harvest(repository)])))
        switched(Switch.objects.create(repository=repository))
        run_until_closed(list(Job.objects.open().filter(kind=FETCH)))

    def _deposit(self, name: str, title: str, kind: str, year: int, abstract: str, relations: dict[str, str]) -> None:
        file = {"paper": "/files/paper.pdf", "data": "/files/plots.csv"}.get(name)
        tag = f'<meta name="citation_pdf_url" content="{file}">' if name == "paper" else ""
        download = f'<p><a href="{file}">Download</a></p>' if file else ""
        page = f"<!doctype html><title>{escape(title)}</title>{tag}<h1>{escape(title)}</h1><p>{NAME}</p>{download}"
        url = self.server.publish(f"/items/{name}", page, "text/html; charset=utf-8")
        is_ours = name not in ("earlier", "later")
        creators = CREATORS if is_ours else ["Haddad, Samir", "Nakamura, Yui"]
        related = (
            f'<relatedIdentifier relatedIdentifierType="DOI" relationType="{how}">'
            f"{DOI.format(other)}</relatedIdentifier>"
            for other, how in relations.items()
        )
        funding = (
            "<fundingReferences><fundingReference><funderName>Sample Research Council</funderName>"
            "<awardNumber>REEF-2021</awardNumber></fundingReference></fundingReferences>"
        )
        xml = (
            f'<resource xmlns="{DATACITE}"><identifier identifierType="DOI">{DOI.format(name)}</identifier><creators>'
            + "".join(f"<creator><creatorName>{escape(each)}</creatorName></creator>" for each in creators)
            + f"</creators><titles><title>{escape(title)}</title></titles><publisher>{NAME}</publisher>"
            f'<publicationYear>{year}</publicationYear><resourceType resourceTypeGeneral="{kind}"/>'
            "<subjects><subject>coral reefs</subject></subjects><language>en</language><alternateIdentifiers>"
            f'<alternateIdentifier alternateIdentifierType="URL">{url}</alternateIdentifier></alternateIdentifiers>'
            f"<relatedIdentifiers>{''.join(related)}</relatedIdentifiers><rightsList>"
            f'<rights rightsURI="info:eu-repo/semantics/{"open" if is_ours else "restricted"}Access"/></rightsList>'
            f'<descriptions><description descriptionType="Abstract">{escape(abstract)}</description></descriptions>'
            f"{funding * is_ours}</resource>"
        )
        self.server.repository.put(f"oai:{SLUG}.example.org:{name}", {"datacite": xml})

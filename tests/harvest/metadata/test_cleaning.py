import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from harvest.metadata import Description, describe
from harvest.metadata.cleaning import clean, clean_all
from harvest.metadata.coar import TYPES
from harvest.metadata.fields import FIELDS, add
from harvest.metadata.languages import language_name
from harvest.metadata.memo import SIZE, Memo
from harvest.metadata.rights import licence_name
from harvest.metadata.vocabulary import terms
from sp_portal.samples.provider import dublin_core


def dc(**fields):
    return describe(etree.fromstring(dublin_core(**fields)))


@pytest.mark.parametrize(
    ("value", "codes"),
    [
        *((value, ["eng"]) for value in ["EN", "ENG", "en-US", "en_GB", "English (United States)", "Inglés", "英语"]),
        ("ger", ["deu"]), ("nld/dut", ["nld"]), ("zh-Hant-TW", ["zho"]), ("cmn", ["zho"]), ("Русский", ["rus"]),
        ("suomi", ["fin"]), ("http://id.loc.gov/vocabulary/iso639-2/fre", ["fra"]),
        ("http://lexvo.org/id/iso639-3/sme", ["sme"]), ("eng; fre", ["eng", "fra"]), ("engger", ["eng", "deu"]),
        ("und", []), ("other", []), ("n/a", []), ("Latn", []), ("see the note", []), ("ing", []), ("jap", []),
    ],
)  # fmt: skip
def test_a_language_becomes_its_iso_code(value, codes):
    assert dc(language=value).languages == codes


def test_a_missing_language_is_detected_and_marked():
    description = dc(title="Die Entwicklung der städtischen Bibliotheken nach dem Krieg")
    assert (description.languages, description.is_language_detected) == (["deu"], True)


def test_an_english_gloss_does_not_hide_a_chinese_title():
    assert dc(title="潮汐观测方法研究 (A Study of the Methods for the Observation of the Tides)").languages == ["zho"]


def test_a_stated_language_is_believed():
    description = dc(title="The growth of public libraries after the war", language="fi")
    assert (description.languages, description.is_language_detected) == (["fin"], False)


def test_no_language_is_guessed_from_too_little():
    assert dc(title="X-12").languages == []


def test_a_language_is_named_in_the_readers_own():
    assert [language_name("deu"), language_name("deu", "zh-hans"), language_name("aaa")] == ["German", "德语", "Ghotuo"]


@pytest.mark.parametrize(
    ("value", "date"),
    [
        ("2019-03-07", "2019-03-07"), ("2019/3/7", "2019-03-07"), ("20190307", "2019-03-07"),
        ("7.3.2019", "2019-03-07"), ("25/03/2019", "2019-03-25"), ("03/25/2019", "2019-03-25"), ("03/07/2019", "2019"),
        ("2019-02-30", "2019-02"), ("March 7th, 2019", "2019-03-07"), ("7 de marzo de 2019", "2019-03-07"),
        ("août 2019", "2019-08"), ("2019年3月", "2019-03"), ("民國108年", "2019"), ("令和元年5月1日", "2019-05-01"),
        ("٢٠١٩", "2019"), ("[c1999?]", "1999"), ("1990-1995", "1990"), ("2019-00-00", "2019"),
        ("1433 H [2012]", "2012"), ("2019-01-01T08:00:00Z", "2019"), ("2019-05-01T07:00:00Z", "2019-05"),
        ("2019-05-01T07:12:09Z", "2019-05-01"), ("2019. 3. 7.", "2019-03-07"), ("vol. 1234 (2001)", "2001"),
        ("1398-05-12", "1398-05-12"), ("1398/05/12", None), ("۱۳۹۸", None), ("2099-01-01", None),
        *((value, None) for value in ["n.d.", "9999", "0001-01-01", "19uu", "before 1950", "1970-01-01T00:00:00Z"]),
    ],
)  # fmt: skip
def test_a_date_keeps_its_true_precision(value, date):
    assert dc(date=value).date == date


@pytest.mark.parametrize(
    "dates",
    [
        ["2021-06-03T09:14:11Z", "2021-06-03T09:14:11Z", "2020-11"],
        ["2021-06-03T09:14:11Z", "2021-06-03T09:14:11Z", "2020-11", "2020-02"],
        ["info:eu-repo/date/embargoEnd/2019-01-01", "2020-11"],
        ["2023-01-05", "2020", "2020-11"],
    ],
)
def test_the_date_of_publication_is_found_among_others(dates):
    assert (dc(date=dates).date, dc(date=dates).year) == ("2020-11", 2020)


@pytest.mark.parametrize(
    ("language", "dates", "date"),
    [
        ("ar", "1435", None), ("fa", "1398-05-12", None), ("ar", "12/05/1435", None), ("ar", "١٢٥٠", None),
        ("ar", ["1435", "2014-03"], "2014-03"), ("ar", "1435/2014", "2014"), ("ar", "2014", "2014"),
        ("ar", "1350 CE", "1350"), ("ar", "1350 م", "1350"), ("la", "1435", "1435"),
    ],
)  # fmt: skip
def test_an_early_year_in_arabic_or_persian_is_not_taken_for_gregorian(language, dates, date):
    description = dc(language=language, date=dates)
    assert (description.date, description.year) == (date, date and int(date[:4]))


@pytest.mark.parametrize(
    ("kind", "field", "year"),
    [("text", "issued", 1351), ("Manuscript", "date", 1351), ("text", "date", None), ("Thesis", "issued", None)],
)
def test_an_arabic_manuscript_keeps_its_early_year(kind, field, year):
    assert clean({"language": ["ara"], "type": [kind], field: ["1351"]}).year == year


def test_a_detected_language_also_casts_doubt_on_the_calendar():
    assert dc(title="دور المكتبات الجامعية في دعم البحث العلمي في الجامعات العربية", date="1435").date is None


def test_the_times_of_deposit_alone_give_no_date():
    assert dc(date=["2007-01-03T08:09:03Z", "2007-01-03T08:09:03Z"]).date is None


def test_the_end_of_an_embargo_is_never_the_date():
    description = dc(date="info:eu-repo/date/embargoEnd/2031-01-01")
    assert (description.date, description.embargo_end) == (None, "2031-01-01")


@pytest.mark.parametrize(
    ("values", "label"),
    [
        ("info:eu-repo/semantics/bookPart", "book part"),
        ("http://purl.org/coar/resource_type/c_db06", "doctoral thesis"), ("doc-type:masterThesis", "master thesis"),
        ("Tesis doctoral", "doctoral thesis"), ("硕士论文", "master thesis"),
        ("Refereed conference paper", "conference paper"), ("Artigo de conferência", "conference paper"),
        (["Text", "Article"], "journal article"), (["Thesis", "PhD thesis"], "doctoral thesis"),
        (["Other", "Text"], "text"), ("Data management plan", None), ("Book and map", None), ("NonPeerReviewed", None),
        ("Software review", None), ("Book cover", None), ("Parte de un libro", None),
        ("Artigo de evento", "conference paper"),
    ],
)  # fmt: skip
def test_a_type_becomes_a_coar_label(values, label):
    assert dc(type=values).type == label


def test_every_term_means_a_coar_type():
    assert set(terms("types").values()) <= TYPES.keys()


def test_a_version_is_not_taken_for_a_type():
    description = dc(type=["info:eu-repo/semantics/acceptedVersion", "Report"])
    assert (description.type, description.version) == ("report", "acceptedVersion")


@pytest.mark.parametrize(
    ("values", "access"),
    [
        ("info:eu-repo/semantics/OpenAccess", "open"), ("http://purl.org/coar/access_right/c_14cb", "closed"),
        ("Acesso restrito", "restricted"), ("Embargoed until 2031", "embargoed"), ("This is not open access", None),
        ("https://creativecommons.org/licenses/by/4.0/", None), (["openAccess", "closedAccess"], None),
    ],
)  # fmt: skip
def test_access_is_known_only_where_it_is_stated(values, access):
    assert dc(rights=values).access == access


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ("See http://creativecommons.org/licenses/by-nc-nd/3.0/de/legalcode.", "CC BY-NC-ND 3.0 DE"),
        ("Creative Commons Attribution-ShareAlike 4.0 International", "CC BY-SA 4.0"),
        ("cc_by_nc", "CC BY-NC"),
        ("CC0", "CC0 1.0"),
        ("Creative Commons Attribution - Pas d'Utilisation Commerciale", "CC BY-NC"),
        ("Creative Commons Namensnennung-Keine kommerzielle Nutzung 3.0", "CC BY-NC 3.0"),
        ("Atribución-NoComercial-SinDerivadas 3.0 España", "CC BY-NC-ND 3.0"),
        ("Creative Commons Attribution License (CC BY-NC 4.0)", "CC BY-NC 4.0"),
        ("CC BY 4.0, published by Acme SA for commercial and other use", "CC BY 4.0"),
    ],
)
def test_a_licence_is_recognised(value, name):
    assert licence_name(dc(rights=value).licence) == name


@pytest.mark.parametrize(
    ("value", "doi"),
    [
        ("https://dx.doi.org/10.1234/AB%2Fc", "10.1234/ab/c"), ("DOI: 10.1234/a(1)b", "10.1234/a(1)b"),
        ("Ng, A. (2020). Tides. (doi:10.1234/xyz).", "10.1234/xyz"), ("https://example.org/view?doi=10.1.1.4", None),
    ],
)  # fmt: skip
def test_a_doi_is_bare_and_in_lower_case(value, doi):
    assert dc(identifier=value).doi == doi


def test_the_doi_of_a_related_work_is_not_the_records():
    description = dc(relation=["https://doi.org/10.1234/other", "info:eu-repo/semantics/dataset/doi/10.1234/data"])
    assert (description.doi, description.relations) == (None, ["doi:10.1234/other", "doi:10.1234/data"])


@pytest.mark.parametrize(
    ("value", "identifiers"),
    [
        ("ISBN 0-306-40615-2 (pbk.)", ["isbn:9780306406157"]), ("urn:isbn:978-0-306-40615-7", ["isbn:9780306406157"]),
        ("9780306406158", []), ("0378-5955", ["issn:0378-5955"]), ("1990-1995", []),
        ("arXiv:2101.00001v2", ["arxiv:2101.00001"]), ("http://hdl.handle.net/1234/5/6", ["hdl:1234/5/6"]),
    ],
)  # fmt: skip
def test_an_identifier_counts_only_if_it_is_sound(value, identifiers):
    assert dc(identifier=value).identifiers == identifiers


def test_an_orcid_is_taken_out_of_a_name():
    description = dc(creator="Carberry, Josiah (https://orcid.org/0000-0002-1825-0097)")
    assert (description.creators, description.orcids) == (
        ["Carberry, Josiah"],
        {"Carberry, Josiah": "0000-0002-1825-0097"},
    )


def test_a_grant_is_read():
    assert dc(relation="info:eu-repo/grantAgreement/EC/H2020/12345/EU/Tides/TD").grants == ["EC/H2020/12345"]


@pytest.mark.parametrize(
    ("fields", "url", "documents"),
    [
        (
            {"identifier": ["https://doi.org/10.1234/a", "https://r.example/a.pdf", "https://r.example/a"]},
            "https://r.example/a",
            ["https://r.example/a.pdf"],
        ),
        (
            {"identifier": "https://r.example/7/1/a.pdf", "relation": "https://r.example/7/"},
            "https://r.example/7/",
            ["https://r.example/7/1/a.pdf"],
        ),
        (
            {"identifier": "https://j.example/article/view/7", "relation": "https://j.example/article/view/7/9"},
            "https://j.example/article/view/7",
            ["https://j.example/article/view/7/9"],
        ),
        ({"identifier": "10.1234/a"}, "https://doi.org/10.1234/a", []),
        (
            {
                "identifier": [
                    "javascript:alert(1)//https://r.example",
                    "ftp://r.example/a.pdf",
                    "https://me:pw@r.example/",
                ]
            },
            None,
            [],
        ),
    ],
)
def test_the_landing_page_is_told_from_the_documents(fields, url, documents):
    assert (dc(**fields).url, dc(**fields).documents) == (url, documents)


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("<i>E. coli</i> and H<sub>2</sub>O", "E. coli and H2O"),
        ("Salt &amp;amp; light &#8211; &eacute;", "Salt & light – é"), ("&lt;p&gt;Tides&lt;/p&gt;", "Tides"),
        ("MÃ¼llerâ€™s", "Müller’s"), ("Mu\u0308ller\n   again", "Müller again"),
        ("<jats:p>One</jats:p><jats:p>two</jats:p>", "One two"), ("<script>alert(1)</script>Tides", "Tides"),
    ],
)  # fmt: skip
def test_text_is_repaired(raw, cleaned):
    assert dc(title=raw).title == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "If n<k and m>2",
        "a<b or c>d",
        "p<0.05, q>1",
        "The mean <u> of <p> values",
        "R&D; AT&T",
        "The <title> tag",
        "?a=1&copy=2;",
        "SÃO PAULO",
        "„Fuß“",
    ],
)
def test_text_that_only_looks_broken_is_kept(text):
    assert dc(title=text).title == text


def test_an_abstract_keeps_its_paragraphs_and_comes_before_notes():
    abstract = "We measured the tides. " * 5
    notes = ["Peer reviewed", "Submitted by A. Ng (ng@example.org) on 2020-01-01"]
    assert (
        dc(description=[*notes, f"<p>{abstract}</p><p>End.</p>"]).abstract
        == f"{abstract.strip()}\n\nEnd.\n\nPeer reviewed"
    )


def test_subjects_are_split_and_distinct():
    assert dc(subject=["tides; moon", "tides"]).subjects == ["tides", "moon"]


def test_a_dewey_class_has_one_spelling():
    assert dc(subject=["info:eu-repo/classification/ddc/550", "ddc:550", "(ddc)550"]).subjects == ["DDC 550"]


def test_what_is_not_understood_is_noted():
    assert dc(type="Zine", language="Elvish  A").unmapped == ["type:zine", "language:elvish a"]


def test_a_mapping_overrides_the_built_in_meaning():
    assert clean({"type": ["Dissertation"]}, {"type": {"dissertation": "doctoral thesis"}}).type == "doctoral thesis"


def test_a_memo_stays_bounded():
    memo = Memo(len)
    assert sum(memo[str(number)] for number in range(3 * SIZE)) and memo["x" * 1000] == 1000
    assert len(memo) <= SIZE and "x" * 1000 not in memo


PIECES = [
    *(
        "http://",
        "https://doi.org/",
        "javascript:",
        "doi:",
        "10.1234/",
        "isbn",
        "urn:",
        "hdl:",
        "url:",
        "arxiv:",
        "pmid",
    ),
    *("info:eu-repo/date/embargoEnd/", "info:eu-repo/semantics/altIdentifier/doi/", "0000-0002-1825-", "0097", "2019"),
    *(
        "-",
        "/",
        ".",
        " ",
        ";",
        "T",
        ":",
        "01",
        "年",
        "²",
        "٣",
        "&#",
        "&amp;",
        "<p>",
        "<",
        ">",
        "Ã",
        "©",
        "%00",
        "%",
        "a.pdf",
    ),
]
VALUES = st.lists(
    st.sampled_from(PIECES) | st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=3), max_size=8
).map("".join)


@given(st.lists(st.lists(st.tuples(st.sampled_from(list(FIELDS)), VALUES), max_size=5), max_size=4))
def test_a_record_is_cleaned_the_same_whatever_is_on_its_page(records):
    page = [{} for _ in records]
    for fields, values in zip(page, records, strict=True):
        for name, value in values:
            add(fields, name, value)
    assert clean_all(page, {}) == [clean(fields) for fields in page]


@given(st.lists(VALUES, max_size=3))
def test_any_values_give_a_sound_description(values):
    fields = {}
    for name in FIELDS:
        add(fields, name, *values)
    description = clean(fields)
    assert Description.decode(description.encode()) == description
    assert b"\\u0000" not in description.encode()
    assert all(
        url.startswith(("http://", "https://")) for url in filter(None, [description.url, *description.documents])
    )


@given(
    st.dates().filter(lambda day: 1000 <= day.year <= 2030),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%Y%m%d"]),
)
def test_any_day_is_read_back(day, pattern):
    assert dc(date=day.strftime(pattern)).date == day.isoformat()


SAME_AS_TITLE = {"alternative", "contributor", "source", "publisher", "grant", "subject"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "piece",
    ["<", "<a b=", "<p ", "<!--", "<script>", "&amp;", "\n ", "1", "10.1234/", "Ã¼", "a;", "0000-", "\u0301\u0323"],
)
def test_a_megabyte_of_anything_is_cleaned(piece):
    """A pattern that went quadratic would not finish."""
    value = "x" + piece * (1_000_000 // len(piece)) + "x"
    assert clean({name: [value] for name in FIELDS if name not in SAME_AS_TITLE}).title.startswith("x")


@pytest.mark.parametrize(
    "value",
    ["Not licensed under CC BY", "A Creative Commons licence chosen by the author", "CC BY, for no commercial purpose"],
)
def test_a_licence_is_never_made_freer_than_it_is(value):
    assert dc(rights=value).licence is None


def test_an_exponent_stays_raised():
    assert dc(title="10<sup>-3</sup> g of H<sub>2</sub>O").title == "10⁻³ g of H2O"

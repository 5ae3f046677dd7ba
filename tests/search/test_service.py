import re
from random import Random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from search.forms import SearchForm
from search.indexer import catch_up
from search.query.parser import parse, self_contained
from search.query.tree import EVERYTHING, And, Value
from search.service import IndexUnavailable
from search.text import ANALYZER, fold, needs_folding, title_key, words
from tests.factories import delete_record
from tests.search.helpers import add, add_many, find, titles

pytestmark = pytest.mark.django_db


@pytest.fixture
def library():
    add(
        "Coral reefs of the Red Sea",
        creators=["Müller, Anna Lena"],
        abstract="Warming bleaches corals.",
        subjects=["Marine biology"],
        year=2020,
        date="2020-05",
        languages=["eng"],
        type="book",
        access="open",
        doi="10.1000/reef(2020)1",
        identifiers=["isbn:9780262373258", "issn:0378-5955", "arxiv:2001.01234"],
    )
    add("A sea of red coral", "north", creators=["Okafor, Ben"], year=2020, date="2020-11-02", languages=["deu"])
    add("Desert soils", "north", abstract="Far from any reef.", year=1999, date="1999", languages=["eng", "fra"])
    add("Undated notes", publisher="Coral Press", type="book")
    catch_up()


REEFS, SEA, SOILS, NOTES = "Coral reefs of the Red Sea", "A sea of red coral", "Desert soils", "Undated notes"


def test_queries_match_what_their_syntax_says(library):
    expected = {
        "": {REEFS, SEA, SOILS, NOTES},
        "coral sea": {REEFS, SEA},
        '"red sea"': {REEFS},
        "“red coral”": {SEA},
        "title:reef": {REEFS},
        "abstract:reef": {SOILS},
        "title:(desert OR notes)": {SOILS, NOTES},
        "coral NOT sea": {NOTES},
        "NOT coral": {SOILS},
        "desert OR NOT coral": {SOILS},
        "desert OR red AND okafor": {SOILS, SEA},
        "(desert OR red) AND reef": {SOILS, REEFS},
        "bleac*": {REEFS},
        "year:1990..2000": {SOILS},
        "year:2001..": {REEFS, SEA},
        "coral 2020": {REEFS, SEA},
        "repository:north language:eng": {SOILS},
        'author:"Anna Lena Müller"': {REEFS},
        '"Ben Okafor"': {SEA},
        '"Okafor, Ben"': {SEA},
        "https://doi.org/10.1000/REEF(2020)1.": {REEFS},
        "Miller, A. (2021). Korallen im Meer. Springer. (doi:10.1000/reef(2020)1)": {REEFS},
        "DOI 10.1000/reef(2020)1": {REEFS},
        "<https://press.example/article/10.1000%2Freef(2020)1>": {REEFS},
        "language:German": {SEA},
        "978-0-262-37325-8": {REEFS},
        '((coral "sea AND': {REEFS, SEA},
        "?!": set(),
        "ISBN 0 262 37325 4": {REEFS},
        "ISBN-13: 978-0-262-37325-8.": {REEFS},
        "0378-5955": {REEFS},
        "e-ISSN 03785955": {REEFS},
        "arXiv:2001.01234v2": {REEFS},
        "https://doi.org/10.1000/reef(2020)1?via=mail": {REEFS},
        "coral -sea": {NOTES},
        "coral NOT -sea": {NOTES},
        'coral -"red sea" -notes': {SEA},
        "coral -sea red": {REEFS, SEA},
    }
    assert {q: set(titles(q)) for q in expected} == expected


def test_every_script_is_found_however_it_is_typed():
    typed = {
        "Die Straße": "STRASSE",
        "Mu\u0308ller": "müller",
        "Łódź": "lodz",
        "Οδύσσεια ΛΟΓΟΣ": "ΟΔΥΣΣΕΙΑ λόγος",
        "İstanbul": "istanbul",
        "Ёлка": "елка",
        "हिन्दी साहित्य": "हिन्दी",
        "كِتَاب": "كتاب",
        "المكتبة سنة ٢٠٢٠": "مكتبه 2020",
        "تاریخ ایران": "التاريخ ايران",
        "Sozialrecht und Sozialpolitik, Politik": "Sozialrecht und -politik",
        "Tiếng Việt": "tieng viet",
        "eﬃcient hy\xadphen": "efficient hyphen",
        "基于机器学习的方法": "機器學習",
        "臺灣歷史研究": "历史",
        "日本語のテキスト解析": "ﾃｷｽﾄ",
        "도서관의 미래": "도서관",
        "ประวัติศาสตร์ไทย": "ไทย",
        "猫和BERT模型": "猫 bert",
    }
    add_many([{"title": title} for title in [*typed, "学习机器", "हिन्दू"]])
    catch_up()
    assert {title: titles(q) for title, q in typed.items()} == {title: [title] for title in typed}


def test_long_and_unspaced_names_match_in_either_order():
    names = {"van der Berg, Jan-Willem": '"Jan-Willem van der Berg"', "山田, 太郎": '"太郎 山田"'}
    add_many([{"title": name, "creators": [name]} for name in names])
    catch_up()
    assert {name: titles(q) for name, q in names.items()} == {name: [name] for name in names}


@given(
    st.lists(st.sampled_from([*'ab ()"-', " OR ", " NOT ", " AND ", "title:", "c:", " -de", "10.1000/x"])).map("".join)
)
def test_a_self_contained_query_leaves_its_neighbour_alone(text):
    assume(text.count("(") < 9)
    tree, book = parse(f"{self_contained(text)} type:book"), Value("type", ("book",))
    assert tree == book or (isinstance(tree, And) and book in tree.parts)


@pytest.mark.parametrize("forms", [("study", "studies"), ("run", "running"), ("possible", "possibility")])
def test_a_word_finds_its_other_forms_and_ranks_its_own_first(forms):
    add_many([{"title": "Paper", "abstract": f"About {form}"} for form in [forms[0]] * 5 + [forms[1]]])
    catch_up()
    for form in forms:
        found = [record.description.abstract for record in find(form).records]
        assert (len(found), found[0]) == (6, f"About {form}")


def test_a_pasted_title_comes_first_even_if_it_reads_as_syntax():
    pasted = ["To be OR NOT to be", "Subject: a type:theory primer", "Robotics"]
    add_many([{"title": title} for title in pasted] + [{"title": "Robotics robotics", "abstract": "Robotics"}])
    catch_up()
    assert [titles(title)[0] for title in pasted] == pasted


@pytest.mark.parametrize("title", ["Why NOT me", "NOT a drill", "Signal -noise"])
def test_a_short_title_that_rules_itself_out_is_a_partial_match(title):
    add_many([{"title": title}, {"title": f"{title} again"}])
    catch_up()
    results = find(title)
    assert (results.total, [record.description.title for record in results.partial]) == (0, [title])


def test_a_long_title_does_not_excuse_a_record_from_the_rest_of_a_query():
    title = " ".join(f"word{number}" for number in range(20))
    add(title, year=2020)
    catch_up()
    assert (titles(f"{title} year:2020"), titles(f"{title} year:1990")) == ([title], [])


WORDS = ["ash", "beech", "cedar", "dogwood"]
SUBSETS = [{word for place, word in enumerate(WORDS) if bits >> place & 1} for bits in range(16)]
# Each query is also a Python expression, once its operators are in lower case.
QUERIES = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.one_of(
        inner.map("NOT {}".format),
        inner.map("({})".format),
        st.builds("{} {} {}".format, inner, st.sampled_from(["AND", "OR"]), inner),
    ),
    max_leaves=6,
)


def test_operators_mean_what_they_do_in_logic():
    add_many([{"title": str(number), "abstract": " ".join(subset)} for number, subset in enumerate(SUBSETS)])
    catch_up()

    @given(QUERIES.filter(lambda q: q.count("(") <= 10))
    def check(q):
        truths = [eval(q.lower(), {word: word in subset for word in WORDS}) for subset in SUBSETS]
        assert set(titles(q)) == {str(number) for number, is_true in enumerate(truths) if is_true}

    check()


@given(st.text())
def test_the_indexers_short_cut_skips_only_text_that_folding_leaves_alone(text):
    assert needs_folding(text.encode()) or fold(text) == text


@given(st.text(st.characters(codec="ascii")))
def test_a_query_in_ascii_is_cut_into_the_words_that_the_index_holds(text):
    assert words(text) == ANALYZER.analyze(text)


def test_small_capitals_are_found_by_ordinary_letters():
    add("Bᴇʀᴛ reads")
    catch_up()
    assert titles("bert") == ["Bᴇʀᴛ reads"]


def test_titles_are_found_by_how_they_begin_in_any_script_and_whatever_looks_like_syntax():
    held = ["TO or not TO", "[1.5 TO *]", "1e5 -3", "2020-01-01", "Él: «a»", "ﷺ", "机器 翻译", "To", "Tom", "?", "true"]
    add_many([{"title": title} for title in held])
    catch_up()

    @given(st.builds(lambda title, end: title[:end], st.sampled_from(held), st.integers(1, 12)) | st.text(max_size=20))
    def check(start):
        assume(start.strip() and start.isprintable())
        expected = {title for title in held if (key := title_key(start)) and title_key(title).startswith(key)}
        assert set(titles(starts=start, size=20)) == expected

    check()


def test_no_character_puts_syntax_into_a_title_key():
    everything = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000)
    assert re.fullmatch(r"(?:[a-z0-9]|[^\0-\x7f\s])+", "".join(words(everything)))


def test_partial_matches_follow_few_full_ones_and_are_not_counted(library):
    results = find("red sea reefs")
    assert (results.total, [record.description.title for record in results.partial]) == (1, [SEA, SOILS])


def test_partial_matches_respect_negations_and_filters(library):
    partial = find("coral reef zebra NOT okafor", repository="north").partial
    assert [record.description.title for record in partial] == [SOILS]


def test_values_of_one_facet_widen_and_facets_narrow(library):
    assert set(titles(language=["deu", "fra"])) == {SEA, SOILS}
    assert titles(language=["deu", "fra"], year="2010..2020") == [SEA]


def test_a_facet_counts_as_if_its_own_choice_were_not_made(library):
    facets = find(language="deu").facets
    assert facets["language"] == [("eng", 2), ("deu", 1), ("fra", 1)]
    assert facets["repository"] == [("north", 1)]


@pytest.mark.parametrize("q", ["", "common OR loc*"])
def test_facet_counts_are_exact_across_segments(q):
    # The first segment has too many commoner subjects to report this one.
    add_many([{"subjects": ["common"]}] + [{"subjects": [f"local {n}" for n in range(100)]}] * 2)
    catch_up()
    add_many([{"subjects": ["common"]}] * 5)
    catch_up()
    assert find(q).facets["subject"][0] == ("common", 6)


def test_a_recount_takes_any_subject_as_text():
    chance = Random(3)
    marks = [*"\\\"'`:()[]{}^~*?+-!/<>=&| \t\nü汉", " AND ", " OR ", "\\n", "\\u0041", "title:x"]
    subjects = sorted({"".join(chance.choices(marks, k=chance.randint(1, 6))) for _ in range(400)})
    add_many([{"subjects": subjects[start : start + 100]} for start in range(0, len(subjects), 100)])
    catch_up()
    for start in range(0, len(subjects), 40):
        some = subjects[start : start + 40]
        assert sorted(find().index._recount(EVERYTHING, {"subject": some})["subject"]) == [(each, 1) for each in some]


def test_sorting_puts_records_without_the_value_last(library):
    assert titles(sort="newest") == [SEA, REEFS, SOILS, NOTES]
    assert titles(sort="oldest") == [SOILS, REEFS, SEA, NOTES]
    assert titles(sort="title") == [SEA, REEFS, SOILS, NOTES]


def test_a_cursor_yields_each_record_once_while_records_change():
    ids = add_many([{"title": "Tide"}] * 25)
    catch_up()
    results = find("tide", sort="id", size=10)
    seen = [record.pk for record in results.records]
    while results.next_after:
        add("Tide, revised", key="oai:sample:0")
        catch_up()
        results = find("tide", after=results.next_after, size=10)
        seen += [record.pk for record in results.records]
    assert (seen, results.total) == (ids, 25)


def test_a_removed_record_leaves_results_and_facets_before_the_index_knows(library):
    delete_record(find("okafor").records[0])
    results = find("sea")
    assert (results.total, len(results.records), results.facets["creator"]) == (1, 1, [("Müller, Anna Lena", 1)])


def test_an_empty_portal_needs_no_index():
    assert find("anything").total == 0


def test_a_missing_index_is_not_passed_off_as_no_results():
    add("Stored")
    with pytest.raises(IndexUnavailable):
        find("stored")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"q": "a" * 1001}, "1000 characters"),
        ({"q": "(" * 11 + "a"}, "10 levels"),
        ({"q": "a " * 201}, "too many words"),
        ({"q": "ab* " * 11}, "at most 10 words"),
        ({"page": 501}, "first 10,000"),
        ({"year": "soon"}, "such as 2020"),
        ({"type": [str(n) for n in range(51)]}, "50 filters"),
    ],
)
def test_a_search_past_a_limit_is_refused_with_the_limit(parameters, message):
    assert message in SearchForm(parameters).errors.as_text()

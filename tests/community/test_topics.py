import pytest
from hypothesis import given
from hypothesis import strategies as st

from community.forms import InterestForm
from community.news import NewsFinder
from community.topics import as_query, topics
from search.query.parser import parse
from search.query.tree import EVERYTHING


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Coral reefs, kelp", "(coral reefs) OR kelp"),
        ("- coral reefs\r\n\r\n* Kelp;\r\n", "(coral reefs) OR kelp"),
        ("I'm interested in coral reefs and the history of printing.", "(coral reefs) OR (history printing)"),
        ("My research is about malaria. I also study ticks!", "malaria OR ticks"),
        ("Anything on bees, especially hives", "bees OR hives"),
        ("research data, social work, interest rates", "(research data) OR (social work) OR (interest rates)"),
        ("I study social work", "(social work)"),
        ("I study learning", "learning"),
        ("I work on research ethics", "(research ethics)"),
        ("COVID-19, web 2.0", "covid-19 OR (web 2.0)"),
        ("reefs, kelp, but not fisheries or tourism. Bees", "(reefs OR kelp OR bees) NOT fisheries NOT tourism"),
        ("cats NOT dogs; bees, not wasps", "(cats OR bees) NOT dogs NOT wasps"),
        ("A history of vitamin A, IT security", "(history vitamin a) OR (it security)"),
        ("deep sea coral growth", "(deep sea coral) OR (sea coral growth)"),
        ("我对气候变化和数字图书馆感兴趣", "气候变化 OR 数字图书馆"),
        ("共和国历史、珊瑚", "共和国历史 OR 珊瑚"),
        ("珊瑚礁，不包括渔业。海藻，但不含旅游", "(珊瑚礁 OR 海藻) NOT 渔业 NOT 旅游"),
        ("I am interested in", ""),
        ("not fisheries", ""),
    ],
)
def test_a_description_becomes_a_query_of_its_topics(text, query):
    assert as_query(text) == query


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the, and ...", "names no topic"),
        (",".join(f"t{n}" for n in range(21)), "at most 20"),
        ("x" * 501, "at most 500"),
    ],
)
def test_a_description_that_cannot_be_used_is_refused_with_the_cause(text, message):
    assert message in InterestForm({"words": text}, in_words=True).errors["words"][0]


@given(
    st.lists(st.text() | st.sampled_from(["OR", "NOT", " but not ", ",", "(", '"', "title:", "*", " -x"])).map("".join)
)
def test_any_description_is_refused_or_becomes_a_valid_search_for_something(text):
    form = InterestForm({"words": text}, in_words=True)
    assert not form.is_valid() or parse(NewsFinder(None).search_of(form.instance).q) != EVERYTHING


WORDS = st.sampled_from(["coral", "Reefs", "kelp", "covid-19", "Ökologie", "история", "notation", "oregano", "iron"])
TOPICS = st.lists(st.lists(WORDS, min_size=1, max_size=5), max_size=5)


@given(
    wanted=TOPICS.filter(bool),
    unwanted=TOPICS,
    lead=st.sampled_from(["", "I'm interested in ", "My research is about ", "Recent papers on ", "- "]),
    apart=st.sampled_from([", ", " and ", " OR ", ", and ", "、", " as well as "]),
    within=st.sampled_from([" ", "  ", " of the "]),
    but=st.sampled_from([", but not ", " except ", ". Not ", " NOT "]),
)
def test_the_topics_are_found_however_they_are_phrased(wanted, unwanted, lead, apart, within, but):
    def listed(some):
        return apart.join(map(within.join, some))

    text = lead + listed(wanted) + (but + listed(unwanted) if unwanted else "")
    assert topics(text) == tuple([[word.lower() for word in topic] for topic in some] for some in (wanted, unwanted))
    assert as_query(text).count(" NOT ") == len(unwanted)

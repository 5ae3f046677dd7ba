import pytest
from lxml import etree

from harvest.metadata.description import Dropped
from harvest.metadata.rules import Rule, RuleBook
from harvest.metadata.xpath import PREFIXES, compile_xpath, evaluate
from sp_portal.samples.provider import dublin_core


def apply(*rules, **fields):
    return RuleBook([Rule(*rule) for rule in rules])([etree.fromstring(dublin_core(**fields))])[0]


def test_a_field_is_taken_from_an_xpath():
    assert apply(("xpath", "issued", "dc:coverage"), coverage="1999", date="2020").date == "1999"


def test_an_xpath_that_finds_nothing_leaves_the_field():
    assert apply(("xpath", "title", "dc:coverage"), title="Tides").title == "Tides"


def test_an_xpath_never_reaches_another_record_of_the_page():
    page = etree.fromstring(f"<page>{dublin_core(coverage='Baltic')}{dublin_core(coverage='Pacific')}</page>")
    assert RuleBook([Rule("xpath", "subject", "//dc:coverage")])([page[1]])[0].subjects == ["Pacific"]


def test_xpaths_can_map_an_unknown_format():
    root = etree.fromstring('<lom xmlns="urn:example"><name text="Tides"/></lom>')
    assert RuleBook([Rule("xpath", "title", "*[local-name()='name']/@text")])([root])[0].title == "Tides"


@pytest.mark.parametrize(
    "expression",
    [
        "//*[count(//*[count(//*[count(//*) > 0]) > 0]) > 0]",
        "*[../*[../*[../*[../*[../@none]]]]]",
        "*/following::*/preceding::*",
        "*[count(//*) = 0]",
    ],
)
def test_a_costly_xpath_is_stopped_and_names_its_rule(expression):
    result = apply(("xpath", "title", expression), subject=[f"Subject {number}" for number in range(1000)])
    assert result == Dropped("Rule 1: its XPath takes too many steps in this record")


def test_each_record_has_steps_of_its_own_in_proportion_to_its_size():
    book = RuleBook([Rule("xpath", "subject", "//dc:creator[starts-with(., 'Ng')]")])
    large = etree.fromstring(dublin_core(creator=["Ng, Ada", *["Li, Bo"] * 12_000]))
    small = etree.fromstring(dublin_core(creator="Ng, Ada"))
    assert [about.subjects for about in book([large, small, large])] == [["Ng, Ada"]] * 3


@pytest.mark.parametrize(
    "expression",
    [
        "dc:subject[last()]/text()", "(//dc:subject)[2]/text()", "dc:subject[. = 'a[1]//b::c']/text()",
        "dc:subject[3]/preceding-sibling::*[position() < 2]/text()", "dc:title[1]/following-sibling::dc:*/text()",
        "*[//dc:title and .//text()]/child :: text ( )", "string(*[count(self::*)*2 = 2][2])",
    ],
)  # fmt: skip
def test_counting_steps_does_not_change_what_an_xpath_finds(expression):
    root = etree.fromstring(dublin_core(title="Tides", subject=["Moon", "a[1]//b::c", "Sea"]))
    assert evaluate(compile_xpath(expression), root) == root.xpath(expression, namespaces=PREFIXES) != []


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("dc:a[x:b]", "prefix “x”"),
        ("dc:a[document('f')]", "function “document”"),
        ("dc:a[", "invalid"),
        ("count(*)", "number"),
    ],
)
def test_a_wrong_xpath_is_refused_with_its_cause(expression, cause):
    with pytest.raises(ValueError, match=cause):
        compile_xpath(expression)


def test_a_default_fills_only_an_empty_field():
    rule = ("default", "type", "", "report")
    assert (apply(rule).type, apply(rule, type="Book").type) == ("report", "book")


def test_a_default_access_level_joins_a_copyright_but_overrides_no_level():
    rule = ("default", "rights", "", "open access")
    assert (apply(rule, rights="© Ng").access, apply(rule, rights="closedAccess").access) == ("open", "closed")


def test_whole_values_are_replaced_by_pattern():
    assert apply(("replace", "creator", "[unknown*", ""), creator=["[Unknown author]", "Ng"]).creators == ["Ng"]


def test_text_is_replaced_inside_values():
    rule = ("edit", "identifier", "http://old.", "https://new.")
    assert apply(rule, identifier="http://old.example/7").url == "https://new.example/7"


def test_rules_apply_in_order():
    assert apply(
        ("split", "creator", " and "), ("replace", "creator", "Berg", "Berg, Bo"), creator="Ng and Berg"
    ).creators == ["Ng", "Berg, Bo"]


def test_a_record_is_dropped_with_the_reason():
    assert apply(("drop", "title", "test*"), title="Test 1") == Dropped("Rule 1: title matches “test*”")
    assert apply(("drop", "title"), creator="Ng") == Dropped("Rule 1: title is missing")
    assert apply(("drop", "title", "test*"), title="A test").title == "A test"


def test_a_default_does_not_displace_what_another_raw_field_gives():
    rule = ("default", "issued", "", "2000")
    assert (apply(rule, date="2019").date, apply(rule).date) == ("2019", "2000")


def test_a_record_is_not_dropped_for_lack_of_what_another_raw_field_gives():
    rule = ("drop", "abstract")
    assert apply(rule, description="On tides.").abstract == "On tides."
    assert isinstance(apply(rule, title="Tides"), Dropped)

import gettext
import re
from pathlib import Path

import pytest
from babel.messages.pofile import read_po
from django.urls import reverse

from harvest.metadata.coar import ACCESS, TYPES
from harvest.metadata.fields import FIELDS

CATALOGUES = sorted((Path(__file__).parents[1] / "locale").glob("*/LC_MESSAGES/django.po"))
PLACEHOLDER_OR_MARKUP = re.compile(r"%%|%(?:\(\w+\))?[sd]|\{\w*\}|<code>.*?</code>|<[^>]+>")
CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}


@pytest.fixture(scope="module", params=CATALOGUES, ids=lambda path: path.parts[-3])
def path(request):
    return request.param


@pytest.fixture(scope="module")
def messages(path):
    with path.open("rb") as file:
        return [message for message in read_po(file, abort_invalid=True) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def test_the_compiled_catalogue_matches_its_source(path, messages):
    expected = {}
    for message in messages:
        key = (f"{message.context}\x04" if message.context else "") + forms(message.id)[0]
        for number, text in enumerate(forms(message.string)):
            expected[(key, number) if message.pluralizable else key] = text
    with path.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    del compiled[""]
    assert compiled == expected


def test_every_entry_is_translated(messages):
    assert [message.id for message in messages if message.fuzzy or not all(forms(message.string))] == []


def test_every_translation_keeps_its_placeholders_and_markup(messages):
    for message in messages:
        expected = sorted(PLACEHOLDER_OR_MARKUP.findall(forms(message.id)[-1]))
        assert sorted(PLACEHOLDER_OR_MARKUP.findall(forms(message.string)[-1])) == expected, message.id


def test_labels_marked_outside_django_are_in_the_catalogue(messages):
    labels = {*TYPES, *FIELDS.values(), *(right.label for right in ACCESS.values())}
    assert labels - {message.id for message in messages} == set()


def test_the_home_page_is_in_chinese_for_a_chinese_browser(client, db):
    html = client.get("/", headers=CHINESE).text
    assert 'lang="zh-hans"' in html
    assert "搜索帮助" in html
    assert "Search help" not in html


@pytest.mark.parametrize(
    ("name", "chinese", "english"),
    [
        ("admin:harvest_repository_add", "收割内容", "What to harvest"),
        ("admin:harvest_job_changelist", "没有结果", "No results found"),
        ("dashboard:overview", "需要关注", "Needs attention"),
        ("quality:overview", "元数据质量", "Metadata quality"),
    ],
)
def test_staff_pages_follow_the_browsers_language(admin_client, name, chinese, english):
    assert english in admin_client.get(reverse(name)).text
    html = admin_client.get(reverse(name), headers=CHINESE).text
    assert chinese in html
    assert english not in html

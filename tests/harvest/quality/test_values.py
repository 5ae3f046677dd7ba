import pytest

from harvest.models import Record
from harvest.quality import unmapped
from harvest.quality.models import UnmappedValue, ValueMapping
from tests.factories import delete_record, make_record, make_repository


def listed(client, **query):
    return [(row["value"], row["records"]) for row in client.get("/quality/values/", query).context["rows"]]


def map_value(client, value, meaning, field="type", **more):
    return client.post(
        "/quality/values/map/", {"field": field, "value": value, "meaning": meaning, **more}, follow=True
    )


def types():
    return [record.description.type for record in Record.objects.order_by("pk")]


def test_unmapped_values_are_listed_by_frequency(repository, admin_client):
    for value in ["Leaflet", "Zine", "ZINE", "Book"]:
        make_record(repository, type=value)
    assert listed(admin_client) == [("zine", 2), ("leaflet", 1)]


def test_the_counts_follow_deletions(repository, admin_client):
    record = make_record(repository, type="Zine")
    assert listed(admin_client) == [("zine", 1)]
    delete_record(record)
    assert listed(admin_client) == []


def test_a_near_spelling_is_offered(repository, admin_client):
    make_record(repository, language="Englsh")
    assert admin_client.get("/quality/values/?field=language").context["rows"][0]["guess"] == "English"


def test_a_mapping_cleans_every_repository_again(repository, admin_client, run_jobs):
    make_record(repository, type="Zine")
    make_record(make_repository("other"), type="ZINE")
    map_value(admin_client, "zine", "periodical")
    assert listed(admin_client) == []
    run_jobs()
    assert types() == ["periodical", "periodical"]


def test_a_repositorys_own_mapping_wins_there_only(repository, admin_client, run_jobs):
    make_record(repository, type="Zine")
    make_record(make_repository("other"), type="Zine")
    map_value(admin_client, "zine", "book", repository=repository.pk)
    map_value(admin_client, "zine", "periodical")
    run_jobs()
    assert types() == ["book", "periodical"]


def test_a_mapping_can_be_undone(repository, admin_client, run_jobs):
    make_record(repository, type="Zine")
    map_value(admin_client, "zine", "periodical")
    run_jobs()
    admin_client.post(f"/quality/values/{ValueMapping.objects.get().pk}/undo/")
    run_jobs()
    assert (types(), listed(admin_client)) == ([None], [("zine", 1)])


def test_an_ignored_value_leaves_the_list_and_means_nothing(repository, admin_client, run_jobs):
    make_record(repository, type="Zine")
    map_value(admin_client, "zine", "book", ignore="")
    run_jobs()
    assert (types(), listed(admin_client)) == ([None], [])


def test_a_language_is_mapped_by_any_name(repository, admin_client):
    map_value(admin_client, "tysk språk", "German", field="language")
    assert make_record(repository, language="Tysk språk").description.languages == ["deu"]


def test_a_meaning_outside_the_vocabulary_is_refused(repository, admin_client):
    assert "Choose what the value means" in map_value(admin_client, "zine", "fanzine").text
    assert "is not the name" in map_value(admin_client, "x", "", field="language").text
    assert not ValueMapping.objects.exists()


def test_a_value_stays_text(repository, admin_client):
    make_record(repository, type='"><img src=x>')
    text = admin_client.get("/quality/values/").text
    assert "<img src=x>" not in text and "&lt;img src=x&gt;" in text


def test_the_opposite_of_a_value_is_not_offered_as_its_near_spelling(repository, admin_client):
    make_record(repository, rights=["Not open access", "No embargo", "Access is not restricted", "Nonrestricted"])
    assert [row["guess"] for row in admin_client.get("/quality/values/?field=rights").context["rows"]] == [""] * 4


@pytest.mark.django_db
def test_values_are_counted_each_minute_without_a_look():
    make_record(make_repository("unseen"), title="Tides", type="Unheard")
    unmapped.tick()
    assert list(UnmappedValue.objects.values_list("field", "value")) == [("type", "unheard")]

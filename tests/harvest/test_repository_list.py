from datetime import timedelta
from io import BytesIO

import pytest

from harvest.models import Repository
from harvest.repository_list import export_list, import_list
from harvest.tables import TableError


def load(text, dry_run=False):
    return import_list(BytesIO(text.encode()), dry_run)


def test_an_export_imports_to_the_same_list(source):
    source.provider.sets = {"a": "A", "b": "B"}
    source.register(name="=Sum, “quoted”", sets="a b", update_period="90m", quiet_from="08:00", quiet_until="18:00")
    exported = "".join(export_list())
    assert ",'=Sum" in exported.replace('"', "")
    assert [row.changes for row in load(exported)] == [[]]
    Repository.objects.all().delete()

    load(exported)

    assert "".join(export_list()) == exported
    assert source.repository.name == "=Sum, “quoted”"


def test_a_dry_run_reports_and_saves_nothing(source):
    source.register()

    rows = load(f"slug,base_url,update_period\ntest,{source.server.url},6h\n,{source.server.url}?b=1,\n", dry_run=True)

    assert list(map(str, rows)) == ["Line 2, test: changes to update_period", "Line 3, sample-repository: new"]
    assert Repository.objects.get().update_period is None


def test_a_bad_row_costs_only_itself(source):
    url = source.server.url

    rows = load(f"Base URL;Update period\n{url}?a=1;6 hours\nnonsense;\n{url}?a=2;soon\n{url}?a=3;\n{url}?a=1;\n")

    assert [row.line for row in rows if row.problems] == [3, 4, 6]
    assert dict(Repository.objects.values_list("slug", "update_period")) == {
        "sample-repository": timedelta(hours=6),
        "sample-repository-2": None,
    }


def test_columns_that_are_left_out_keep_their_values(source):
    source.provider.sets = {"a": "A"}
    source.register(sets="a", update_period="6h", verify_tls=False)

    load(f"slug,base_url,status\ntest,{source.server.url},Paused\n")

    repository = source.repository
    assert (repository.status, repository.sets, repository.verify_tls) == ("paused", ["a"], False)
    assert repository.update_period == timedelta(hours=6)


def test_a_misspelt_column_is_refused_and_an_unrelated_one_ignored(source):
    with pytest.raises(TableError, match=r"“set” is not known\. Name it “sets”"):
        load(f"base_url,set\n{source.server.url},a\n")

    assert not load(f"base_url,notes,contact\n{source.server.url},a,b\n")[0].problems

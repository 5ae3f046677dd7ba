"""The list of repositories as CSV, out and in."""

from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import IO, Any

from django.db import connections
from django.utils.translation import gettext as _

from harvest import lifecycle
from harvest.durations import spell
from harvest.forms import RepositoryForm, WordsField, free_slug
from harvest.models import Repository
from harvest.oai.client import request_url
from harvest.tables import TableError, csv_lines, read_table

COLUMNS = [*RepositoryForm.Meta.fields, "status"]
MAX_ROWS = 50_000
PROBES_AT_ONCE = 16
YES_OR_NO = dict.fromkeys(["yes", "y", "true", "1", ""], True) | dict.fromkeys(["no", "n", "false", "0"], False)


@dataclass
class Row:
    line: int
    values: dict[str, Any]
    existing: Repository | None = None
    form: RepositoryForm | None = None
    problems: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if self.problems:
            outcome = " ".join(self.problems)
        elif self.existing:
            outcome = _("changes to %s") % ", ".join(self.changes) if self.changes else _("no change")
        else:
            outcome = _("new")
        name = self.form.instance.slug if self.form and not self.problems else self.values["base_url"]
        return _("Line %(line)d, %(name)s: %(outcome)s") % {"line": self.line, "name": name, "outcome": outcome}


def export_list() -> Iterator[str]:
    repositories = Repository.objects.exclude(status=Repository.Status.RETIRED).prefetch_related("stores")
    return csv_lines(COLUMNS, map(_cells, repositories.order_by("slug")))


def _cells(repository: Repository) -> list[Any]:
    primary, *others = (store.prefix for store in repository.wanted_stores())
    spelled = {
        "sets": " ".join(repository.sets),
        "format": primary,
        "other_formats": " ".join(others),
        "update_period": repository.update_period and spell(repository.update_period),
        "overlap": spell(repository.overlap),
        "verify_tls": "yes" if repository.verify_tls else "no",
    }
    return [spelled[name] if name in spelled else getattr(repository, name) for name in COLUMNS]


def import_list(source: str | Path | IO[bytes], dry_run: bool, max_rows: int = MAX_ROWS) -> list[Row]:
    """Adds and updates, and never removes. A row with a problem costs only itself."""
    rows: list[Row] = []
    for line, cells in read_table(source, ["base_url"]):
        if not rows:
            _refuse_misspelt(cells)
        rows.append(Row(line, {name: cells[name] for name in COLUMNS if name in cells}))
        if len(rows) > max_rows:
            raise TableError(_("The file has more than the limit of %d rows.") % max_rows)
    _match(rows)
    with ThreadPoolExecutor(PROBES_AT_ONCE) as threads:
        list(threads.map(_validate, [row for row in rows if not row.problems]))
    slugs = {row.values["slug"] for row in rows}
    for row in rows:
        if row.form and not row.problems:
            repository = row.form.instance
            if not row.existing and not row.values.get("slug"):  # many are simply named "DSpace"
                repository.slug = free_slug(repository.name, repository.base_url, slugs)
                slugs.add(repository.slug)
            if not dry_run:
                _save(row.form, row)
    return rows


def _refuse_misspelt(columns: Collection[str]) -> None:
    """Columns of the operator's own, such as notes, are ignored. But to ignore `set` would harvest everything."""
    for column in columns:
        if column not in COLUMNS and (meant := get_close_matches(column, set(COLUMNS) - set(columns), 1, 0.62)):
            message = _("The column “%(column)s” is not known. Name it “%(meant)s”, or remove it.")
            raise TableError(message % {"column": column, "meant": meant[0]})


def _match(rows: list[Row]) -> None:
    repositories = list(Repository.objects.all())
    by_slug = {repository.slug: repository for repository in repositories}
    by_source = {(repository.base_url, *sorted(repository.sets)): repository for repository in repositories}
    lines: dict[object, int] = {}
    for row in rows:
        slug = row.values["slug"] = row.values.get("slug", "").lower()
        try:
            source = request_url(row.values["base_url"], {}), *sorted(WordsField().to_python(row.values.get("sets")))
        except ValueError:
            continue  # the form says what is wrong with it
        row.existing = by_slug.get(slug) if slug else by_source.get(source)
        first = lines.setdefault(row.existing.slug if row.existing else slug or source, row.line)
        lines.setdefault(source, row.line)
        if first != row.line:
            row.problems.append(_("It is the same repository as in line %d.") % first)


def _validate(row: Row) -> None:
    values = row.values
    status = values["status"] = values.get("status", "").lower()
    if status not in ("", Repository.Status.ACTIVE, Repository.Status.PAUSED):
        row.problems.append("status: " + _("Write active or paused."))
    if row.existing and row.existing.status == Repository.Status.RETIRED:
        row.problems.append(_("It is retired. Resume it in the admin first."))
    if "verify_tls" in values:
        values["verify_tls"] = YES_OR_NO.get(values["verify_tls"].lower())
        if values["verify_tls"] is None:
            row.problems.append("verify_tls: " + _("Write yes or no."))
    if "request_pause" in values:
        values["request_pause"] = values["request_pause"].replace(",", ".")
    if row.problems:
        return
    try:
        before = row.existing and _cells(row.existing)
        form = row.form = RepositoryForm.of(values, row.existing)
        row.problems = form.problems()
        if before and not row.problems:
            after = dict(zip(COLUMNS, _cells(form.instance), strict=True))
            after |= {"format": form.cleaned_data["format"], "status": status or after["status"]}
            after["other_formats"] = " ".join(sorted(form.cleaned_data["other_formats"]))
            row.changes = [name for name, old in zip(COLUMNS, before, strict=True) if after[name] != old]
    finally:
        connections.close_all()


def _save(form: RepositoryForm, row: Row) -> None:
    status = row.values["status"]
    if not row.existing:
        form.instance.status = status or Repository.Status.ACTIVE
    if not row.existing or row.changes:
        form.save()
    if "status" in row.changes:
        (lifecycle.pause if status == Repository.Status.PAUSED else lifecycle.resume)(form.instance)

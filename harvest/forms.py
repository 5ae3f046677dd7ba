"""Registering and changing a repository. The admin, `add_repository` and the CSV import share this form."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from harvest import lifecycle
from harvest.durations import DurationField
from harvest.harvesting.clients import client_for
from harvest.metadata import is_known
from harvest.models import Repository
from harvest.oai.addresses import host_and_port, resolves_privately
from harvest.oai.client import request_url
from harvest.oai.failures import Failure
from harvest.oai.probe import Profile, probe
from harvest.oai.transport import Limits

# Someone is waiting for the answer.
PROBE_LIMITS = Limits(connect_seconds=10, silence_seconds=30, reply_seconds=40)


class WordsField(forms.CharField):
    """A list, written with spaces or commas between. Neither can be part of a setSpec or a prefix."""

    def prepare_value(self, value: Any) -> Any:
        return " ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:  # type: ignore[override]
        return list(dict.fromkeys((self.prepare_value(value) or "").replace(",", " ").replace(";", " ").split()))


def web_address(text: str) -> str:
    try:
        parts, (host, _port) = urlsplit(text), host_and_port(text)
    except ValueError as error:
        raise ValidationError(gettext("This is not a valid address: %(error)s.") % {"error": error}) from None
    if parts.scheme not in ("http", "https") or not host or len(text.split()) > 1:
        raise ValidationError(gettext("Give a whole web address, beginning with https:// or http://."))
    if "@" in parts.netloc:
        raise ValidationError(gettext("The address must not hold a user name or password."))
    return text


class RepositoryForm(forms.ModelForm[Repository]):
    """Validating a new or changed base URL asks the repository, so never do it inside a transaction."""

    # Off for an address that came from the public.
    may_reach_private = True

    sets = WordsField(label=_("Sets"), required=False, help_text=_("setSpecs, parted by spaces. Leave empty for all."))
    format = forms.CharField(
        label=_("Primary format"),
        required=False,
        help_text=_("The metadata prefix whose records are cleaned and searched. Leave empty for oai_dc."),
    )
    other_formats = WordsField(
        label=_("Other formats"), required=False, help_text=_("Prefixes to store and publish as they come.")
    )

    class Meta:
        model = Repository
        fields = (
            *("base_url", "name", "slug", "sets", "format", "other_formats", "update_period", "overlap"),
            *("request_pause", "start_time", "quiet_from", "quiet_until", "verify_tls"),
        )
        help_texts = {
            "base_url": _("Its OAI-PMH address, such as https://example.org/oai. This is all that is needed."),
            "name": _("Leave empty to take the name that it gives itself."),
        }
        field_classes = {"update_period": DurationField, "overlap": DurationField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.is_new = self.instance.pk is None
        self.before = Repository(base_url=self.instance.base_url, sets=self.instance.sets)
        self.profile: Profile | None = None
        for name in self.fields.keys() & {"name", "slug", "overlap", "request_pause"}:
            self.fields[name].required = False
        if not self.is_new:
            prefixes = [store.prefix for store in self.instance.wanted_stores()]
            self.initial.update(format=prefixes[0], other_formats=prefixes[1:])
            self.fields.pop("slug", None)

    @classmethod
    def of(cls, values: dict[str, Any], instance: Repository | None = None) -> "RepositoryForm":
        """Bound to `values`, with every other field left as it is."""
        blank = cls(instance=instance)
        return cls({field.name: field.value() for field in blank} | values, instance=instance)

    def problems(self) -> list[str]:
        return [
            f"{name}: {message}" if name in self.fields else str(message)
            for name, messages in self.errors.items()
            for message in messages
        ]

    def clean_base_url(self) -> str:
        return request_url(web_address(self.cleaned_data["base_url"]), {})

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"].lower()

    def clean_update_period(self) -> timedelta | None:
        if (period := self.cleaned_data["update_period"]) is not None and period < timedelta(seconds=1):
            raise ValidationError(gettext("It must be longer than nothing. Leave it empty to have it learned."))
        return period

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        for name in ("overlap", "request_pause"):
            if values[name] is None:
                values[name] = Repository._meta.get_field(name).get_default()  # type: ignore[union-attr]
        if (values["quiet_from"] is None) != (values["quiet_until"] is None):
            raise ValidationError({"quiet_until": gettext("Give both ends of the quiet hours, or neither.")})
        if (values["base_url"], set(values["sets"])) != (self.before.base_url, set(self.before.sets)):
            self._refuse_twin()
        if values["base_url"] != self.before.base_url or self._asks_for_more():
            self._probe()
        self._check_sets()
        self._check_formats()
        values["name"] = values["name"] or (self.profile and self.profile.name) or self.instance.name
        values["name"] = values["name"] or host_and_port(values["base_url"])[0]
        if self.is_new:
            values["slug"] = values["slug"] or free_slug(values["name"], values["base_url"])
        return values

    def save(self, commit: bool = True) -> Repository:
        repository = super().save(commit=False)
        if commit:
            self.store()
        return repository

    @transaction.atomic
    def store(self) -> None:
        repository, values = self.instance, self.cleaned_data
        prefixes = [values["format"], *values["other_formats"]]
        if self.is_new:
            lifecycle.register(repository, prefixes)
        else:
            # Not all fields: a harvest may be writing its own this moment.
            edited = [name for name in self.fields if name not in ("format", "other_formats")]
            repository.save(update_fields=edited + (lifecycle.PROBED if self.profile else []))
            lifecycle.reconfigure(repository, self.before, prefixes)

    def _refuse_twin(self) -> None:
        values = self.cleaned_data
        others = Repository.objects.exclude(pk=self.instance.pk).exclude(status=Repository.Status.RETIRED)
        for other in others.filter(base_url=values["base_url"]):
            if set(other.sets) == set(values["sets"]) and values.get("slug", "") in ("", other.slug):
                raise ValidationError({"base_url": gettext("It is registered already, as “%s”.") % other.slug})

    def _asks_for_more(self) -> bool:
        values, repository = self.cleaned_data, self.instance
        new_sets = set(values["sets"]) - set(self.before.sets) - repository.offered_sets.keys()
        new_formats = {values["format"], *values["other_formats"]} - {""} - repository.offered_formats.keys()
        return bool(new_sets or (new_formats and {"format", "other_formats"} & set(self.changed_data)))

    def _probe(self) -> None:
        repository, url = self.instance, self.cleaned_data["base_url"]
        if url != self.before.base_url:
            repository.base_url, repository.quirks = url, []
            repository.is_private = self.may_reach_private and resolves_privately(url)
        repository.verify_tls = self.cleaned_data["verify_tls"]
        try:
            with client_for(repository, attempts=2, limits=PROBE_LIMITS, longest_wait=15) as client:
                self.profile = probe(client)
        except Failure as failure:
            advice = "" if failure.advice == Failure.advice else failure.advice
            raise ValidationError({"base_url": f"{failure.problem} {advice}".strip()}) from None
        lifecycle.apply_profile(repository, self.profile)

    def _check_sets(self) -> None:
        if not (self.profile and self.profile.has_all_sets):
            return
        offered = self.profile.sets
        for spec in self.cleaned_data["sets"]:
            if not any(f"{own}:".startswith(f"{spec}:") for own in offered):
                message = gettext("The repository has no set “%(set)s”. Its sets: %(sets)s.")
                raise ValidationError({"sets": message % {"set": spec, "sets": _some(list(offered))}})

    def _check_formats(self) -> None:
        values, offered = self.cleaned_data, self.instance.offered_formats
        known = [prefix for prefix, offer in offered.items() if is_known(offer["namespace"])]
        primary = values["format"] = values["format"] or ("oai_dc" if "oai_dc" in offered or not known else known[0])
        values["other_formats"] = [prefix for prefix in values["other_formats"] if prefix != primary]
        held = set() if self.is_new else set(self.instance.stores.values_list("prefix", flat=True))
        for name, prefixes in ("format", [primary]), ("other_formats", values["other_formats"]):
            for prefix in set(prefixes) - offered.keys() - held:
                message = gettext("The repository does not offer “%(prefix)s”. Its formats: %(formats)s.")
                raise ValidationError({name: message % {"prefix": prefix, "formats": _some(list(offered))}})
        if primary == self.initial.get("format"):
            return
        if primary != "oai_dc" and primary not in known:
            message = gettext("There is no mapping for “%(prefix)s”, so it can only be among the other formats.")
            raise ValidationError({"format": message % {"prefix": primary}})
        if not self.is_new and (lacking := lifecycle.lacking_in(self.instance, primary)):
            message = gettext(
                "%(count)d records are not stored as “%(prefix)s” and would be lost. "
                "Add it to the other formats and harvest first."
            )
            raise ValidationError({"format": message % {"count": lacking, "prefix": primary}})


def free_slug(name: str, base_url: str, reserved: Iterable[str] = ()) -> str:
    stem = slugify(name) or slugify(host_and_port(base_url)[0].replace(".", "-")) or "repository"
    stem = stem if len(stem) <= 40 else stem[:41].rpartition("-")[0] or stem[:40]
    taken = {*reserved, *Repository.objects.filter(slug__startswith=stem).values_list("slug", flat=True)}
    return next(slug for slug in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 2))) if slug not in taken)


def _some(names: list[str]) -> str:
    return (", ".join(names[:20]) + (", …" if len(names) > 20 else "")) or gettext("none")

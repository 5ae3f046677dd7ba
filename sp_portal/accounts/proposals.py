"""Proposing a repository, and the admin's decision. A proposed address is never asked unless it is public."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from harvest.forms import RepositoryForm, web_address
from harvest.harvesting.requests import request_harvest
from harvest.metadata.guidelines import PROFILES
from harvest.models import Repository
from harvest.oai.addresses import resolves_privately
from harvest.oai.client import request_url
from harvest.quality.requests import request_validation
from sp_portal.accounts.models import Manager, Proposal

MOST_WAITING = 5
SAMPLE_SIZE = 200


class GuidelineForm(forms.Form):
    profile = forms.ChoiceField(
        label=_("Guideline"), choices=[(name, profile.label) for name, profile in PROFILES.items()]
    )


class ProposalForm(forms.ModelForm[Proposal], GuidelineForm):
    class Meta:
        model = Proposal
        fields = ("base_url", "profile", "note", "wants_to_manage")
        labels = {"wants_to_manage": _("I run this repository, and would like to manage it here")}
        widgets = {"note": forms.Textarea({"rows": 4})}

    def clean_base_url(self) -> str:
        url = request_url(web_address(self.cleaned_data["base_url"]), {})
        if known := Repository.objects.filter(base_url=url).first():
            raise ValidationError(gettext("The portal knows this repository already, as “%s”.") % known.name)
        if self._waiting().filter(base_url=url).exists():
            raise ValidationError(gettext("You have proposed it already."))
        if resolves_privately(url):
            raise ValidationError(gettext("This address is not on the public internet."))
        return url

    def clean(self) -> dict[str, Any]:
        if self._waiting().count() >= MOST_WAITING:
            raise ValidationError(gettext("%d of your proposals await an answer, which is the limit.") % MOST_WAITING)
        return self.cleaned_data

    def _waiting(self) -> Any:
        return Proposal.objects.filter(user=self.instance.user, status=Proposal.Status.WAITING)

    @transaction.atomic
    def submit(self) -> Proposal:
        proposal = self.save()
        validate(proposal, self.cleaned_data["profile"])
        return proposal


@transaction.atomic
def validate(proposal: Proposal, profile: str) -> None:
    proposal.validation = request_validation(
        profile, base_url=proposal.base_url, is_private=False, sample_size=SAMPLE_SIZE
    )
    proposal.save(update_fields=["validation"])


def approve(proposal: Proposal, answer: str = "", as_manager: bool = False) -> None:
    """Registers the repository, which is asked first, and queues its harvest. Raises ValidationError."""
    form = RepositoryForm.of({"base_url": proposal.base_url})
    form.may_reach_private = False  # its name may have come to mean another address since it was proposed
    if not form.is_valid():
        raise ValidationError([str(message) for messages in form.errors.values() for message in messages])
    with transaction.atomic():
        _decide(proposal, Proposal.Status.APPROVED, answer)
        proposal.repository = repository = form.save()
        proposal.save(update_fields=["repository"])
        if as_manager:
            Manager.objects.create(user=proposal.user, repository=repository)
        request_harvest(repository)


def decline(proposal: Proposal, answer: str) -> None:
    _decide(proposal, Proposal.Status.DECLINED, answer)


def _decide(proposal: Proposal, status: Proposal.Status, answer: str) -> None:
    if not Proposal.objects.filter(pk=proposal.pk, status=Proposal.Status.WAITING).update(status=status, answer=answer):
        raise ValidationError(gettext("Someone else has decided meanwhile."))

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.decorators import action, display
from unfold.enums import ActionVariant
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldBooleanSwitchWidget

from harvest.admin.base import ReadOnlyAdmin, admin_url, link_to
from harvest.staff import staff_page
from sp_portal.accounts.addresses import is_verified
from sp_portal.accounts.models import Proposal

WAITING, APPROVED, DECLINED = Proposal.Status.values


def count_waiting(request: HttpRequest) -> str:
    """For the navigation. As text, since the theme shows something else in place of a false value."""
    return str(Proposal.objects.filter(status=WAITING).count())


class AnswerForm(forms.Form):
    answer = forms.CharField(
        label=_("Answer, for the person who proposed it"),
        required=False,
        max_length=2000,
        widget=UnfoldAdminTextareaWidget({"rows": 3}),
    )


class ApprovalForm(AnswerForm):
    # Never on at first: anyone can claim to run a repository.
    as_manager = forms.BooleanField(
        label=_("Make this person its manager, who can take its records down"),
        required=False,
        widget=UnfoldBooleanSwitchWidget,
    )


@admin.register(Proposal)
class ProposalAdmin(ReadOnlyAdmin):
    list_display = ["base_url", "state", "user", "report", "created_at"]
    list_filter = ["status"]
    list_select_related = ["user", "validation__job"]
    search_fields = ["base_url", "user__username"]
    fields = [
        "base_url",
        ("proposer", "wants_to_manage"),
        "note",
        "report",
        ("status", "created_at"),
        "answer",
        "owner",
    ]
    actions_detail = ["approve", "decline"]

    @display(description=_("status"), label={WAITING: "warning", APPROVED: "success", DECLINED: ""})
    def state(self, proposal: Proposal) -> tuple[str, str]:
        return proposal.status, proposal.get_status_display()

    @display(description=_("proposed by"))
    def proposer(self, proposal: Proposal) -> str:
        user = proposal.user
        return link_to(user, f"{user} ({user.email if is_verified(user) else gettext('no verified address')})")

    @display(description=_("repository"))
    def owner(self, proposal: Proposal) -> str:
        return link_to(proposal.repository)

    @display(description=_("validation"))
    def report(self, proposal: Proposal) -> str:
        if not (run := proposal.validation):
            return "-"
        unscored = gettext("running") if run.is_running else gettext("not finished")
        text = unscored if run.score is None else f"{run.score:.1f} / 100"
        return format_html('<a class="text-primary-600" href="{}">{}</a>', run.get_absolute_url(), text)

    def has_decline_permission(self, request: HttpRequest, pk: str) -> bool:
        proposal = self.get_object(request, pk)
        return bool(proposal and proposal.is_waiting and self.has_operate_permission(request))

    def has_approve_permission(self, request: HttpRequest, pk: str) -> bool:
        return self.has_decline_permission(request, pk) and request.user.has_perm("harvest.add_repository")

    @action(description=_("Approve"), permissions=["approve"], icon="check", variant=ActionVariant.PRIMARY)
    def approve(self, request: HttpRequest, object_id: str) -> HttpResponse:
        from sp_portal.accounts.proposals import approve

        effect = _("The repository is registered, and its first harvest begins.")
        return self._decide(request, object_id, _("Approve"), effect, ApprovalForm, approve)

    @action(description=_("Decline"), permissions=["decline"], icon="block")
    def decline(self, request: HttpRequest, object_id: str) -> HttpResponse:
        from sp_portal.accounts.proposals import decline

        effect = _("Nothing is harvested. It can be proposed again.")
        return self._decide(request, object_id, _("Decline"), effect, AnswerForm, decline)

    def _decide(
        self, request: HttpRequest, pk: str, verb: StrOrPromise, effect: StrOrPromise, questions: Any, act: Any
    ) -> HttpResponse:
        proposal = get_object_or_404(Proposal, pk=pk)
        form = questions(request.POST if request.method == "POST" else None)
        if form.is_valid():
            try:
                act(proposal, **form.cleaned_data)
            except ValidationError as error:
                messages.error(request, " ".join(error.messages))
            else:
                made_manager = gettext("Made its manager.") if form.cleaned_data.get("as_manager") else ""
                self.log_change(request, proposal, f"{verb}. {made_manager}".strip())
                return redirect(admin_url(proposal))
        context = {"title": f"{verb}: {proposal}", "verb": verb, "effect": effect, "form": form, "opts": self.opts}
        return staff_page(request, "admin/harvest/confirm.html", context | {"back": admin_url(proposal)})

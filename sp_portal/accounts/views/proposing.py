from typing import Any

from allauth.core.ratelimit import consume_or_429
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from sp_portal.accounts.models import Proposal
from sp_portal.accounts.proposals import GuidelineForm, ProposalForm, validate
from sp_portal.accounts.views.access import permitted, posted, require
from sp_portal.accounts.views.managing import report_for


@login_required
def propose(request: Any) -> HttpResponse:
    require(request, "accounts.add_proposal")
    # Before the form, which looks the host up.
    if request.method == "POST" and (refusal := consume_or_429(request, action="propose")):
        return refusal
    form = ProposalForm(posted(request), instance=Proposal(user=request.user))
    return redirect(form.submit()) if form.is_valid() else render(request, "accounts/propose.html", {"form": form})


@permitted("accounts.view_proposal", Proposal)
def proposal(request: HttpRequest, proposal: Proposal) -> HttpResponse:
    last = proposal.validation
    may_validate = proposal.is_waiting and not (last and last.is_running) and not proposal.is_registered
    form = GuidelineForm(posted(request), initial={"profile": last and last.profile})
    if form.is_valid():
        require(request, "quality.add_validation", proposal)
        if may_validate:
            if refusal := consume_or_429(request, action="propose"):
                return refusal
            validate(proposal, form.cleaned_data["profile"])
        return redirect(proposal)
    context = {"proposal": proposal, "form": form if may_validate else None}
    return render(request, "accounts/proposal.html", context | (report_for(request, last) if last else {}))

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from sp_portal.accounts import personal
from sp_portal.accounts.addresses import is_verified
from sp_portal.accounts.forms import DeletionForm, NameForm
from sp_portal.accounts.models import Proposal
from sp_portal.accounts.roles import managed_by, may_choose_password, rank_of
from sp_portal.accounts.views.access import posted


@never_cache
@login_required
def home(request: Any) -> HttpResponse:
    user = request.user
    form = NameForm(posted(request), instance=user)
    if form.is_valid():
        form.save(commit=False).save(update_fields=form.Meta.fields)
        messages.success(request, _("Your name is saved."))
        return redirect("accounts:home")
    context = {
        "form": form,
        "rank": rank_of(user),
        "is_verified": is_verified(user),
        "may_choose_password": may_choose_password(user),
        "is_connected": user.socialaccount_set.exists(),
        "repositories": managed_by(user),
        "communities": user.curated_communities.all(),
        "proposals": Proposal.objects.filter(user=user)[:20],
    }
    return render(request, "accounts/home.html", context)


@never_cache
@login_required
def export(request: Any) -> HttpResponse:
    return JsonResponse(
        personal.data_of(request.user),
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="my-data.json"'},
    )


@never_cache
@login_required
def delete(request: Any) -> HttpResponse:
    form = DeletionForm(posted(request), request.user)
    if not form.is_valid():
        return render(request, "accounts/delete.html", {"form": form})
    personal.forget(request.user)
    auth.logout(request)
    messages.success(request, _("Your account and its data are deleted."))
    return redirect("search:home")

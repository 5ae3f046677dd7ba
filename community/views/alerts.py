"""E-mail and the private feed: setting them up, and stopping them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from community.arrivals import position_now
from community.forms import MailForm
from community.mailing import address_of, can_mail
from community.models import Reader
from community.views.base import personal, posted
from search.views.base import site_url


@personal("GET", "POST")
def alerts(request: HttpRequest, reader: Reader) -> HttpResponse:
    address = address_of(reader)
    is_off = reader.frequency == Reader.Frequency.NEVER
    initial = {"frequency": reader.frequency, "language": get_language() if is_off else reader.language}
    form = MailForm(posted(request), initial=initial) if can_mail() and (address or not is_off) else None
    if form and form.is_valid():
        reader.language = form.cleaned_data["language"]
        reader.save(update_fields=["language"])
        reader.set_frequency(form.cleaned_data["frequency"], position_now())
        messages.success(request, _("Your choice is saved."))
        return redirect("community:alerts")
    context = {
        "reader": reader,
        "form": form,
        "can_mail": can_mail(),
        "address": address,
        "feed": reader.feed_secret and site_url(request) + reverse("community:feed", args=[reader.feed_secret]),
    }
    return render(request, "community/alerts.html", context)


@personal("POST")
def feed_address(request: HttpRequest, reader: Reader) -> HttpResponse:
    if reader.feed_secret:
        messages.success(request, _("The feed's old address no longer works."))
    if "stop" in request.POST:
        Reader.objects.filter(pk=reader.pk).update(feed_secret=None)
    else:
        reader.renew_feed()
    return redirect("community:alerts")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, secret: str) -> HttpResponse:
    """RFC 8058: a mail program posts with no cookie and follows no redirect. A GET may be a link scanner's."""
    reader = get_object_or_404(Reader, mail_secret=secret)
    if request.method == "POST":
        reader.set_frequency(Reader.Frequency.NEVER)
    return render(request, "community/unsubscribe.html", {"is_off": reader.frequency == Reader.Frequency.NEVER})

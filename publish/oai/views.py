from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe
from django.views.decorators.vary import vary_on_headers

from publish.models import Identity
from publish.oai import browser, full_record, lists
from publish.oai.verbs import Provider
from search.views.base import site_url

XML = "text/xml; charset=UTF-8"


@require_http_methods(["GET", "HEAD", "POST"])
@vary_on_headers("Accept", "Sec-Fetch-Dest", "Upgrade-Insecure-Requests")
def oai(request: HttpRequest) -> HttpResponse:
    # Not request.POST, which refuses a form labelled ISO-8859-1: the default of Apache's HttpClient.
    query = QueryDict(request.body) if request.method == "POST" and request.body else request.GET
    for_a_person = browser.is_browser(request)
    provider = Provider(
        site_url(request), Identity.objects.get(), browser.PAGE_SIZE if for_a_person else lists.PAGE_SIZE
    )
    if not for_a_person:
        return HttpResponse(provider.reply(query), XML)
    query = query or QueryDict("verb=Identify")
    return render(request, "publish/oai.html", browser.read_reply(provider.reply(query)))


@require_safe
def record_schema(request: HttpRequest) -> HttpResponse:
    context = {"namespace": full_record.NAMESPACE, "fields": full_record.declarations()}
    return render(request, "publish/record.xsd", context, XML)

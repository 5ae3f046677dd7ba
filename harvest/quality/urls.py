from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.module_loading import import_string


def _staff(name: str) -> Callable[..., HttpResponse]:
    # Imported on first use: every command loads the URLs, and these pages bring the client and all cleaning.
    def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response: HttpResponse = import_string(f"harvest.quality.views.{name}")(request, **arguments)
        return response

    return admin.site.admin_view(view)


app_name = "quality"
urlpatterns = [
    path("", _staff("validations.overview"), name="overview"),
    path("validate/", _staff("validations.start"), name="validate"),
    path("reports/<int:pk>/", _staff("validations.report"), name="report"),
    path("reports/<int:pk>/failures.csv", _staff("validations.download"), name="csv"),
    path("values/", _staff("values.unmapped"), name="values"),
    path("values/map/", _staff("values.save"), name="map"),
    path("values/<int:pk>/undo/", _staff("values.undo"), name="unmap"),
    path("rules/<slug:slug>/", _staff("rules.edit"), name="rules"),
    path("rules/<slug:slug>/restore/", _staff("rules.restore"), name="restore"),
    path("records/", _staff("records.find"), name="records"),
    path("records/<slug:public_id>/", _staff("records.history"), name="record"),
    path("records/<slug:public_id>/<slug:action>/", _staff("records.decide"), name="decide"),
]

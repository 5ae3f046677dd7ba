from collections.abc import Callable

from django.contrib import admin
from django.http import HttpResponse
from django.urls import path

from harvest.lazy import lazy_view


def _staff(name: str) -> Callable[..., HttpResponse]:
    return admin.site.admin_view(lazy_view(f"harvest.quality.views.{name}"))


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

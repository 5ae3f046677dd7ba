from django.urls import path

from harvest.staff import staff_view

VIEWS = "harvest.quality.views"

app_name = "quality"
urlpatterns = [
    path("", staff_view(f"{VIEWS}.validations.overview"), name="overview"),
    path("validate/", staff_view(f"{VIEWS}.validations.start"), name="validate"),
    path("reports/<int:pk>/", staff_view(f"{VIEWS}.validations.report"), name="report"),
    path("reports/<int:pk>/failures.csv", staff_view(f"{VIEWS}.validations.download"), name="csv"),
    path("values/", staff_view(f"{VIEWS}.values.unmapped"), name="values"),
    path("values/map/", staff_view(f"{VIEWS}.values.save"), name="map"),
    path("values/<int:pk>/undo/", staff_view(f"{VIEWS}.values.undo"), name="unmap"),
    path("rules/<slug:slug>/", staff_view(f"{VIEWS}.rules.edit"), name="rules"),
    path("rules/<slug:slug>/restore/", staff_view(f"{VIEWS}.rules.restore"), name="restore"),
    path("records/", staff_view(f"{VIEWS}.records.find"), name="records"),
    path("records/<slug:public_id>/", staff_view(f"{VIEWS}.records.history"), name="record"),
    path("records/<slug:public_id>/<slug:action>/", staff_view(f"{VIEWS}.records.decide"), name="decide"),
]

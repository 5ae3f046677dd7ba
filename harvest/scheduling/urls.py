from django.urls import path

from harvest.staff import staff_view

VIEWS = "harvest.scheduling.dashboard"

app_name = "dashboard"
urlpatterns = [
    path("", staff_view(f"{VIEWS}.overview.show"), name="overview"),
    path("intervals/", staff_view(f"{VIEWS}.intervals.show"), name="intervals"),
    path("repositories/<slug:slug>/", staff_view(f"{VIEWS}.repository.show"), name="repository"),
    path("what-if/", staff_view(f"{VIEWS}.what_if.show"), name="what-if"),
    path("what-if/adopt/", staff_view(f"{VIEWS}.what_if.adopt"), name="adopt"),
]

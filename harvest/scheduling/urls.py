from django.contrib import admin
from django.urls import path

from harvest.scheduling.dashboard import intervals, overview, repository, what_if

staff_only = admin.site.admin_view

app_name = "dashboard"
urlpatterns = [
    path("", staff_only(overview.show), name="overview"),
    path("intervals/", staff_only(intervals.show), name="intervals"),
    path("repositories/<slug:slug>/", staff_only(repository.show), name="repository"),
    path("what-if/", staff_only(what_if.show), name="what-if"),
    path("what-if/adopt/", staff_only(what_if.adopt), name="adopt"),
]

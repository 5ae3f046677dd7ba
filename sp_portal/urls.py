from django.contrib import admin
from django.urls import include, path

from sp_portal.views import health

admin.autodiscover()

urlpatterns = [
    path("healthz", health),
    path("quality/", include("harvest.quality.urls")),
    path("admin/", admin.site.urls),
    path("dashboard/", include("harvest.scheduling.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include("sp_portal.accounts.urls")),
    path("", include("sp_portal.operations.urls")),
    path("", include("community.urls")),
    path("", include("publish.urls")),
    path("", include("search.urls")),
]

from django.urls import path

from sp_portal.operations import views

urlpatterns = [path("readyz", views.readiness), path("metrics", views.metrics)]

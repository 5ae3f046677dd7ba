from django.contrib import admin
from django_q.models import Failure, OrmQ, Schedule, Success

import django_q.admin  # noqa: F401  isort: skip (it must register before we can unregister)

# A Schedule can call any Python function, and our own tables tell more about jobs.
admin.site.unregister([model for model in (Failure, OrmQ, Schedule, Success) if admin.site.is_registered(model)])

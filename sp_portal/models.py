from django.db import models


class Host(models.Model):
    """A running `serve`, and what it must have in common with the others; see `sp_portal.hosts`."""

    id = models.UUIDField(primary_key=True)
    name = models.TextField()
    folder = models.CharField(max_length=32)
    version = models.CharField(max_length=100)
    key = models.CharField(max_length=32)  # derived from the secret key, which it does not betray
    index = models.CharField(max_length=100, blank=True)  # its name in OpenSearch
    cluster = models.CharField(max_length=100, blank=True)  # empty also if OpenSearch has not answered yet
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

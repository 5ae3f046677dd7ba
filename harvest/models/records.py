"""Records, their originals and the change log. Only `harvest.records.write_records` changes a record."""

from functools import cached_property
from hashlib import blake2b

from django.db import connection, models
from django.utils.translation import gettext_lazy as _

from harvest.compression import decompress
from harvest.metadata.description import Description
from harvest.models.repositories import Repository, Store


class RecordQuerySet(models.QuerySet["Record"]):
    def live(self) -> "RecordQuerySet":
        """The only records whose content may be shown to the public."""
        return self.filter(status=Record.Status.LIVE)


class Record(models.Model):
    class Status(models.TextChoices):
        LIVE = "live", _("live")
        DELETED = "deleted", _("deleted")
        DROPPED = "dropped", _("dropped by a rule")
        DOWN = "down", _("taken down")
        ERASED = "erased", _("taken down and erased")
        UNLISTED = "unlisted", _("not in the primary store")

    # The number of its first change, so ids rise in the order of arrival.
    id = models.BigAutoField(primary_key=True)
    public_id = models.CharField(_("id"), max_length=80)
    repository = models.ForeignKey(Repository, models.PROTECT, related_name="records", db_index=False)
    oai_identifier = models.TextField(_("OAI identifier"))
    status = models.CharField(_("status"), max_length=10, choices=Status)
    # A record that was never live needs no tombstone.
    was_live = models.BooleanField(default=False)
    source_datestamp = models.CharField(_("source datestamp"), max_length=40, blank=True)
    collected_at = models.DateTimeField(_("collected"))
    # Our own datestamp, and the number of the change that set it. Both rise together.
    changed_at = models.DateTimeField(_("changed"))
    last_change = models.BigIntegerField()
    # An encoded Description. Empty unless the record is live, so no output can leak a withdrawn one.
    encoded = models.BinaryField()

    objects = RecordQuerySet.as_manager()

    # Set by whoever loads records together with their works.
    copies: list["Record"]
    work_name: str | None

    class Meta:
        verbose_name = _("record")
        verbose_name_plural = _("records")
        constraints = [models.UniqueConstraint(fields=["public_id"], name="unique_public_id")]
        indexes = [
            models.Index(fields=["last_change"], name="record_by_change"),
            models.Index(fields=["repository", "last_change"], name="record_by_repository"),
            models.Index(fields=["repository", "id"], name="record_in_repository"),
            models.Index(
                fields=["repository"], condition=models.Q(was_live=True) & ~models.Q(status="live"), name="tombstones"
            ),
        ]

    def __str__(self) -> str:
        return self.oai_identifier

    @staticmethod
    def public_id_for(slug: str, oai_identifier: str) -> str:
        # The slug in front keeps one repository's entries together in the database's index.
        return f"{slug}-{blake2b(oai_identifier.encode(), digest_size=10).hexdigest()}"

    @cached_property
    def description(self) -> Description:
        return Description.decode(self.encoded) if self.encoded else Description()


class Original(models.Model):
    """A record in one store, as harvested. It is kept after a deletion, which can thus be undone."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="originals", db_index=False)
    store = models.ForeignKey(Store, models.CASCADE, related_name="originals")
    is_deleted = models.BooleanField(default=False)
    digest = models.BigIntegerField()
    # Of the datestamp, sets and about parts, which may change while the metadata does not.
    header_digest = models.BigIntegerField()
    datestamp = models.CharField(max_length=40, blank=True)
    sets = models.TextField(blank=True)  # setSpecs, one a line
    about = models.TextField(blank=True)  # the <about> elements, as XML
    compressed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record", "store"], name="one_original_a_store")]

    def __str__(self) -> str:
        return f"{self.record} ({self.store})"

    @property
    def xml(self) -> bytes:
        """The metadata's root element: self-contained UTF-8 with no XML declaration."""
        return decompress(self.compressed)


class Change(models.Model):
    """The change log. Entries are numbered in commit order, and their times never fall."""

    class Kind(models.TextChoices):
        ADDED = "added", _("added")
        UPDATED = "updated", _("updated")
        REMOVED = "removed", _("removed")
        RESTORED = "restored", _("restored")
        HIDDEN = "hidden", _("changed while not public")

    class Cause(models.TextChoices):
        HARVEST = "harvest", _("harvested")
        OTHER_FORMAT = "format", _("changed in another format")
        ANNOUNCED = "announced", _("deleted by the repository")
        MISSING = "missing", _("no longer in the repository")
        UNDO = "undo", _("removal undone")
        RETIREMENT = "retirement", _("repository retired")
        CLEANING = "cleaning", _("cleaned again")
        TAKE_DOWN = "take-down", _("taken down")
        PUT_BACK = "put-back", _("put back")
        COLLECTION = "collection", _("joined or left a collection")
        WORK = "work", _("split from or joined to a work")
        FULL_TEXT = "full-text", _("full text added or removed")
        RESTORE = "restore", _("restored from a backup")

    id = models.BigAutoField(primary_key=True)
    record = models.ForeignKey(Record, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=10, choices=Kind)
    cause = models.CharField(max_length=10, choices=Cause)
    note = models.TextField(blank=True)
    at = models.DateTimeField()
    # Not enforced, so that old jobs can be pruned without rewriting the log.
    job = models.ForeignKey("Job", models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+")

    class Meta:
        indexes = [
            # Records that became public after their first change, such as one first listed as deleted.
            models.Index(
                fields=["id"], condition=models.Q(kind="added") & ~models.Q(id=models.F("record")), name="late_arrivals"
            )
        ]

    def __str__(self) -> str:
        return f"{self.id}: {self.kind}"


class LogHead(models.Model):
    """One row: the newest change. Writers lock it, which on PostgreSQL gives what a sequence does not."""

    number = models.BigIntegerField(default=0)
    at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return str(self.number)

    @classmethod
    def current(cls) -> int:
        with connection.cursor() as cursor:  # raw, as followers ask all the time
            cursor.execute("SELECT COALESCE(MAX(number), 0) FROM harvest_loghead")
            return int(cursor.fetchone()[0])

    @classmethod
    def lock(cls) -> None:
        """Keeps every other writer of records waiting until this transaction ends."""
        if connection.features.has_select_for_update:  # on SQLite the transaction itself is the lock
            cls.locked()

    @classmethod
    def locked(cls) -> "LogHead":
        locking = " FOR UPDATE" if connection.features.has_select_for_update else ""
        # Raw, as this runs for every page harvested.
        for head in cls.objects.raw(f"SELECT id, number, at FROM harvest_loghead{locking}"):
            return head
        return cls.objects.select_for_update().get_or_create(pk=1)[0]


class LogPosition(models.Model):
    """How far one follower of the change log, such as the indexer, has got."""

    follower = models.CharField(max_length=100, primary_key=True)
    number = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return self.follower

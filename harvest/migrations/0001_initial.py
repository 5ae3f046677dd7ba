import datetime
import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import harvest.jobs.kinds
import harvest.models.notices


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=harvest.jobs.kinds.kind_choices, max_length=30, verbose_name="kind")),
                ("arguments", models.JSONField(blank=True, default=dict)),
                ("is_scheduled", models.BooleanField(default=False, verbose_name="scheduled")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("assigned", "assigned"),
                            ("ongoing", "ongoing"),
                            ("done", "done"),
                            ("failed", "failed"),
                        ],
                        default="assigned",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("complete", "complete"),
                            ("partial", "partial"),
                            ("held", "removal held"),
                            ("incomplete", "incomplete"),
                            ("cancelled", "cancelled"),
                        ],
                        max_length=10,
                        verbose_name="outcome",
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created")),
                ("not_before", models.DateTimeField(default=django.utils.timezone.now, verbose_name="not before")),
                ("started_at", models.DateTimeField(blank=True, null=True, verbose_name="started")),
                ("finished_at", models.DateTimeField(blank=True, null=True, verbose_name="finished")),
                ("seconds", models.FloatField(default=0, verbose_name="seconds at work")),
                ("slices", models.PositiveIntegerField(default=0, verbose_name="slices")),
                ("endpoint", models.CharField(blank=True, max_length=300)),
                ("checkpoint", models.JSONField(blank=True, default=dict)),
                ("expected", models.PositiveBigIntegerField(blank=True, null=True, verbose_name="expected")),
                ("received", models.PositiveBigIntegerField(default=0, verbose_name="received")),
                ("added", models.PositiveBigIntegerField(default=0, verbose_name="added")),
                ("updated", models.PositiveBigIntegerField(default=0, verbose_name="updated")),
                ("deleted", models.PositiveBigIntegerField(default=0, verbose_name="deleted")),
                ("requests", models.PositiveBigIntegerField(default=0, verbose_name="requests")),
                ("repairs", models.JSONField(blank=True, default=dict, verbose_name="repairs")),
                ("problem", models.TextField(blank=True, verbose_name="problem")),
                ("advice", models.TextField(blank=True, verbose_name="what to do")),
                ("request", models.TextField(blank=True, verbose_name="request")),
                ("reply", models.TextField(blank=True, verbose_name="reply")),
            ],
            options={
                "verbose_name": "job",
                "verbose_name_plural": "jobs",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="LogHead",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField(default=0)),
                ("at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="LogPosition",
            fields=[
                ("follower", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("number", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("public_id", models.CharField(max_length=80, verbose_name="id")),
                ("oai_identifier", models.TextField(verbose_name="OAI identifier")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("live", "live"),
                            ("deleted", "deleted"),
                            ("dropped", "dropped by a rule"),
                            ("down", "taken down"),
                            ("erased", "taken down and erased"),
                            ("unlisted", "not in the primary store"),
                        ],
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("was_live", models.BooleanField(default=False)),
                ("source_datestamp", models.CharField(blank=True, max_length=40, verbose_name="source datestamp")),
                ("collected_at", models.DateTimeField(verbose_name="collected")),
                ("changed_at", models.DateTimeField(verbose_name="changed")),
                ("last_change", models.BigIntegerField()),
                ("encoded", models.BinaryField()),
            ],
            options={
                "verbose_name": "record",
                "verbose_name_plural": "records",
            },
        ),
        migrations.CreateModel(
            name="Repository",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "slug",
                    models.SlugField(
                        help_text="Part of every record's address, so it never changes.",
                        unique=True,
                        verbose_name="slug",
                    ),
                ),
                ("name", models.CharField(max_length=300, verbose_name="name")),
                ("base_url", models.CharField(max_length=1000, verbose_name="base URL")),
                ("sets", models.JSONField(blank=True, default=list, verbose_name="sets")),
                (
                    "status",
                    models.CharField(
                        choices=[("active", "active"), ("paused", "paused"), ("retired", "retired")],
                        default="active",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("is_sample", models.BooleanField(default=False, editable=False, verbose_name="generated sample")),
                (
                    "registered_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="registered"),
                ),
                ("admin_email", models.CharField(blank=True, max_length=300, verbose_name="contact")),
                ("granularity", models.CharField(default="YYYY-MM-DD", max_length=20, verbose_name="granularity")),
                ("deleted_record", models.CharField(blank=True, max_length=20, verbose_name="deletions announced")),
                ("offered_formats", models.JSONField(default=dict, editable=False, verbose_name="formats offered")),
                ("offered_sets", models.JSONField(default=dict, editable=False, verbose_name="sets offered")),
                (
                    "declared_update_period",
                    models.DurationField(editable=False, null=True, verbose_name="declared update period"),
                ),
                (
                    "update_period",
                    models.DurationField(
                        blank=True,
                        help_text="How often it changes, such as 6h or 2d. Leave empty to have it learned.",
                        null=True,
                        verbose_name="update period",
                    ),
                ),
                (
                    "overlap",
                    models.DurationField(
                        default=datetime.timedelta(days=1),
                        help_text="Each harvest asks again for this much of the past, to catch records that appear late.",
                        verbose_name="overlap",
                    ),
                ),
                (
                    "request_pause",
                    models.FloatField(
                        default=0,
                        help_text="In seconds.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(60),
                        ],
                        verbose_name="pause between requests",
                    ),
                ),
                (
                    "start_time",
                    models.TimeField(
                        blank=True,
                        help_text="Scheduled harvests wait for this time of day.",
                        null=True,
                        verbose_name="start time",
                    ),
                ),
                (
                    "quiet_from",
                    models.TimeField(
                        blank=True,
                        help_text="Scheduled harvests rest during quiet hours.",
                        null=True,
                        verbose_name="quiet from",
                    ),
                ),
                ("quiet_until", models.TimeField(blank=True, null=True, verbose_name="quiet until")),
                (
                    "verify_tls",
                    models.BooleanField(
                        default=True,
                        help_text="Without this, anyone between us and the repository can alter its records.",
                        verbose_name="verify the TLS certificate",
                    ),
                ),
                (
                    "is_private",
                    models.BooleanField(default=False, editable=False, verbose_name="registered at a private address"),
                ),
                ("quirks", models.JSONField(default=list, editable=False, verbose_name="quirks")),
                ("record_count", models.PositiveBigIntegerField(default=0, editable=False, verbose_name="records")),
                ("harvested_at", models.DateTimeField(editable=False, null=True, verbose_name="last complete harvest")),
                ("swept_at", models.DateTimeField(editable=False, null=True, verbose_name="last sweep")),
                ("sweep_due_at", models.DateTimeField(editable=False, null=True, verbose_name="next sweep")),
                ("failures", models.PositiveIntegerField(default=0, editable=False, verbose_name="failures in a row")),
                ("retry_at", models.DateTimeField(editable=False, null=True, verbose_name="next try")),
            ],
            options={
                "verbose_name": "repository",
                "verbose_name_plural": "repositories",
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "role",
                    models.CharField(
                        choices=[("runner", "job runner"), ("indexer", "indexer")], max_length=10, verbose_name="role"
                    ),
                ),
                ("host", models.CharField(max_length=255, verbose_name="host")),
                ("pid", models.PositiveIntegerField(verbose_name="process")),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="started")),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="last heartbeat")),
            ],
            options={
                "verbose_name": "worker",
                "verbose_name_plural": "workers",
                "ordering": ["role", "started_at"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("added", "added"),
                            ("updated", "updated"),
                            ("removed", "removed"),
                            ("restored", "restored"),
                            ("hidden", "changed while not public"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("harvest", "harvested"),
                            ("format", "changed in another format"),
                            ("announced", "deleted by the repository"),
                            ("missing", "no longer in the repository"),
                            ("undo", "removal undone"),
                            ("retirement", "repository retired"),
                            ("cleaning", "cleaned again"),
                            ("take-down", "taken down"),
                            ("put-back", "put back"),
                            ("collection", "joined or left a collection"),
                            ("work", "split from or joined to a work"),
                            ("full-text", "full text added or removed"),
                            ("restore", "restored from a backup"),
                        ],
                        max_length=10,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("at", models.DateTimeField()),
                (
                    "job",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="harvest.job",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="harvest.record"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="record",
            name="repository",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="records",
                to="harvest.repository",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="repository",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="harvest.repository",
                verbose_name="repository",
            ),
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("repository.added", "repository added"),
                            ("repository.failing", "repository failing"),
                            ("repository.recovered", "repository recovered"),
                            ("removal.held", "removal held"),
                            ("job.done", "job done"),
                        ],
                        max_length=30,
                        verbose_name="kind",
                    ),
                ),
                ("text", models.TextField(verbose_name="text")),
                ("path", models.CharField(max_length=200)),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="time")),
                ("is_open", models.BooleanField(default=False, verbose_name="open incident")),
                (
                    "repository",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="harvest.repository",
                        verbose_name="repository",
                    ),
                ),
            ],
            options={
                "verbose_name": "event",
                "verbose_name_plural": "events",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Store",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prefix", models.CharField(max_length=100, verbose_name="metadata prefix")),
                ("namespace", models.CharField(blank=True, max_length=500, verbose_name="namespace")),
                ("schema", models.CharField(blank=True, max_length=500, verbose_name="schema")),
                ("is_primary", models.BooleanField(default=False, verbose_name="primary")),
                ("watermarks", models.JSONField(default=dict, editable=False)),
                ("checkpoint", models.JSONField(editable=False, null=True)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="stores", to="harvest.repository"
                    ),
                ),
            ],
            options={
                "verbose_name": "store",
                "verbose_name_plural": "stores",
                "ordering": ["-is_primary", "prefix"],
            },
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("listing", models.PositiveIntegerField()),
                ("serial", models.PositiveIntegerField()),
                ("packed", models.BinaryField()),
                ("deleted", models.TextField(blank=True)),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sightings", to="harvest.store"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Retry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("public_id", models.CharField(max_length=80)),
                ("oai_identifier", models.TextField(verbose_name="OAI identifier")),
                ("problem", models.TextField(verbose_name="problem")),
                ("tried_at", models.DateTimeField(verbose_name="last tried")),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="retries",
                        to="harvest.store",
                        verbose_name="store",
                    ),
                ),
            ],
            options={
                "verbose_name": "record to retry",
                "verbose_name_plural": "records to retry",
            },
        ),
        migrations.CreateModel(
            name="Removal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("held", "held"),
                            ("approved", "approved, being checked"),
                            ("applied", "applied"),
                            ("rejected", "rejected"),
                            ("undone", "undone"),
                            ("lapsed", "the records came back"),
                        ],
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("size", models.PositiveBigIntegerField(default=0, verbose_name="records")),
                ("reason", models.TextField(blank=True, verbose_name="why it was held")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="found")),
                ("decided_at", models.DateTimeField(blank=True, null=True, verbose_name="decided")),
                (
                    "decided_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="decided by",
                    ),
                ),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="removals",
                        to="harvest.store",
                        verbose_name="store",
                    ),
                ),
            ],
            options={
                "verbose_name": "removal",
                "verbose_name_plural": "removals",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_deleted", models.BooleanField(default=False)),
                ("digest", models.BigIntegerField()),
                ("header_digest", models.BigIntegerField()),
                ("datestamp", models.CharField(blank=True, max_length=40)),
                ("sets", models.TextField(blank=True)),
                ("about", models.TextField(blank=True)),
                ("compressed", models.BinaryField()),
                (
                    "record",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="originals",
                        to="harvest.record",
                    ),
                ),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="originals", to="harvest.store"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail address")),
                ("webhook", models.CharField(blank=True, max_length=1000, verbose_name="webhook URL")),
                ("is_private", models.BooleanField(default=False, editable=False)),
                (
                    "secret",
                    models.CharField(
                        default=harvest.models.notices.new_secret, max_length=100, verbose_name="signing secret"
                    ),
                ),
                ("kinds", models.JSONField(default=harvest.models.notices.usual_kinds, verbose_name="events")),
                (
                    "repository",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave empty for all.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="harvest.repository",
                        verbose_name="repository",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="user",
                    ),
                ),
            ],
            options={
                "verbose_name": "subscription",
                "verbose_name_plural": "subscriptions",
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("attempts", models.PositiveIntegerField(default=0, verbose_name="attempts")),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, null=True, verbose_name="next try"
                    ),
                ),
                ("sent_at", models.DateTimeField(null=True, verbose_name="sent")),
                ("problem", models.TextField(blank=True, verbose_name="problem")),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="harvest.event"
                    ),
                ),
                (
                    "subscription",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="harvest.subscription",
                        verbose_name="subscription",
                    ),
                ),
            ],
            options={
                "verbose_name": "delivery",
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.AddField(
            model_name="job",
            name="worker",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="jobs",
                to="harvest.worker",
                verbose_name="worker",
            ),
        ),
        migrations.CreateModel(
            name="Absence",
            fields=[
                (
                    "original",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="absence",
                        serialize=False,
                        to="harvest.original",
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("harvest", "harvested"),
                            ("format", "changed in another format"),
                            ("announced", "deleted by the repository"),
                            ("missing", "no longer in the repository"),
                            ("undo", "removal undone"),
                            ("retirement", "repository retired"),
                            ("cleaning", "cleaned again"),
                            ("take-down", "taken down"),
                            ("put-back", "put back"),
                            ("collection", "joined or left a collection"),
                            ("work", "split from or joined to a work"),
                            ("full-text", "full text added or removed"),
                            ("restore", "restored from a backup"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "removal",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="absences",
                        to="harvest.removal",
                    ),
                ),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="absences", to="harvest.store"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["last_change"], name="record_by_change"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["repository", "last_change"], name="record_by_repository"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["repository", "id"], name="record_in_repository"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                condition=models.Q(("was_live", True), models.Q(("status", "live"), _negated=True)),
                fields=["repository"],
                name="tombstones",
            ),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=models.UniqueConstraint(fields=("public_id",), name="unique_public_id"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_open", True)), fields=("repository", "kind"), name="one_incident_of_a_kind"
            ),
        ),
        migrations.AddConstraint(
            model_name="store",
            constraint=models.UniqueConstraint(fields=("repository", "prefix"), name="one_store_a_format"),
        ),
        migrations.AddConstraint(
            model_name="store",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_primary", True)), fields=("repository",), name="one_primary_store"
            ),
        ),
        migrations.AddConstraint(
            model_name="retry",
            constraint=models.UniqueConstraint(fields=("store", "public_id"), name="one_retry_a_record"),
        ),
        migrations.AddConstraint(
            model_name="original",
            constraint=models.UniqueConstraint(fields=("record", "store"), name="one_original_a_store"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "not_before"], name="job_by_status"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["finished_at"], name="job_by_end"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "ongoing")), fields=("repository",), name="one_job_a_repository"
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "ongoing"), models.Q(("endpoint", ""), _negated=True)),
                fields=("endpoint",),
                name="one_job_an_endpoint",
            ),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                condition=models.Q(("kind", "added"), models.Q(("id", models.F("record")), _negated=True)),
                fields=["id"],
                name="late_arrivals",
            ),
        ),
    ]

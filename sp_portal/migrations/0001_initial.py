from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Host",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("folder", models.CharField(max_length=32)),
                ("version", models.CharField(max_length=100)),
                ("key", models.CharField(max_length=32)),
                ("index", models.CharField(blank=True, max_length=100)),
                ("cluster", models.CharField(blank=True, max_length=100)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
    ]

"""What this app holds about one person, for them to take away."""

from typing import Any

from community.models import Interest, Reader, SavedRecord


def data_of(user: Any) -> dict[str, Any]:
    interests = Interest.objects.filter(reader=user.pk)
    saved = SavedRecord.objects.filter(reader=user.pk).values_list("record__public_id", "saved_at")
    joined = interests.exclude(community=None).values_list("community__slug", "is_mailed", "created_at")
    return {
        "alerts": Reader.objects.filter(user=user).values("frequency", "language", "problem").first(),
        "interests": list(
            interests.filter(community=None).values("name", "parameters", "words", "is_mailed", "created_at")
        ),
        "communities": [dict(zip(("community", "is_mailed", "joined_at"), row, strict=True)) for row in joined],
        "curated_communities": list(user.curated_communities.values_list("slug", flat=True)),
        "saved_records": [{"id": public_id, "saved_at": saved_at} for public_id, saved_at in saved],
    }

"""The fields of a description that are published."""

from msgspec import structs

from harvest.metadata.description import Description

STAFF_ONLY = {"unmapped"}
PUBLIC_FIELDS = [field for field in structs.fields(Description) if field.name not in STAFF_ONLY]

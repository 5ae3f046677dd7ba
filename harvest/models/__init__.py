from harvest.models.jobs import Job, Worker
from harvest.models.notices import Delivery, Event, Subscription
from harvest.models.pending import Retry, Sighting
from harvest.models.records import Change, LogHead, LogPosition, Original, Record
from harvest.models.removals import Absence, Removal
from harvest.models.repositories import Repository, Store

__all__ = [
    "Absence",
    "Change",
    "Delivery",
    "Event",
    "Job",
    "LogHead",
    "LogPosition",
    "Original",
    "Record",
    "Removal",
    "Repository",
    "Retry",
    "Sighting",
    "Store",
    "Subscription",
    "Worker",
]

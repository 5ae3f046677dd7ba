from harvest.models.jobs import Job, Worker
from harvest.models.records import Change, LogHead, LogPosition, Original, Record
from harvest.models.repositories import Repository, Store

__all__ = ["Change", "Job", "LogHead", "LogPosition", "Original", "Record", "Repository", "Store", "Worker"]

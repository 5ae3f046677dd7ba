"""Counts only: nothing here tells one reader from another. A repository is known by its id alone."""

from django.db import models


class Tally(models.Model):
    """Visits that a web process has written and no window has collected yet."""

    repository_id = models.BigIntegerField()
    at = models.DateTimeField()
    count = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.repository_id} at {self.at}: {self.count}"


class Receipt(models.Model):
    """A web process's last write of tallies. It tells whether a commit that was never answered has taken place."""

    writer = models.BigIntegerField(primary_key=True)
    batch = models.BigIntegerField()
    day = models.DateField()

    def __str__(self) -> str:
        return f"{self.writer}: {self.batch}"


class Usage(models.Model):
    """A repository's visits on one day (UTC). Old days are rolled up into the first of their month."""

    repository_id = models.BigIntegerField()
    day = models.DateField(db_index=True)
    count = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository_id", "day"], name="one_usage_a_day")]

    def __str__(self) -> str:
        return f"{self.repository_id} on {self.day}: {self.count}"


class Round(models.Model):
    """One row. Its number rises with each window, which tells web processes to forget their clients."""

    number = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.number)


class Spending(models.Model):
    """How much of an allowance the clients in one slot have used. Only a portal on several hosts keeps it here."""

    purpose = models.CharField(max_length=10)
    round = models.BigIntegerField()
    slot = models.BigIntegerField()
    count = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["purpose", "round", "slot"], name="one_spending_a_slot")]

    def __str__(self) -> str:
        return f"{self.purpose} {self.slot}: {self.count}"

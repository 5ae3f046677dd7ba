from django.dispatch import Signal

# With `job`, inside the transaction that marks it done or failed.
job_finished = Signal()

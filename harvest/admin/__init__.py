from harvest.admin import jobs, notices, removals, repositories  # noqa: F401 (importing registers them)

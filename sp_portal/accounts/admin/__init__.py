from sp_portal.accounts.admin import log, login, proposals, users  # noqa: F401 (importing registers them)

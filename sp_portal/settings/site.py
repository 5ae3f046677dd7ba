"""What an operator sets about the portal itself."""

from pathlib import Path

from sp_portal import __version__
from sp_portal.home import open_home
from sp_portal.settings.environment import env

VERSION = __version__
HOME = open_home()
# A wheel keeps templates and static files inside this package; a checkout keeps them beside it.
_package = Path(__file__).resolve().parents[1]
ASSETS = _package if (_package / "templates").is_dir() else _package.parent

SITE_NAME = env.str("SP_PORTAL_NAME", "SP Portal")
SITE_LOGO = env.str("SP_PORTAL_LOGO", "")
SITE_COLOUR = env.str("SP_PORTAL_COLOUR", "#14577a")
SITE_URL = env.str("SP_PORTAL_URL", "").rstrip("/")
CONTACT_EMAIL = env.str("SP_PORTAL_CONTACT", "")
IS_DEMO = env.bool("SP_PORTAL_DEMO", False)
RETRY_SECONDS = env.float("SP_PORTAL_RETRY_SECONDS", 5.0)
VISITS_PER_CLIENT = env.int("SP_PORTAL_VISITS_PER_CLIENT", 50)
# `serve` speaks plain HTTP, so https means a proxy.
PROXIES = env.int("SP_PORTAL_PROXIES", 1 if SITE_URL.startswith("https:") else 0)
API_RATE = env.int("SP_PORTAL_API_RATE", 3000)
API_TOKEN_RATE = env.int("SP_PORTAL_API_TOKEN_RATE", 30000)
DUMPS_AT_ONCE = env.int("SP_PORTAL_DUMPS_AT_ONCE", 2)

MAIL_IS_SET = bool(env.str("EMAIL_URL", ""))
if MAIL_IS_SET:
    vars().update(env.mail("EMAIL_URL"))
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = CONTACT_EMAIL or "sp-portal@localhost"

import atexit
import os
import shutil
import tempfile

# Never the developer's own installation. DATABASE_URL is honoured: Django tests in a database of its own.
for name in [name for name in os.environ if name.startswith("SP_PORTAL_") or name == "EMAIL_URL"]:
    del os.environ[name]
os.environ["SP_PORTAL_HOME"] = tempfile.mkdtemp(prefix="sp-portal-tests-")
os.environ["SP_PORTAL_RETRY_SECONDS"] = "0.005"
atexit.register(shutil.rmtree, os.environ["SP_PORTAL_HOME"], ignore_errors=True)

from sp_portal.settings import *  # noqa: E402, F403
from sp_portal.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, as in production: threads and other processes open it too.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True

from typing import Any

from django.conf import settings
from django.http import HttpRequest


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "portal": {
            "name": settings.SITE_NAME,
            "logo": settings.SITE_LOGO,
            "colour": settings.SITE_COLOUR,
            "contact": settings.CONTACT_EMAIL,
            "is_demo": settings.IS_DEMO,
            "has_mail": settings.MAIL_IS_SET,
            "signup": settings.SIGNUP,
            "institution": settings.INSTITUTION,
        }
    }

"""Which content security policy a reply gets. The one for public pages is in the settings."""

from csp.constants import HEADER
from csp.middleware import CSPMiddleware, PolicyParts
from django.http import HttpRequest, HttpResponseBase

USES_THEME = "operations.uses_theme"
# Unfold evaluates Alpine's expressions, writes its colours into the page, and has icons in its style sheet.
FOR_THE_THEME = {"script-src": ["'unsafe-eval'"], "style-src": ["'unsafe-inline'"], "img-src": ["data:"]}
# Harvested XML may hold XHTML, which a browser would run. Its own XML viewer needs the styles and the icons.
FOR_DATA = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; frame-ancestors 'none'"
# Browsers apply form-action to redirects too, and an identity provider may redirect anywhere.
SIGN_IN_ROUTES = ("account_login", "account_signup", "account_reauthenticate", "socialaccount_", "openid_connect_")


class PolicyMiddleware(CSPMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if response.get("Content-Type", "").startswith("text/html"):
            return super().process_response(request, response)
        if response.status_code != 304:  # its headers would replace those of the cached page
            response.setdefault(HEADER, FOR_DATA)
        return response

    def get_policy_parts(
        self, request: HttpRequest, response: HttpResponseBase, report_only: bool = False
    ) -> PolicyParts:
        parts = super().get_policy_parts(request, response, report_only)
        if request.META.get(USES_THEME):
            parts.update = FOR_THE_THEME | (parts.update or {})
        if request.resolver_match and (request.resolver_match.url_name or "").startswith(SIGN_IN_ROUTES):
            parts.replace = {"form-action": None} | (parts.replace or {})
        return parts

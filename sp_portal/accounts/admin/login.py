from typing import Any

from allauth.account.adapter import get_adapter
from django.contrib import admin
from unfold.forms import AuthenticationForm


class ThrottledLoginForm(AuthenticationForm):
    """The admin's own door counts failures together with the portal's."""

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            self.user_cache = get_adapter(self.request).authenticate(self.request, **self.cleaned_data)
            if self.user_cache is None:
                raise self.get_invalid_login_error()
            self.confirm_login_allowed(self.user_cache)
        return self.cleaned_data


admin.site.login_form = ThrottledLoginForm

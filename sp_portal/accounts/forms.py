"""The forms of one's own account."""

from typing import Any

from allauth.account import forms as allauth
from allauth.account.adapter import get_adapter
from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from sp_portal.accounts.addresses import drop_pending_changes, owner_of
from sp_portal.accounts.roles import may_choose_password


class LoginForm(allauth.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = _("E-mail address or user name")
        self.fields["password"].help_text = ""  # the page has the link, if there is a mail server
        self.fields["remember"].label = _("Stay signed in")


class SignupForm(allauth.SignupForm):
    def validate_unique_email(self, value: str) -> str:
        drop_pending_changes(value)
        return super().validate_unique_email(value)


class ResetPasswordForm(allauth.ResetPasswordForm):
    def clean_email(self) -> str:
        """An unverified address may be a stranger's or a help desk's, so it opens only a reader's unused account."""
        email = super().clean_email()
        owner = owner_of(email)
        self.users: list[User] = [
            user
            for user in self.users
            if may_choose_password(user) and (user == owner or not (user.last_login or user.is_staff))
        ]
        return email


class NameForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ("first_name", "last_name")


class DeletionForm(forms.Form):
    password = forms.CharField(
        label=_("Your password"), strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )
    is_sure = forms.BooleanField(label=_("I understand that this cannot be undone"))

    def __init__(self, data: Any, user: Any) -> None:
        super().__init__(data)
        self.user = user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> str:
        if not get_adapter().reauthenticate(self.user, self.cleaned_data["password"]):
            raise ValidationError(gettext("This is not your password."))
        return self.cleaned_data["password"]

    def clean(self) -> dict[str, Any]:
        others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=self.user.pk)
        if self.user.is_superuser and not others.exists():
            raise ValidationError(gettext("You are the only admin. Make someone else an admin first."))
        return self.cleaned_data

from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import forms as theme
from unfold.admin import ModelAdmin, TabularInline
from unfold.decorators import display
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldBooleanSwitchWidget

from community.models import Community
from harvest.audit import rename_signer
from sp_portal.accounts import addresses
from sp_portal.accounts.models import Manager, Operator
from sp_portal.accounts.personal import forget
from sp_portal.accounts.roles import Rank, appoint, rank_of

import allauth.account.admin  # isort: skip (they must register before we can unregister)
import allauth.socialaccount.admin  # noqa: F401  isort: skip

# The provider comes from the settings, and a user's page holds the address.
admin.site.unregister([Group, User, EmailAddress, SocialAccount, SocialApp, SocialToken])


class RoleFields(forms.ModelForm[User]):
    is_self = False
    rank = forms.ChoiceField(label=_("Role"), choices=Rank, initial=Rank.READER, widget=UnfoldAdminSelectWidget)
    is_verified = forms.BooleanField(
        label=_("The address is verified"),
        required=False,
        widget=UnfoldBooleanSwitchWidget,
        help_text=_("Whoever holds a verified address can enter the account, by a reset or through the institution."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial.update(rank=rank_of(self.instance).value, is_verified=addresses.is_verified(self.instance))

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        others = addresses.claimants_of(email).exclude(pk=self.instance.pk)
        if email and {"email", "is_verified"} & set(self.changed_data) and (other := others.first()):
            raise ValidationError(gettext("The account “%s” has this address.") % other)
        return email

    def clean(self) -> dict[str, Any]:
        values = super().clean() or self.cleaned_data
        if self.is_self and {"rank", "is_active"} & set(self.changed_data):
            raise ValidationError(gettext("You cannot change your own role, or deactivate yourself."))
        return values


class UserCreationForm(RoleFields, theme.UserCreationForm):
    pass


class UserChangeForm(RoleFields, theme.UserChangeForm):
    pass


class ManagerInline(TabularInline):
    model = Manager
    extra = 0
    autocomplete_fields = ["repository"]
    verbose_name = _("managed repository")
    verbose_name_plural = _("managed repositories")


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = theme.AdminPasswordChangeForm
    inlines = [ManagerInline]
    list_display = ["username", "email", "first_name", "last_name", "role", "is_active", "last_login"]
    list_filter = ["is_staff", "is_superuser", "is_active"]
    readonly_fields = ["last_login", "date_joined"]
    add_fieldsets = (
        (None, {"fields": ["username", "email", "is_verified", "rank", "usable_password", "password1", "password2"]}),
    )
    fieldsets = (
        (None, {"fields": ["username", "password", ("first_name", "last_name"), "email", "is_verified"]}),
        (_("Role"), {"fields": ["rank", "is_active", ("date_joined", "last_login")]}),
        (_("Further permissions, for staff"), {"classes": ["collapse"], "fields": ["groups", "user_permissions"]}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        own = {"user": OuterRef("pk")}
        roles = {
            "_is_operator": Exists(Operator.objects.filter(**own)),  # as `roles` remembers it
            "is_manager": Exists(Manager.objects.filter(**own)),
            "is_curator": Exists(Community.curators.through.objects.filter(**own)),
        }
        return super().get_queryset(request).annotate(**roles)

    @display(description=_("role"))
    def role(self, user: Any) -> str:
        rank = rank_of(user)
        held = {
            _("staff") if rank == Rank.STAFF else rank.label: rank != Rank.READER,
            _("repository manager"): user.is_manager,
            _("community curator"): user.is_curator,
        }
        return ", ".join(str(name) for name, is_held in held.items() if is_held) or str(rank.label)

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change=change, **kwargs)
        form.is_self = obj == request.user  # on a class made for this request
        return form

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        appoint(obj, form.cleaned_data["rank"])
        if change and "username" in form.changed_data:
            rename_signer(obj, form.initial["username"], obj.username)
        if {"email", "is_verified"} & set(form.changed_data):
            addresses.settle(obj, form.cleaned_data["is_verified"])

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        message = super().construct_change_message(request, form, formsets, add)
        if "rank" in getattr(form, "changed_data", ()):
            message.append({"changed": {"fields": [f"{gettext('Role')}: {form.cleaned_data['rank']}"]}})
        return message

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """What goes with an account is its owner's business, and what it has logged stays."""
        own = [gettext("your own account")] if request.user in objs else []
        return [str(user) for user in objs], {_("users"): len(objs)}, set(), own

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        forget(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            forget(user)


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    pass

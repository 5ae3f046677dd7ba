"""All that the portal holds about a person: giving it to them, and forgetting it.

Another app adds to the export by giving its AppConfig a method `personal_data(user) -> dict`, and has its rows
deleted with the account by a cascading foreign key.
"""

import secrets
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import transaction

from harvest.audit import rename_signer
from harvest.models import Subscription
from sp_portal.accounts.models import Proposal
from sp_portal.accounts.roles import managed_by, rank_of


def data_of(user: User) -> dict[str, Any]:
    own = {"user": user}
    fields = ("username", "first_name", "last_name", "email", "date_joined", "last_login")
    data = {
        "account": {name: getattr(user, name) for name in fields} | {"role": rank_of(user).value},
        "email_addresses": list(EmailAddress.objects.filter(**own).values("email", "verified")),
        "institution_accounts": list(SocialAccount.objects.filter(**own).values("uid", "last_login", "extra_data")),
        "managed_repositories": list(managed_by(user).values_list("slug", flat=True)),
        "proposals": list(
            Proposal.objects.filter(**own).values(
                "base_url", "note", "wants_to_manage", "created_at", "status", "answer"
            )
        ),
        "event_subscriptions": list(Subscription.objects.filter(**own).values("kinds", "repository__slug")),
        "logged_changes": list(LogEntry.objects.filter(**own).values("action_time", "object_repr", "change_message")),
    }
    for config in apps.get_app_configs():
        if contribute := getattr(config, "personal_data", None):
            data |= contribute(user)
    return data


@transaction.atomic
def forget(user: User) -> None:
    """Deletes the account. What it signed and its entries in the staff log stay, under an alias."""
    alias = f"deleted-{user.pk}-{secrets.token_hex(2)}"
    about = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User), object_id=str(user.pk))
    about.update(object_repr=alias)
    rename_signer(user, user.username, alias)
    if (entries := LogEntry.objects.filter(user=user)).exists():
        entries.update(user=User.objects.create_user(alias, is_active=False))
    user.delete()

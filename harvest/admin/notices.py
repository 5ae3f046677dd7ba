from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin, TabularInline
from unfold.decorators import display
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from harvest.admin.base import ReadOnlyAdmin
from harvest.models import Delivery, Event, Subscription
from harvest.models.notices import usual_kinds
from harvest.oai.addresses import resolves_privately


class DeliveryInline(TabularInline):
    model = Delivery
    fields = readonly_fields = ["subscription", "sent_at", "attempts", "due_at", "problem"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Delivery]:
        return super().get_queryset(request).select_related("subscription__user")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("harvest.change_subscription")  # a webhook's URL is often a secret


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ["when", "what", "repository", "text"]
    list_filter = ["is_open", "kind"]
    list_select_related = ["repository"]
    fields = ["at", "kind", "repository", "details"]
    inlines = [DeliveryInline]

    @display(description=_("time"), ordering="id")
    def when(self, event: Event) -> str:
        return naturaltime(event.at)

    @display(description=_("kind"), label={"open": "danger", "past": ""})
    def what(self, event: Event) -> tuple[str, str]:
        return "open" if event.is_open else "past", event.get_kind_display()

    @display(description=_("text"))
    def details(self, event: Event) -> str:
        return format_html('<a class="text-primary-600" href="{}">{}</a>', event.path, event.text)


class SubscriptionForm(forms.ModelForm[Subscription]):
    kinds = forms.MultipleChoiceField(
        label=_("Events"), choices=Event.Kind, initial=usual_kinds, widget=UnfoldAdminCheckboxSelectMultipleWidget
    )

    class Meta:
        model = Subscription
        fields = ["user", "email", "webhook", "secret", "kinds", "repository"]

    def clean_webhook(self) -> str:
        from harvest.forms import web_address  # it brings the OAI-PMH client

        if (url := self.cleaned_data["webhook"]) and url != self.instance.webhook:
            self.instance.is_private = resolves_privately(web_address(url))
        return url

    def clean(self) -> dict[str, Any]:
        if not self.errors and sum(bool(self.cleaned_data[name]) for name in ("user", "email", "webhook")) != 1:
            raise ValidationError(gettext("Give one of these: a user, an e-mail address or a webhook URL."))
        return self.cleaned_data


@admin.register(Subscription)
class SubscriptionAdmin(ModelAdmin):
    form = SubscriptionForm
    list_display = ["__str__", "events", "repository", "state"]
    list_select_related = ["user", "repository"]
    autocomplete_fields = ["user", "repository"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj)  # the page shows the signing secret

    @display(description=_("events"))
    def events(self, subscription: Subscription) -> str:
        return ", ".join(str(Event.Kind(kind).label) for kind in subscription.kinds)

    @display(description=_("status"), label={"ready": "success", "mute": "warning"})
    def state(self, subscription: Subscription) -> tuple[str, str]:
        if subscription.can_be_sent:
            return "ready", gettext("ready")
        return "mute", gettext("no e-mail address") if settings.MAIL_IS_SET else gettext("no mail server is set")

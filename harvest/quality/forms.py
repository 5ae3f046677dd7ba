from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _

from harvest.forms import web_address
from harvest.metadata.coar import ACCESS, TYPES
from harvest.metadata.fields import FIELDS
from harvest.metadata.guidelines import PROFILES
from harvest.metadata.xpath import compile_xpath
from harvest.models import Repository
from harvest.oai.addresses import resolves_privately
from harvest.oai.client import request_url
from harvest.quality.models import MappedField, Validation, ValueMapping
from harvest.quality.requests import request_validation

MOST_RULES = 100

ACTIONS = {
    "xpath": _("Take from an XPath"),
    "default": _("Give a default"),
    "replace": _("Replace whole values"),
    "edit": _("Replace text in values"),
    "split": _("Split values"),
    "drop": _("Drop the record"),
}


class RuleForm(forms.Form):
    action = forms.ChoiceField(label=_("Action"), choices=[("", ""), *ACTIONS.items()])
    field = forms.ChoiceField(
        label=_("Field"), choices=[("", ""), *((name, _(label)) for name, label in FIELDS.items())]
    )
    # Spaces count in a separator such as " and ".
    match = forms.CharField(label=_("XPath, pattern or separator"), required=False, strip=False, max_length=500)
    value = forms.CharField(label=_("New value"), required=False, strip=False, max_length=500)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        action, match = values["action"], values["match"]
        if action not in ("edit", "split"):
            values["match"] = match = match.strip()
        if action in ("xpath", "replace", "edit", "split") and not match:
            self.add_error("match", gettext("This action needs it."))
        elif action == "default" and not values["value"].strip():
            self.add_error("value", gettext("This action needs it."))
        elif action == "default" and match:
            self.add_error("match", gettext("This action has no use for it."))
        elif action in ("xpath", "split", "drop") and values["value"].strip():
            self.add_error("value", gettext("This action has no use for it."))
        elif action == "xpath":
            try:
                compile_xpath(match)
            except ValueError as error:
                self.add_error("match", gettext("This XPath cannot be used: %s.") % error)
        return values


class BaseRuleFormSet(forms.BaseFormSet):
    def rules(self) -> list[dict[str, str]]:
        return [{name: form.cleaned_data[name] for name in RuleForm.base_fields} for form in self.ordered_forms]


RuleFormSet = forms.formset_factory(
    RuleForm,
    BaseRuleFormSet,
    extra=2,
    can_order=True,
    can_delete=True,
    max_num=MOST_RULES,
    validate_max=True,
    absolute_max=MOST_RULES + 2,
)


def meanings(field: str) -> dict[str, str]:
    """What a value of this field may be mapped to, with labels. A language is typed, not chosen."""
    if field == MappedField.TYPE:
        return dict(sorted(((label, gettext(label)) for label in TYPES), key=lambda pair: pair[1]))
    return {name: gettext(right.label) for name, right in ACCESS.items()} if field == MappedField.RIGHTS else {}


def meaning_label(mapping: ValueMapping) -> str:
    from harvest.metadata.languages import language_name

    if mapping.field == MappedField.LANGUAGE:
        return ", ".join(language_name(code, get_language()) for code in mapping.meaning.split())
    return meanings(mapping.field).get(mapping.meaning, "")


class MappingForm(forms.ModelForm[ValueMapping]):
    value = forms.CharField(max_length=1000)
    meaning = forms.CharField(max_length=100, required=False)

    class Meta:
        model = ValueMapping
        fields = ("repository", "field", "value", "meaning")

    def clean(self) -> dict[str, Any]:
        from harvest.metadata.cleaning import mapping_key
        from harvest.metadata.languages import languages_in

        values = self.cleaned_data
        if self.errors:
            return values
        values["value"], meaning = mapping_key(values["value"]), values["meaning"]
        if "ignore" in self.data:
            values["meaning"] = ""
        elif values["field"] == MappedField.LANGUAGE:
            if not (codes := languages_in[meaning]):
                raise ValidationError(gettext("“%s” is not the name or ISO 639 code of a language.") % meaning)
            values["meaning"] = " ".join(codes[:20])
        elif meaning not in meanings(values["field"]):
            raise ValidationError(gettext("Choose what the value means."))
        return values


class ValidationForm(forms.Form):
    target = forms.CharField(
        label=_("Repository"), max_length=1000, help_text=_("The slug of a registered repository, or any base URL.")
    )
    profile = forms.ChoiceField(
        label=_("Guideline"), choices=[(name, profile.label) for name, profile in PROFILES.items()]
    )
    sample_size = forms.IntegerField(
        label=_("Sample size"),
        initial=1000,
        min_value=1,
        max_value=100_000,
        help_text=_("Records to fetch if we have not harvested this format. If we have, all are checked."),
    )

    def __init__(self, *args: Any, may_reach_private: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.may_reach_private = may_reach_private
        self.fields["target"].widget.attrs["list"] = "repositories"

    def clean_target(self) -> dict[str, Any]:
        target = self.cleaned_data["target"]
        if repository := Repository.objects.filter(slug=target.lower()).first():
            return {"repository": repository}
        if "/" not in target and "." not in target:
            raise ValidationError(gettext("No repository has the slug “%s”.") % target)
        base_url = request_url(web_address(target), {})
        if repository := Repository.objects.filter(base_url=base_url).first():
            return {"repository": repository}
        is_private = resolves_privately(base_url)
        if is_private and not self.may_reach_private:
            raise ValidationError(
                gettext("This address is private. Only those who may register repositories may ask it.")
            )
        return {"base_url": base_url, "is_private": is_private}

    def save(self) -> Validation:
        values = self.cleaned_data
        return request_validation(values["profile"], sample_size=values["sample_size"], **values["target"])


class ReasonForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=500, help_text=_("Kept in the history. Only staff see it."))

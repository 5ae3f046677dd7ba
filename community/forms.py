from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from community.models import MOST_COLLECTIONS, Community, Interest, Reader
from community.topics import MOST_TOPICS, as_query, topics
from search.forms import TypedText
from search.query.parser import parse

LONGEST_DESCRIPTION = 500


class Plain(forms.BaseForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""


class InterestForm(Plain, forms.ModelForm[Interest]):
    """Of each kind of interest, what its reader may change."""

    name = TypedText(label=_("Name"), max_length=200)
    words = forms.CharField(
        label=_("What interests you?"),
        max_length=LONGEST_DESCRIPTION,
        help_text=_("Name a few topics, with commas between them, in the language of the works that you want."),
        widget=forms.Textarea({"rows": 3, "placeholder": _("Coral reefs, ocean acidification, but not fisheries")}),
    )

    class Meta:
        model = Interest
        fields = ["words", "name", "is_mailed"]

    def __init__(self, *args: Any, in_words: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if in_words:
            del self.fields["is_mailed"]
        if in_words or self.instance.community_id:
            del self.fields["name"]
        if not (in_words or self.instance.words):
            del self.fields["words"]

    def clean_words(self) -> str:
        text = self.cleaned_data["words"]
        wanted, _unwanted = topics(text)
        if not wanted:
            raise ValidationError(_("This names no topic. Please give a subject, such as: coral reefs."))
        if len(wanted) > MOST_TOPICS:
            raise ValidationError(_("Please name at most %(limit)s topics here."), params={"limit": MOST_TOPICS})
        query = TypedText().to_python(as_query(text))
        parse(query)
        self.instance.parameters = urlencode({"q": query})
        self.instance.name = as_name(", ".join(" ".join(topic) for topic in wanted).capitalize())
        return text


def as_name(text: str) -> str:
    return Truncator(TypedText().to_python(text)).chars(80)[:200]


class MailForm(Plain, forms.Form):
    frequency = forms.ChoiceField(label=_("How often"), choices=Reader.Frequency, widget=forms.RadioSelect)
    language = forms.ChoiceField(label=_("Language of the e-mail"), choices=settings.LANGUAGES)


class CommunityForm(Plain, forms.ModelForm[Community]):
    name = TypedText(label=_("Name"), max_length=200)

    class Meta:
        model = Community
        fields = ["name", "description", "collections"]
        widgets = {"description": forms.Textarea({"rows": 5}), "collections": forms.CheckboxSelectMultiple}

    def clean_collections(self) -> Any:
        if len(chosen := self.cleaned_data["collections"]) > MOST_COLLECTIONS:
            raise ValidationError(_("Please choose at most %(limit)s collections."), params={"limit": MOST_COLLECTIONS})
        return chosen

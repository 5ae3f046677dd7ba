"""Apart from its admin, which every command imports: this brings the OAI-PMH client."""

from typing import Any

from unfold.widgets import UnfoldAdminTextInputWidget

from harvest.forms import RepositoryForm
from harvest.preview import Preview, preview


class AdminRepositoryForm(RepositoryForm):
    preview: Preview | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("sets", "format", "other_formats"):
            self.fields[name].widget = UnfoldAdminTextInputWidget()

    def is_valid(self) -> bool:
        is_valid = super().is_valid()
        if is_valid and "_preview" in self.data:
            self.preview = preview(self.instance, self.cleaned_data["format"])
        return is_valid and not self.preview

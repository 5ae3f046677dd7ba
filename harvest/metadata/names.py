"""Who counts as a creator."""

from harvest.metadata.fields import Fields, add
from harvest.metadata.text import fold

# MARC relator codes and terms.
CREATOR_ROLES = {
    *("aut", "author", "joint author", "cre", "creator", "originator", "dis", "dissertant", "cmp", "composer"),
    *("art", "artist", "pht", "photographer", "ctg", "cartographer", "inv", "inventor"),
    *("autor", "autora", "autore", "auteur", "verfasser", "verfasserin", "coaut"),
}
EDITOR_ROLES = {"edt", "editor", "ed", "com", "compiler", "rapporteur", "hrsg", "herausgeber", "herausgeberin"}


def add_names(fields: Fields, names: list[tuple[str, list[str]]]) -> None:
    """Sorts names by their roles. One with no role is a creator, and so are the editors of a work with no other."""
    keyed = [(name, {fold(role.rpartition("/")[2][:100]) for role in roles} or {"cre"}) for name, roles in names]
    leading = CREATOR_ROLES if any(roles & CREATOR_ROLES for _, roles in keyed) else EDITOR_ROLES
    for name, roles in keyed:
        add(fields, "creator" if roles & leading else "contributor", name)

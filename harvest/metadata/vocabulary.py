"""The terms that repositories use, kept as data files."""

import pickle
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from harvest.metadata.text import fold

# No term is longer; longer values are prose.
LONGEST_TERM = 200
# The languages in which names of languages and months are understood.
LOCALES = (
    "en de fr es pt it nl ca gl eu sv da no fi is et lv lt pl cs sk sl hr sr sr_Latn hu ro bg el ru uk tr "
    "ar fa he hi th vi id ms zh zh_Hant ja ko"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def term_key(value: str) -> str:
    """Makes "bookPart", "book_part" and "Book part" alike."""
    return fold(_CAMEL_HUMP.sub(" ", value))


@cache
def terms(name: str) -> dict[str, str]:
    """Each term in `data/<name>.toml`, by its key with and without spaces, and what it means."""
    table = tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))
    keys = {term_key(term): meaning for meaning, listed in table.items() for term in [meaning, *listed.split(",")]}
    keys.pop("", None)
    return {key.replace(" ", ""): meaning for key, meaning in keys.items()} | keys


def locale_data() -> Iterator[dict[str, Any]]:
    """CLDR's data for each of LOCALES. Babel's own loader would keep all of it in memory for good."""
    from babel.localedata import resolve_locale_filename

    for locale in LOCALES.split():
        yield pickle.loads(Path(resolve_locale_filename(locale)).read_bytes())

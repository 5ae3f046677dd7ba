"""A repository's own rules, applied in order to its raw fields before cleaning."""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from fnmatch import translate
from typing import NamedTuple

from lxml import etree

from harvest.metadata.cleaning import Mappings, clean, clean_all
from harvest.metadata.description import Description, Dropped
from harvest.metadata.elements import Element, text_of
from harvest.metadata.fields import Fields, add
from harvest.metadata.formats import read_fields
from harvest.metadata.rights import rights_in
from harvest.metadata.xpath import TooCostly, compile_xpath, evaluate

# Cleaning fills these from other raw fields too: oai_dc has no date of publication, only dates.
CLEANED_AS = {
    "issued": "date",
    "date": "date",
    "embargo": "embargo_end",
    "abstract": "abstract",
    "description": "abstract",
    "landing": "url",
    "document": "documents",
}


class Rule(NamedTuple):
    action: str  # xpath, default, replace, edit, split or drop
    field: str
    match: str = ""
    value: str = ""


class RuleBook:
    """Call it with the root elements of about a page of records."""

    def __init__(self, rules: Sequence[Rule] = (), mappings: Mappings | None = None) -> None:
        self._steps = [(rule, _step(rule)) for rule in rules]
        self._has_xpath = any(rule.action == "xpath" for rule in rules)
        self._mappings = mappings or {}

    def __call__(self, roots: Iterable[Element]) -> list[Description | Dropped]:
        ruled = list(map(self._ruled if self._steps else read_fields, roots))
        kept = iter(clean_all([fields for fields in ruled if not isinstance(fields, Dropped)], self._mappings))
        return [fields if isinstance(fields, Dropped) else next(kept) for fields in ruled]

    def _ruled(self, root: Element) -> Fields | Dropped:
        fields = read_fields(root)
        if self._has_xpath:
            # In a harvest the record is still part of its page, where "//" would reach its neighbours.
            root = deepcopy(root)
        for number, (rule, step) in enumerate(self._steps, 1):
            if not rule.match and _is_given_otherwise(rule.field, fields):
                continue
            try:
                values = step(root, fields.pop(rule.field, []))
            except TooCostly:  # to publish it without the rule might show what the rule replaces
                return Dropped(f"Rule {number}: its XPath takes too many steps in this record")
            if values is None:
                cause = f"matches “{rule.match}”" if rule.match else "is missing"
                return Dropped(f"Rule {number}: {rule.field} {cause}")
            add(fields, rule.field, *values)
        return fields


def _is_given_otherwise(name: str, fields: Fields) -> bool:
    """Then the field is not missing, and neither takes a default nor has its record dropped."""
    return name in CLEANED_AS and name not in fields and bool(getattr(clean(fields), CLEANED_AS[name]))


def _step(rule: Rule) -> Callable[[Element, list[str]], list[str] | None]:
    """A function that gives the field's new values, or None to drop the record."""
    match rule.action:
        case "xpath":
            xpath = compile_xpath(rule.match)
            return lambda root, values: _selected(xpath, root) or values
        case "default":
            return lambda root, values: values if _settles(values, rule) else [*values, rule.value]
        case "replace":
            matches = _matcher(rule.match)
            return lambda root, values: [rule.value if matches(value) else value for value in values]
        case "edit":
            return lambda root, values: [value.replace(rule.match, rule.value) for value in values]
        case "split":
            return lambda root, values: [part for value in values for part in value.split(rule.match)]
        case "drop" if rule.match:
            matches = _matcher(rule.match)
            return lambda root, values: None if any(map(matches, values)) else values
        case "drop":
            return lambda root, values: values or None
    raise ValueError(f"There is no action “{rule.action}”.")


def _selected(xpath: etree.XPath, root: Element) -> list[str]:
    try:
        found = evaluate(xpath, root)
    except etree.XPathEvalError:  # such as a function given the wrong kind of argument in this record
        return []
    values = (
        text_of(each) if isinstance(each, Element) else each for each in (found if isinstance(found, list) else [found])
    )
    return [value for value in values if isinstance(value, str) and value.strip()]


def _settles(values: list[str], default: Rule) -> bool:
    """One field holds access, licence and copyright, and each of them may be missing alone."""
    if default.field == "rights":
        if rights_in[default.value].access:
            return any(rights_in[value].access for value in values)
        if rights_in[default.value].licence:
            return any(rights_in[value].licence for value in values)
    return bool(values)


def _matcher(pattern: str) -> Callable[[str], object]:
    """Whole values, in any case, where * is any text. Unlike a regular expression it cannot stall a harvest."""
    matches = re.compile(translate(re.sub(r"[?\[]", r"[\g<0>]", " ".join(pattern.split()))), re.I).match
    return lambda value: matches(" ".join(value.split()))

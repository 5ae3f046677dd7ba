from collections.abc import Callable
from typing import NamedTuple

from lxml import etree

from harvest.metadata import describe
from harvest.metadata.description import Description
from harvest.models import Repository


class Dropped(NamedTuple):
    reason: str


Cleaner = Callable[[etree._Element], Description | Dropped]


def cleaner_for(repository: Repository) -> Cleaner:
    """How this repository's metadata is cleaned now. The function returned never touches the database."""
    return describe

"""The kinds of job. An app registers its own in `AppConfig.ready`."""

from dataclasses import dataclass

from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Kind:
    """`handler` is the dotted path of a function that takes a `Lease` and does one slice of the job.

    It returns the job's outcome, or None to be called again later, which it does soon after
    `lease.should_yield`. It may be killed at any moment, so it saves each step under `lease.commit()`.
    A kind that `asks_repository` takes turns with all else that asks the same host and port.
    """

    name: str
    label: StrOrPromise
    handler: str
    asks_repository: bool = False


KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> None:
    KINDS[kind.name] = kind


def kind_choices() -> list[tuple[str, StrOrPromise]]:
    return [(kind.name, kind.label) for kind in KINDS.values()]

"""The index in OpenSearch: an index for each generation, an alias for the one that serves, progress in its mapping."""

import re
from typing import Any

import msgspec
from django.utils.crypto import salted_hmac

from harvest.jobs.locks import Lock, portal_lock
from search.index.engine import EngineError, Progress
from search.index.opensearch.address import BadAddress
from search.index.opensearch.client import client
from search.index.opensearch.schema import definition
from search.index.writer import follows_this_log

CHANGE_SECONDS = 60
LOOK_SECONDS = 5


class ForeignIndex(EngineError):
    pass


def index_name(generation: str = "serving") -> str:
    return f"{client().address.name}.{generation}"


def writing_alias(generation: str) -> str:
    """A write to an index that has been deleted would create it again. One to its alias can be made to fail."""
    return f"{index_name(generation)}.writing"


def place() -> str:
    try:
        return str(client().address)
    except BadAddress:
        return "OpenSearch"


def lock() -> Lock:
    return portal_lock("index")


def generations() -> list[str]:
    names = (name.partition(".")[2] for name in client().send("GET", f"{index_name('*')}/_settings/index.uuid"))
    return sorted((name for name in names if re.fullmatch("[0-9]+", name)), key=int)


def create(generation: str) -> None:
    refuse_foreign()
    body: dict[str, Any] = definition(client().address) | {"aliases": {writing_alias(generation): {}}}
    client().send("PUT", index_name(generation), body, CHANGE_SECONDS)


def read_progress(generation: str = "serving") -> Progress | None:
    try:
        return msgspec.convert(_note(generation), Progress)
    except msgspec.ValidationError:
        return None


def write_progress(progress: Progress) -> None:
    note = msgspec.to_builtins(progress) | {"portal": _portal()}
    client().send("PUT", f"{index_name(progress.generation)}/_mapping", {"_meta": note}, CHANGE_SECONDS)


def refuse_foreign() -> None:
    """After a restore the log differs, and after a new secret key the mark does. Both differ for another portal."""
    if _note("serving").get("portal") not in (None, _portal()) and not follows_this_log(
        read_progress() or Progress("")
    ):
        raise ForeignIndex(f"The index in {place()} belongs to another portal.")


def serve(generation: str) -> None:
    actions = [{"remove": {"index": index_name(each), "alias": index_name()}} for each in _serving()]
    actions.append({"add": {"index": index_name(generation), "alias": index_name()}})
    client().send("POST", "_aliases", {"actions": actions}, CHANGE_SECONDS)


def retire() -> None:
    for generation in _serving():
        discard(generation)


def discard(generation: str) -> None:
    refuse_foreign()
    client().find("DELETE", index_name(generation), CHANGE_SECONDS)


def size(generation: str) -> int:
    answer = client().find("GET", f"{index_name(generation)}/_stats/store")
    return answer.get("_all", {}).get("total", {}).get("store", {}).get("size_in_bytes", 0)


def damage(generation: str, is_thorough: bool = True) -> str:
    # A missing shard may only be restarting. The indexer gives it up once somebody has asked for a new generation.
    if not is_thorough and generations()[-1:] == [generation]:
        return ""
    health = client().send("GET", f"_cluster/health/{index_name(generation)}?timeout=5s")
    return "a shard is missing" if health["status"] == "red" else ""


def suspect(is_suspect: bool = True) -> None:
    """OpenSearch verifies its own files."""


def is_suspect() -> bool:
    return False


def _serving() -> list[str]:
    return [name.partition(".")[2] for name in client().find("GET", f"{index_name()}/_settings/index.uuid")]


def _note(generation: str) -> dict[str, Any]:
    answer = client().find("GET", f"{index_name(generation)}/_mapping?filter_path=*.mappings._meta", LOOK_SECONDS)
    return next((index["mappings"]["_meta"] for index in answer.values()), {})


def _portal() -> str:
    return salted_hmac("index", "", algorithm="sha256").hexdigest()[:16]

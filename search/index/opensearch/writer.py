import logging
from collections.abc import Iterable
from typing import Any

import msgspec

from search.index.engine import EngineError
from search.index.opensearch.client import Refusal, client
from search.index.opensearch.indices import index_name, refuse_foreign, writing_alias
from search.index.opensearch.schema import analysed

REQUEST_BYTES = 4_000_000
WRITE_SECONDS = 120

logger = logging.getLogger(__name__)

_encode = msgspec.json.Encoder().encode


class BulkWriter:
    def __init__(self, generation: str, is_new: bool, is_bulk: bool = False) -> None:
        refuse_foreign()
        self.generation = generation

    def write(self, outdated: list[int], documents: list[dict[str, Any]], position: int) -> None:
        replaced = {fields["id"] for fields in documents}
        self._delete([pk for pk in outdated if pk not in replaced], position)
        unfit = self._send(
            _action("index", fields["id"], position) + _encode(analysed(fields)) + b"\n" for fields in documents
        )
        self._delete(unfit, position)

    def commit(self) -> None:
        # Each write was on disk when it was acknowledged.
        shards = client().send("POST", f"{index_name(self.generation)}/_refresh", seconds=WRITE_SECONDS)["_shards"]
        if shards["failed"] or not shards["successful"]:
            raise EngineError("OpenSearch could not refresh every shard")

    def close(self, finish_merges: bool) -> None:
        """OpenSearch merges by itself."""

    def _delete(self, ids: list[int], position: int) -> None:
        if ids:
            # This fails if the generation is gone. A deletion would create an index, in spite of `require_alias`.
            client().send("GET", f"{writing_alias(self.generation)}/_settings/index.uuid")
            self._send(_action("delete", pk, position) for pk in ids)

    def _send(self, actions: Iterable[bytes]) -> list[int]:
        """Returns the ids of the documents that OpenSearch will never take."""
        unfit, body = [], bytearray()
        for action in actions:
            body += action
            if len(body) > REQUEST_BYTES:
                unfit += self._bulk(bytes(body))
                body.clear()
        return unfit + (self._bulk(bytes(body)) if body else [])

    def _bulk(self, body: bytes) -> list[int]:
        path = f"{writing_alias(self.generation)}/_bulk?require_alias=true&timeout=10s&filter_path=errors,items"
        answer, unfit = client().send("POST", path, body, WRITE_SECONDS), []
        for item in answer["items"] if answer["errors"] else ():
            [result] = item.values()
            kind = result.get("error", {}).get("type")
            if kind == "mapper_parsing_exception":  # one such record must not hold up all the others
                logger.error("Record %s is left out of the index: %s", result["_id"], result["error"]["reason"])
                unfit.append(int(result["_id"]))
            elif kind not in (None, "version_conflict_engine_exception"):
                raise Refusal(result["status"], result["error"])
        return unfit


def _action(verb: str, pk: int, position: int) -> bytes:
    # With the log's position as its version, a late write by a deposed indexer cannot undo a newer one.
    return f'{{"{verb}":{{"_id":"{pk}","version":{position},"version_type":"external_gte"}}}}\n'.encode()

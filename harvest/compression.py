"""How originals are compressed: each by itself, so that one can be read or erased alone.

A record is too short for Zstandard to learn much from, so all share a dictionary, trained on simulated Dublin Core.
Stored originals cannot be read without that very file. A better one would go beside it: each frame names its own.
"""

import threading
from pathlib import Path

import zstandard

_dictionary = zstandard.ZstdCompressionDict(Path(__file__).with_name("originals.dictionary").read_bytes())
_dictionary.precompute_compress(level=1)


class _Decompressors(threading.local):
    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor(_dictionary).decompress


_decompressors = _Decompressors()


def compress_all(originals: list[bytes]) -> list[bytes]:
    # One call for the page, during which other threads have the GIL.
    frames = zstandard.ZstdCompressor(dict_data=_dictionary).multi_compress_to_buffer([*originals])
    return [frames[number].tobytes() for number in range(len(originals))]


def decompress(compressed: bytes | memoryview) -> bytes:
    return _decompressors.decompress(compressed)

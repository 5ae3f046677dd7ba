from hashlib import sha256
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from harvest import compression


@given(st.lists(st.binary(min_size=1) | st.text(min_size=1).map(str.encode), min_size=1))
def test_each_original_comes_back_whole(originals):
    assert [compression.decompress(frame) for frame in compression.compress_all(originals)] == originals


def test_stored_originals_stay_readable():
    stored = bytes.fromhex("28b52ffd22008052b50000205265656606fccaeef4ea7315b35561cec060deac19")
    xml = b"<dc:title>Reefs</dc:title><dc:rights>info:eu-repo/semantics/openAccess</dc:rights>"
    assert compression.decompress(stored) == xml
    dictionary = Path(compression.__file__).with_name("originals.dictionary").read_bytes()
    assert sha256(dictionary).hexdigest() == "91381048effd7a67cdb1065e845092f600ff61735eaedca173d34f6ae511504d"

import threading
import zlib
from tempfile import TemporaryFile

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvest.oai.failures import Interrupted
from search.fulltext import extraction, reading
from search.fulltext.problems import NoText
from search.fulltext.texts import packed, unpacked
from sp_portal.samples.pdf import pdf

GERMAN = "Die Größe der Bäume hängt vom Frühjahr ab, und über die Blätter wissen wir noch zu wenig."


def extract(data, kind="pdf", charset="", stop=None):
    with TemporaryFile() as file:
        file.write(data)
        return extraction.extract(file, kind, charset, stop or threading.Event())


def readers():
    return [child for child in psutil.Process().children() if "reading.py" in " ".join(child.cmdline())]


def bomb(megabytes):
    """A small PDF whose one page unpacks to this much."""
    packer = zlib.compressobj(1)
    stream = b"".join(packer.compress(b" " * 2**20) for _ in range(megabytes)) + packer.flush()
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (len(stream), stream)


def test_every_page_of_a_pdf_is_read_and_broken_words_are_joined():
    text = extract(pdf("Größe", *["A paragraph."] * 60, "The photo-\nsynthesis ends here.")).text
    assert text.startswith("Größe A paragraph.")
    assert text.endswith("The photosynthesis ends here.")


def test_a_long_text_is_cut_at_the_limit(monkeypatch):
    monkeypatch.setattr(extraction, "MOST_CHARACTERS", 100)
    assert len(extract(pdf("Long", *["A paragraph."] * 200)).text) == 100


def test_a_broken_pdf_is_refused_with_the_reason():
    with pytest.raises(NoText, match=r"cannot be read.*format error"):
        extract(b"%PDF-1.7 and nothing more")


@pytest.mark.slow
def test_a_pdf_that_unpacks_past_the_memory_cap_ends_only_its_own_process(monkeypatch):
    monkeypatch.setattr(extraction, "MEMORY_BYTES", 200 * 2**20)
    with pytest.raises(NoText, match="limit of 200 MB"):
        extract(bomb(250))
    assert extract(pdf("Next")).text == "Next"


def test_a_reader_that_runs_out_of_time_is_killed(monkeypatch):
    monkeypatch.setattr(extraction, "SECONDS", 0)
    with pytest.raises(NoText, match="limit of 0 seconds"):
        extract(pdf("Slow"))
    assert not readers()


def test_a_reader_is_killed_when_its_job_is_stopped():
    (stop := threading.Event()).set()
    with pytest.raises(Interrupted):
        extract(pdf("Stopped"), stop=stop)
    assert not readers()


@pytest.mark.parametrize(
    ("encoding", "stated"), [("utf-8", ""), ("utf-8-sig", ""), ("utf-16", ""), ("cp1252", "iso-8859-1"), ("utf-8", "x")]
)
def test_plain_text_is_read_in_its_own_encoding(encoding, stated):
    assert reading.read(GERMAN.encode(encoding), "plain", stated, 1000)["text"] == GERMAN


def test_a_web_page_is_read_in_the_encoding_that_it_declares():
    page = '<meta charset="windows-1251"><p>Да'.encode("cp1251")
    assert reading.read(page, "html", "", 1000)["text"].strip() == "Да"


def test_a_web_page_gives_its_main_text_with_blocks_apart_and_words_whole():
    page = "<nav>Home</nav><main><h1>One</h1><p>T<b>w</b>o<!-- no --> too<script>no()</script></p>Three</main>Imprint"
    assert extract(page.encode(), "html").text == "One Two too Three"


@given(st.lists(st.sampled_from(["word ", "End. ", "Ünï", "水", "。", "\n", "x" * 700, "\u2028"]), max_size=60))
def test_passages_lose_nothing_and_match_the_lines_of_words(pieces):
    text = "".join(pieces) * 5
    passages, words = (unpacked(packed(text)[name]).split("\n") for name in ("passages", "words"))
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert len(passages) == len(words)

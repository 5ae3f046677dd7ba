import itertools

import pytest
from lxml import etree

from harvest.models import Original, Retry
from sp_portal.samples.provider import dublin_core
from sp_portal.samples.server import Reply
from tests.harvest.source import name, offset

DC = b' xmlns:dc="http://purl.org/dc/elements/1.1/"'


@pytest.mark.parametrize("illegal", [b"\x00", b"\x0b", "\ufffe".encode(), b"&#0;", b"&#x1F;", b"&#xFFFE;", b"&#55296;"])
def test_f17_illegal_characters_are_removed_and_noted(source, illegal):
    source.fill(15).rewrite(b"Title 3<", b"Title%b 3<" % illegal)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs == {"illegal characters": 1}


def test_f18_the_declared_encoding_rules(source):
    source.put(0, "Müller")
    source.misbehave(lambda _, body: body.decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"))

    source.assert_mirrored(source.harvest())


def test_f18_bad_bytes_cost_only_themselves(source):
    source.put(0, "Bad X byte")
    source.put(1, "Müller 中文")
    source.rewrite(b" X ", b" \xff ")

    job = source.harvest()

    assert source.held == {name(0): "Bad \ufffd byte", name(1): "Müller 中文"}
    assert job.repairs == {"invalid bytes": 1}


@pytest.mark.parametrize(
    ("before", "after"), [(b"\xef\xbb\xbf\n\n", b""), (b"<br /><b>Notice</b>: Undefined index", b"<hr>0.2 s")]
)
def test_f19_text_around_the_document_is_cut(source, before, after):
    source.fill(15).misbehave(lambda _, body: before + body + after)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs == {"text around the document": 2}


@pytest.mark.parametrize("length_is_true", [True, False])
def test_f20_a_body_that_is_cut_off_is_asked_for_again(source, length_is_true):
    count = itertools.count()

    def cut(request, body):
        if offset(request) == 10 and not next(count):
            half = body[: body.index(b"</record>") + 9]
            return half if length_is_true else Reply([half], headers={"Content-Length": str(len(body))})
        return None

    source.fill(25).misbehave(cut)

    job = source.harvest()

    source.assert_mirrored(job)
    assert job.repairs == {"request sent again": 1}


def test_f21_a_bare_ampersand_does_not_harm_later_records(source):
    for number, title in enumerate(["AMP", "R&D for n<k", "ENTITY", "CDATA"]):
        source.put(number, title)
    swaps = {b">AMP<": b">Q&A < 5<", b">ENTITY<": b">Caf&eacute;<", b">CDATA<": b"><![CDATA[this & that]]><"}

    def sloppy(_, body):
        for old, new in swaps.items():
            body = body.replace(old, new)
        return body

    source.misbehave(sloppy)

    source.harvest()

    assert [source.held[name(n)] for n in range(4)] == ["Q&A < 5", "R&D for n<k", "Café", "this & that"]


def test_f22_a_huge_value_is_stored_whole(source):
    source.put(0, "word " * 400_000)

    assert source.harvest().outcome == "complete"
    assert Original.objects.get().xml.count(b"word ") == 400_000


def test_f22_a_record_past_the_limit_fails_visibly_and_alone(source, monkeypatch):
    monkeypatch.setattr("harvest.intake.MAX_RECORD_BYTES", 10_000)
    source.fill(5).put(2, "x" * 20_000)

    job = source.harvest()

    assert (job.outcome, len(source.held)) == ("partial", 4)
    assert "limit of 10,000 bytes" in job.problem


@pytest.mark.parametrize("is_well_formed", [True, False])
def test_f22_a_dtd_is_refused_and_its_entities_never_read(source, tmp_path, is_well_formed):
    (tmp_path / "secret").write_text("the secret")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]><OAI-PMH '.encode()
    source.fill(1).register()
    value = b"&e;" if is_well_formed else b"&e; & more"
    source.misbehave(lambda _, body: body.replace(b"<OAI-PMH ", doctype).replace(b"Title 0", value))

    job = source.harvest()

    assert source.held == {}
    assert "DTD" in job.problem


def test_f23_originals_are_self_contained_and_may_hold_foreign_elements(source):
    def on_the_root(_, body):
        body = body.replace(DC, b"").replace(b"<OAI-PMH", b"<OAI-PMH" + DC)
        return body.replace(b"</oai_dc:dc>", b"<record><header/></record></oai_dc:dc>")

    source.fill(3).misbehave(on_the_root)

    source.assert_mirrored(source.harvest())
    assert etree.fromstring(Original.objects.first().xml)[0].tag == "{http://purl.org/dc/elements/1.1/}title"


def test_a_namespace_that_is_declared_nowhere_is_supplied(source):
    source.fill(3).rewrite(DC, b"")

    source.assert_mirrored(source.harvest())


def test_f24_a_live_header_without_metadata_keeps_the_old_copy(source):
    source.fill(5).harvest()
    source.rewrite(b"<metadata>%b</metadata>" % source.provider.entries[name(2)].metadata["oai_dc"], b"")

    job = source.sweep()

    assert (job.outcome, source.held) == ("partial", source.offered)
    assert "without metadata" in Retry.objects.get().problem


def test_f25_html_in_a_value_is_cleaned_to_text(source, client):
    source.put(0, "<p>On <i>E. coli</i></p><script>alert(1)</script>")

    source.harvest()

    assert source.held[name(0)].startswith("On E. coli")
    page = client.get(f"/records/{source.repository.records.get().public_id}")
    assert b"On E. coli" in page.content
    assert b"<script>alert" not in page.content


def test_a_record_without_an_identifier_is_reported(source):
    source.fill(5).rewrite(b"<identifier>oai:test:2</identifier>", b"")

    job = source.harvest()

    assert (job.outcome, len(source.held)) == ("partial", 4)
    assert "no identifier" in job.problem


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"<ListRecords>", b'<error code="noRecordsMatch"/><ListRecords>'),
        (b"<record>", b'<record xmlns="">'),
        (b'encoding="UTF-8"', b'encoding="utf-16"'),
    ],
)
def test_records_are_read_from_a_reply_that_misdescribes_itself(source, old, new):
    source.fill(5).rewrite(old, new)

    source.assert_mirrored(source.harvest())


def test_a_character_written_as_two_surrogates_is_joined(source):
    source.fill(1).rewrite(b"Title 0", b"&#xD840;&#xDC0B; &#55360;&#56331;")

    source.harvest()

    assert source.held[name(0)] == "\U0002000b \U0002000b"


@pytest.mark.parametrize("metadata", ["<b>Fatal error</b>", dublin_core()])
def test_unreadable_metadata_does_not_replace_a_good_copy(source, metadata):
    source.fill(3).harvest()
    source.provider.put(name(1), metadata)

    assert (source.harvest().outcome, source.held[name(1)]) == ("partial", "Title 1")

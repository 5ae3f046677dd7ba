import pytest

from sp_portal.identity import own_oai_prefix
from tests.factories import make_record, make_repository
from tests.harvest.source import name


@pytest.mark.parametrize("is_held_here", [True, False])
def test_our_own_record_is_left_out_when_it_comes_back(source, is_held_here):
    public_id = make_record(make_repository("first"), title="Ours").public_id if is_held_here else "first-0"
    about = f"<about><provenance><identifier>{own_oai_prefix()}{public_id}</identifier></provenance></about>".encode()
    source.fill(2).rewrite(b"</metadata></record><record>", b"</metadata>%b</record><record>" % about)

    assert source.harvest().outcome == "complete"
    assert (name(0) in source.held, name(1) in source.held) == (not is_held_here, True)

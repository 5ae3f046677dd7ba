import json
import re

import pytest

from sp_portal.samples.showcase import OTHERS, TITLE


@pytest.mark.slow
def test_the_demo_shows_two_copies_a_hit_inside_a_pdf_and_a_paper_linked_to_its_data(portal):
    demo = portal.serve("demo")
    try:
        results = portal.get("/search?q=zooxanthellae")
        [found] = portal.search(q="zooxanthellae")["results"]
        page = portal.get(f"/records/{found['id']}")
        links = json.loads(portal.get(f"/api/v1/records/{found['id']}"))["links"]
        data_page = portal.get(f"/records/{links['dataset']['items'][0]['id']}")
    finally:
        demo.terminate()
        demo.wait(30)

    assert (found["title"], found["repository"], found["access"]) == (TITLE, "openshelf", "open")
    assert re.search(r"From the full text.*<mark>zooxanthellae</mark>", results)
    assert re.search(r"2 copies of this work.*?Open Shelf.*?Tidewater.*?Subjects", page, re.S)
    titles = {name: [item["title"] for item in links[name]["items"]] for name in ("dataset", "cites", "cited-by")}
    assert titles == {"dataset": [OTHERS["data"][0]], "cites": [OTHERS["earlier"][0]], "cited-by": [OTHERS["later"][0]]}
    assert re.search(rf"Data sets.*?{OTHERS['data'][0]}", page, re.S)
    assert re.search(rf"Publications.*?{TITLE}", data_page, re.S)

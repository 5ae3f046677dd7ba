"""The search tests run on OpenSearch when SEARCH_URL is set, as under .ci/with-opensearch."""

import os

import pytest

from search.index.engine import engine

only_embedded = pytest.mark.skipif(bool(os.environ.get("SEARCH_URL")), reason="about the embedded engine's files")
only_opensearch = pytest.mark.skipif(not os.environ.get("SEARCH_URL"), reason="needs .ci/with-opensearch")


def lose_index():
    engine().retire()

from io import StringIO

import pytest
from django.core.management import call_command


@pytest.fixture
def run(transactional_db):
    """Runs a command in this process, and returns what it printed."""

    def command(*arguments):
        call_command(*map(str, arguments), stdout=(out := StringIO()))
        return out.getvalue()

    return command

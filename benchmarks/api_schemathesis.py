"""Schemathesis calls the API from its OpenAPI document, and must find no server error and no undocumented reply.

python -m benchmarks.api_schemathesis CORPUS [--schemathesis PROGRAM]
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.published import MANAGE, harvested, scratch_home, serving

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
ADD_COLLECTION = "Collection.objects.create(slug='history', name='History', query='history')"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--schemathesis", default="schemathesis")
    parser.add_argument("--examples", default="100", help="for each endpoint")
    options = parser.parse_args()
    with scratch_home() as home, harvested(options.corpus, limit=300):
        subprocess.run([*MANAGE, "shell", "-v0", "-c", ADD_COLLECTION], check=True)
        # A refusal for its rate would leave a call untested.
        os.environ["SP_PORTAL_API_RATE"] = "1000000"
        with serving() as (url, _):
            command = [options.schemathesis, "run", f"{url}/api/v1/openapi.json", "--checks", CHECKS]
            result = subprocess.run([*command, "--seed", "1", "--max-examples", options.examples], cwd=home)
    sys.exit(result.returncode)


if __name__ == "__main__":
    main()

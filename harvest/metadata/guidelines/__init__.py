"""The guidelines that records and endpoints are validated against."""

from typing import NamedTuple

from harvest.metadata.xpath import PREFIXES


class Profile(NamedTuple):
    name: str
    label: str
    prefix: str
    namespace: str
    set_spec: str = ""


PROFILES = {
    profile.name: profile
    for profile in [
        Profile("openaire3", "OpenAIRE 3.0", "oai_dc", PREFIXES["oai_dc"], "openaire"),
        Profile("openaire4", "OpenAIRE 4.0", "oai_openaire", PREFIXES["oaire"]),
        Profile("driver", "DRIVER 2.0", "oai_dc", PREFIXES["oai_dc"], "driver"),
    ]
}

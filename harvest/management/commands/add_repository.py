from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from harvest.forms import RepositoryForm


class Command(BaseCommand):
    help = "Asks an OAI-PMH repository about itself, and registers it."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url", help="its base URL")
        parser.add_argument("--slug", help="its permanent short name here (default: made from its name)")
        parser.add_argument("--name", help="the name that readers see (default: the one it gives)")
        parser.add_argument("--set", action="append", metavar="SPEC", help="harvest only this set; may be repeated")
        parser.add_argument("--format", metavar="PREFIX", help="the format to clean and search (default: oai_dc)")
        parser.add_argument("--also-format", action="append", metavar="PREFIX", help="store this format too")
        parser.add_argument("--update-period", metavar="6h", help="how often it changes (default: learned)")
        parser.add_argument("--no-verify-tls", action="store_true", help="accept a certificate that is not trusted")

    def handle(self, **options: Any) -> None:
        form = RepositoryForm.of(
            {name: options[name] for name in ("slug", "name", "format", "update_period")}
            | {"base_url": options["url"], "sets": options["set"], "other_formats": options["also_format"]}
            | {"verify_tls": not options["no_verify_tls"]}
        )
        if not form.is_valid():
            raise CommandError("\n".join(form.problems()))
        repository = form.save()
        self.stdout.write(f"Registered “{repository}” as {repository.slug}.")
        self.stdout.write(f"A running `serve` harvests it within a minute; `harvest {repository.slug}` does so now.")
